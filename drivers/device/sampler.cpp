#include "drivers/device/sampler.hpp"

#include <fmt/core.h>

namespace gaintune {
namespace {

constexpr double gathering_seconds = 1e-3;

}  // namespace

Sampler::Sampler(const std::vector<SignalSpec>& signals, const Script& script)
    : signals_(signals), script_(script) {
  const auto clock = std::ranges::find(signals, "t", &SignalSpec::name);
  if (clock != signals.end()) clock_index_ = clock - signals.begin();
}

void Sampler::begin(State state, const gt_sink* sink) {
  state_ = state;
  sink_ = sink;
  latest_.assign(signals_.size(), {0, now()});
  if (clock_index_) clock_.emplace(signals_[*clock_index_].scale, signals_[*clock_index_].wrap);
  pending_since_.reset();
  samples_ = 0;
  last_t_ = 0;
  finished_ = false;
}

void Sampler::take(const Readings& readings, bool hold) {
  const auto is_signal = [](const Reading& reading) {
    return reading.kind == Reading::Kind::signal;
  };
  if (state_ == State::off || std::ranges::none_of(readings, is_signal)) return;
  // No reading may be overwritten unseen, since it might be past a limit.
  if (pending_since_ && std::ranges::any_of(readings, [&](const Reading& reading) {
        return is_signal(reading) && latest_[reading.index].fresh;
      })) {
    emit();
  }
  const double time = now();
  for (const Reading& reading : readings) {
    if (is_signal(reading)) latest_[reading.index] = {reading.value, time, true, true};
  }
  if (hold) return;
  pending_since_ = pending_since_.value_or(time);
  if (std::ranges::all_of(latest_, &Latest::fresh)) emit();
}

double Sampler::patience() const {
  return pending_since_ ? *pending_since_ + gathering_seconds - now() : HUGE_VAL;
}

void Sampler::flush() {
  if (patience() <= 0) emit();
}

bool Sampler::complete() const { return std::ranges::all_of(latest_, &Latest::seen); }

double Sampler::time_of_sample() {
  if (state_ == State::guarding) return 0;
  const double time = now();
  if (samples_ == 0) first_sample_ = time;
  const double elapsed = time - first_sample_;
  if (script_.host_law) return static_cast<double>(samples_) * script_.dt;
  if (!clock_) return elapsed;

  const double count = latest_[*clock_index_].value;
  if (!std::isfinite(count)) throw std::runtime_error("the device's clock is not finite");
  const auto t = clock_->advance(count, script_.stale, elapsed < 0.3);
  if (!t) {
    throw Rebooted(fmt::format(
        R"(the device's clock went back to {}: it rebooted, or "t" needs a "wrap")", count));
  }
  if (*t - last_t_ >= script_.stale) {
    throw std::runtime_error(fmt::format(
        R"(the device's clock jumped by {:.6g} s: samples were lost, or "t" needs a "scale" to be in seconds)",
        *t - last_t_));
  }
  if (state_ == State::episode && elapsed > 3 * script_.duration + 5) {
    throw std::runtime_error(fmt::format(
        R"(the device's clock made only {:.3g} s in {:.3g} s; check the "scale" of "t")", *t,
        elapsed));
  }
  return *t;
}

void Sampler::emit() {
  pending_since_.reset();
  for (Latest& latest : latest_) latest.fresh = false;
  if (finished_ || !complete()) return;
  const double t = time_of_sample();
  const double interval = t - std::exchange(last_t_, t);
  row_.clear();
  for (size_t i = 0; i < signals_.size(); ++i) {
    if (i != clock_index_)
      row_.push_back(latest_[i].value * signals_[i].scale + signals_[i].offset);
  }
  ++samples_;
  finished_ = sink_->samples(sink_->host, &t, row_.data(), 1) != 0;
  if (state_ == State::episode) end_if_due(t, interval);
}

/// At the last sample that fits, since a device may send no more than that. Stamps of our own come
/// in bursts, and do not foretell the next.
void Sampler::end_if_due(double t, double interval) {
  const double ahead = script_.host_law ? script_.dt : clock_ ? interval : 0;
  finished_ |= t + 1.5 * ahead > script_.duration;
}

const SignalSpec* Sampler::silent(double seconds) const {
  const double since = now() - seconds;
  const SignalSpec* found = nullptr;
  for (size_t i = 0; i < latest_.size(); ++i) {
    if (latest_[i].heard < since && (found == nullptr || found->name == "t")) found = &signals_[i];
  }
  return found;
}

}  // namespace gaintune
