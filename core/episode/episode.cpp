#include "core/episode/episode.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

namespace gaintune {

Episode::Episode(const Campaign& campaign, const Plan& plan, const Proposal& proposal, Use use)
    : campaign_(campaign),
      plan_(plan),
      use_(use),
      memory_(plan.memory_for(proposal)),
      chunk_(plan.recorded.size()) {
  for (const auto& reduction : plan.reductions) tallies_.emplace_back(*reduction.kind);

  Memory before = memory_;
  for (const auto& signal : plan.signals) before[signal.slot] = std::nan("");
  plan.each_sample.run(before);
  for (const auto& reference : plan.references) memory_[reference.slot] = before[reference.slot];
}

bool Episode::admit(std::optional<double> t) {
  if (use_ != Use::trial) {
    instant_.t = use_ == Use::guard ? 0 : t.value_or(0);
    ++samples_;
    return true;
  }
  const double time = t.value_or(static_cast<double>(samples_) * campaign_.dt.value_or(1));
  std::string fault;
  if (!t && !campaign_.dt && plan_.needs_time) {
    fault = R"(the rig sends no "t", and "episode" has no "dt")";
  } else if (!std::isfinite(time) || (samples_ > 0 && time < instant_.t)) {
    fault = fmt::format("the rig's time went from {} to {}", instant_.t, time);
  } else if ((samples_ + 1) * std::ssize(chunk_) > most_recorded) {
    fault = fmt::format("the episode passed the limit of {} recorded numbers", most_recorded);
  } else {
    if (samples_ == 0) first_t_ = time;
    timed_ = t || campaign_.dt;
    instant_ = {time, samples_++ == 0 ? 0 : time - instant_.t};
    longest_gap_ = std::max(longest_gap_, instant_.since);
    return true;
  }
  verdict_ = {Status::error, fault};
  return false;
}

void Episode::step(std::optional<double> t, std::span<const double> signals) {
  if (verdict_ || !admit(t)) return;
  memory_[plan_.t] = instant_.t;
  for (size_t i = 0; i < signals.size(); ++i) memory_[plan_.signals[i].slot] = signals[i];
  plan_.each_sample.run(memory_);
  if (use_ != Use::watch) check_limits();
  if (use_ != Use::trial) return;
  for (size_t i = 0; i < chunk_.size(); ++i) chunk_[i].push_back(memory_[plan_.recorded[i].slot]);

  std::array<double, 3> arguments{};
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const auto& slots = plan_.reductions[i].arguments;
    for (size_t k = 0; k < slots.size(); ++k) arguments[k] = memory_[slots[k]];
    tallies_[i].add(instant_, {arguments.data(), slots.size()});
  }
}

void Episode::cross(const std::string& name, const std::string& how) {
  if (verdict_) return;
  const std::string when =
      use_ == Use::trial ? fmt::format("at t = {:.6g}", instant_.t) : "outside an episode";
  verdict_ = {Status::unstable, fmt::format("{} {} {}", name, how, when)};
}

void Episode::check(const Bound& bound, double value) {
  if (!std::isfinite(value)) {
    cross(bound.name, "was not finite");
  } else if (!bound.holds(value)) {
    cross(bound.name, fmt::format("was {:.6g}, past its limit of {},", value,
                                  value < bound.min ? bound.min : bound.max));
  }
}

void Episode::check_reading(size_t signal, double value) {
  for (const Plan::Limit& limit : plan_.limits) {
    if (use_ != Use::watch && limit.bound.name == plan_.signals.at(signal).name)
      check(limit.bound, value);
  }
}

void Episode::check_limits() {
  for (const auto& [bound, slot] : plan_.limits) check(bound, memory_[slot]);
  for (const auto& [name, slot] : plan_.inputs) {
    if (!std::isfinite(memory_[slot])) cross(name, "was not finite");
  }
}

void Episode::inputs(std::span<double> out) const {
  for (size_t i = 0; i < out.size(); ++i) out[i] = memory_[plan_.inputs[i].slot];
}

void Episode::variables(std::span<double> out) const {
  const size_t count = plan_.references.size();
  for (size_t i = 0; i < count; ++i) out[i] = memory_[plan_.references[i].slot];
  inputs(out.subspan(count));
}

Values Episode::latest() const {
  Values values;
  for (const auto& [name, slot] : plan_.signals) values.push_back({name, memory_[slot]});
  return values;
}

bool Episode::ready() const {
  return samples_ > 0 && plan_.ready && std::abs(memory_[*plan_.ready]) > 0;  // not so for NaN
}

Chunk Episode::take_chunk() { return std::exchange(chunk_, Chunk(chunk_.size())); }

double Episode::last_interval() const {
  return samples_ > 1 ? instant_.since : campaign_.dt.value_or(0);
}

/// A cut-off episode would have a small integral, and pass for a good one.
std::optional<std::string> Episode::flaw() const {
  if (plan_.reductions.empty() && plan_.limits.empty()) return std::nullopt;
  if (samples_ == 0) return "the rig sent no signals";
  if (!campaign_.duration || !timed_) return std::nullopt;
  const double duration = *campaign_.duration;
  const double covered = instant_.t - first_t_;
  if (plan_.needs_time && (std::abs(first_t_) > duration || covered > 10 * duration)) {
    return fmt::format(
        R"(the rig's "t" ran from {:.6g} to {:.6g}, but must be in seconds from the start of the {} s episode)",
        first_t_, instant_.t, duration);
  }
  if (campaign_.dt && longest_gap_ > std::max(10 * *campaign_.dt, duration / 2)) {
    return fmt::format("the rig's signals have a gap of {:.6g} s", longest_gap_);
  }
  const double usual = std::max(campaign_.dt.value_or(0),
                                covered / static_cast<double>(std::max<int64_t>(samples_ - 1, 1)));
  if (covered >= 0.98 * duration - 2.5 * usual) return std::nullopt;
  return fmt::format("the episode came up short: its signals cover {:.6g} s of {} s",
                     covered + last_interval(), duration);
}

void Episode::score(Outcome& outcome) {
  for (size_t i = 0; i < tallies_.size(); ++i) {
    memory_[plan_.reductions[i].result] = tallies_[i].result(last_interval());
  }
  plan_.at_end.run(memory_);
  for (const auto& [name, slot] : plan_.metrics) set_named(outcome.metrics, {name, memory_[slot]});
  if (plan_.cost) outcome.cost = memory_[*plan_.cost];

  if (const auto lack = judge(campaign_, outcome)) {
    outcome.status = Status::error;
    outcome.reason = *lack;
  }
}

std::optional<std::string> judge(const Campaign& campaign, Outcome& outcome) {
  outcome.feasible = false;
  if (!outcome.cost) return R"(the rig reported no "cost", and the campaign has none)";
  if (!std::isfinite(*outcome.cost)) {
    outcome.status = Status::unstable;
    outcome.reason = cost_not_finite;
    outcome.cost.reset();
    return std::nullopt;
  }
  Names missed;
  for (const Bound& bound : campaign.constraints) {
    const Named* metric = find_named(outcome.metrics, bound.name);
    if (metric == nullptr)
      return fmt::format("the rig reported no metric \"{}\", which a constraint names", bound.name);
    if (!bound.holds(metric->value))
      missed.push_back(fmt::format("{} = {:.4g}", bound.name, metric->value));
  }
  outcome.feasible = missed.empty();
  if (!missed.empty()) outcome.reason = "misses a constraint: " + listed(missed);
  return std::nullopt;
}

Outcome Episode::finish(Outcome reported) {
  Outcome outcome = std::move(reported);
  outcome.samples = samples_;
  if (verdict_) {
    outcome.status = verdict_->status;
    outcome.reason = verdict_->reason;
    outcome.mid_episode = true;
  } else if (const auto why = flaw(); why && outcome.status == Status::completed) {
    outcome.status = Status::error;
    outcome.reason = *why;
  }
  if (outcome.status == Status::completed) score(outcome);
  if (outcome.status != Status::completed) outcome.cost.reset();
  outcome.mid_episode &= outcome.status == Status::error;
  return outcome;
}

}  // namespace gaintune
