#include "core/episode/episode.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

namespace gaintune {

Episode::Episode(const Campaign& campaign, const Plan& plan, const Proposal& proposal)
    : campaign_(campaign), plan_(plan), memory_(plan.memory), chunk_(plan.recorded.size()) {
  for (const auto& [name, slot] : plan.settings) {
    const Named* parameter = find_named(proposal.parameters, name);
    const Named* given = parameter != nullptr ? parameter : find_named(proposal.gains, name);
    memory_[slot] = given != nullptr ? given->value : std::nan("");
  }
  for (const auto& reduction : plan.reductions) tallies_.push_back({reduction.kind->make()});
}

bool Episode::admit(std::optional<double> t) {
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
  for (size_t i = 0; i < chunk_.size(); ++i) chunk_[i].push_back(memory_[plan_.recorded[i].slot]);
  check_limits();

  std::array<double, 3> arguments{};
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const auto& slots = plan_.reductions[i].arguments;
    for (size_t k = 0; k < slots.size(); ++k) {
      arguments[k] = memory_[slots[k]];
      tallies_[i].spoilt |= std::isnan(arguments[k]);
    }
    if (!tallies_[i].spoilt) tallies_[i].reducer->add(instant_, {arguments.data(), slots.size()});
  }
}

void Episode::check_limits() {
  const auto cross = [&](const std::string& name, const std::string& how) {
    if (verdict_) return;
    verdict_ = {Status::unstable, fmt::format("{} {} at t = {:.6g}", name, how, instant_.t)};
  };
  for (const auto& [bound, slot] : plan_.limits) {
    const double value = memory_[slot];
    if (bound.holds(value)) continue;
    cross(bound.name, std::isnan(value) ? "was not a number"
                                        : fmt::format("was {:.6g}, past its limit of {},", value,
                                                      value < bound.min ? bound.min : bound.max));
  }
  for (const auto& [name, slot] : plan_.inputs) {
    if (!std::isfinite(memory_[slot])) cross(name, "was not finite");
  }
}

void Episode::inputs(std::span<double> out) const {
  for (size_t i = 0; i < out.size(); ++i) out[i] = memory_[plan_.inputs[i].slot];
}

Chunk Episode::take_chunk() { return std::exchange(chunk_, Chunk(chunk_.size())); }

double Episode::last_interval() const {
  return samples_ > 1 ? instant_.since : campaign_.dt.value_or(0);
}

/// A cut-off episode would have a small integral, and pass for a good one.
std::optional<std::string> Episode::shortfall() const {
  if (plan_.reductions.empty() && plan_.limits.empty()) return std::nullopt;
  if (samples_ == 0) return "the rig sent no signals";
  if (!campaign_.duration || !timed_) return std::nullopt;
  const double covered = instant_.t - first_t_;
  const double usual =
      campaign_.dt.value_or(samples_ > 1 ? covered / static_cast<double>(samples_ - 1) : 0);
  if (covered >= 0.98 * *campaign_.duration - 2.5 * usual) return std::nullopt;
  return fmt::format("the episode came up short: its signals cover {:.6g} s of {} s",
                     covered + last_interval(), *campaign_.duration);
}

void Episode::score(Outcome& outcome) {
  for (size_t i = 0; i < tallies_.size(); ++i) {
    memory_[plan_.reductions[i].result] =
        tallies_[i].spoilt ? std::nan("") : tallies_[i].reducer->result(last_interval());
  }
  plan_.at_end.run(memory_);
  for (const auto& [name, slot] : plan_.metrics) set_named(outcome.metrics, {name, memory_[slot]});
  if (plan_.cost) outcome.cost = memory_[*plan_.cost];

  const auto fail = [&](Status status, std::string reason) {
    outcome.status = status;
    outcome.reason = std::move(reason);
  };
  if (!outcome.cost)
    return fail(Status::error, R"(the rig reported no "cost", and the campaign has none)");
  if (!std::isfinite(*outcome.cost)) return fail(Status::unstable, "the cost was not finite");
  Names missed;
  for (const Bound& bound : campaign_.constraints) {
    const Named* metric = find_named(outcome.metrics, bound.name);
    if (metric == nullptr) {
      return fail(
          Status::error,
          fmt::format("the rig reported no metric \"{}\", which a constraint names", bound.name));
    }
    if (!bound.holds(metric->value))
      missed.push_back(fmt::format("{} = {:.4g}", bound.name, metric->value));
  }
  outcome.feasible = missed.empty();
  if (!missed.empty()) outcome.reason = "misses a constraint: " + listed(missed);
}

Outcome Episode::finish(Outcome reported) {
  Outcome outcome = std::move(reported);
  outcome.samples = samples_;
  if (verdict_) {
    outcome.status = verdict_->status;
    outcome.reason = verdict_->reason;
  } else if (const auto why = shortfall(); why && outcome.status == Status::completed) {
    outcome.status = Status::error;
    outcome.reason = *why;
  }
  if (outcome.status == Status::completed) score(outcome);
  if (outcome.status != Status::completed) outcome.cost.reset();
  outcome.mid_episode = outcome.status == Status::error;
  return outcome;
}

}  // namespace gaintune
