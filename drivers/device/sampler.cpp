#include "drivers/device/sampler.hpp"

#include <fmt/core.h>

namespace gaintune {
namespace {

constexpr double gathering_seconds = 1e-3;
/// What comes this soon after a stop may be from before it.
constexpr double aftermath_seconds = 0.1;

}  // namespace

Sampler::Sampler(const std::vector<SignalSpec>& signals, const Script& script)
    : signals_(signals),
      script_(script),
      clock_index_(std::ranges::find(signals, "t", &SignalSpec::name) - signals.begin()),
      latest_(signals.size()) {
  if (clock_index_ < signals.size())
    clock_.emplace(signals[clock_index_].scale, signals[clock_index_].wrap, script.stale);
}

void Sampler::begin(State state, const gt_sink* sink) {
  state_ = state;
  sink_ = sink;
  began_ = now();
  // A slow signal's recent value stands, or the episode could not begin until its next.
  for (size_t i = 0; i < latest_.size(); ++i) {
    const bool stands = state != State::off && i != clock_index_ && !signals_[i].polled &&
                        latest_[i].heard > began_ - script_.stale;
    latest_[i] = {latest_[i].value, began_, latest_[i].seen && stands};
  }
  pending_since_.reset();
  samples_ = 0;
  last_t_ = 0;
  finished_ = false;
}

std::optional<Alarm> Sampler::take(const Readings& readings, bool hold) {
  const auto is_signal = [](const Reading& reading) {
    return reading.kind == Reading::Kind::signal;
  };
  if (std::ranges::none_of(readings, is_signal)) return std::nullopt;
  const auto overwrites = [&](const Reading& reading) {
    return is_signal(reading) && latest_[reading.index].fresh;
  };
  if (pending_since_ && std::ranges::any_of(readings, overwrites)) emit();

  const double time = now();
  const bool counts = state_ != State::off || time > began_ + aftermath_seconds;
  for (const auto& [kind, index, value] : readings) {
    if (kind != Reading::Kind::signal || (index == clock_index_ && !std::isfinite(value))) continue;
    latest_[index] = {value, time, counts, true};
    if (index == clock_index_ && !clock_->advance(value, time)) {
      return Alarm{
          Alarm::Kind::reboot,
          fmt::format(R"(the device's clock went back to {}: it rebooted, or "t" needs a "wrap")",
                      value)};
    }
  }
  if (state_ == State::off || finished_) return std::nullopt;
  if (hold || !complete()) {
    for (const auto& [kind, index, value] : readings) {
      if (kind != Reading::Kind::signal || index == clock_index_) continue;
      finished_ |=
          sink_->reading(sink_->host, index - (index > clock_index_ ? 1 : 0), scaled(index)) != 0;
    }
    return std::nullopt;
  }
  pending_since_ = pending_since_.value_or(time);
  if (std::ranges::all_of(latest_, &Latest::fresh)) emit();
  return std::nullopt;
}

double Sampler::patience() const {
  return pending_since_ ? *pending_since_ + gathering_seconds - now() : HUGE_VAL;
}

void Sampler::flush() {
  if (patience() <= 0) emit();
}

bool Sampler::complete() const { return std::ranges::all_of(latest_, &Latest::seen); }

double Sampler::device_time(double elapsed) {
  if (samples_ == 0) clock_at_first_ = clock_->seconds();
  const double t = clock_->seconds() - clock_at_first_;
  if (t - last_t_ >= script_.stale) {
    throw std::runtime_error(fmt::format(
        R"(the device's clock jumped by {:.6g} s, which is over "stale": samples were lost, or "t" needs a "scale" to be in seconds)",
        t - last_t_));
  }
  if (state_ == State::episode && elapsed > 3 * script_.duration + 5) {
    throw std::runtime_error(fmt::format(
        R"(the device's clock made only {:.3g} s in {:.3g} s; check the "scale" of "t")", t,
        elapsed));
  }
  return t;
}

double Sampler::time_of_sample() {
  if (state_ == State::guarding) return 0;
  const double time = now();
  if (samples_ == 0) first_sample_ = time;
  const double elapsed = time - first_sample_;
  if (script_.host_law) return static_cast<double>(samples_) * script_.dt;
  if (clock_) return device_time(elapsed);
  if (samples_ == 0 || script_.poll.every > 0) return elapsed;
  // Lines come in bursts, and stamps of arrival would give one line the weight of them all. So the
  // stamps go at the mean pace, catch up slowly, and never pass the arrival.
  const double pace = elapsed / static_cast<double>(samples_);
  return std::min(elapsed, last_t_ + pace + (elapsed - last_t_) / 100);
}

void Sampler::emit(bool anyway) {
  const bool news = anyway || std::ranges::any_of(latest_, &Latest::fresh);
  pending_since_.reset();
  for (Latest& latest : latest_) latest.fresh = false;
  if (!news || finished_ || !complete()) return;
  const double t = time_of_sample();
  const double interval = t - std::exchange(last_t_, t);
  row_.clear();
  for (size_t i = 0; i < signals_.size(); ++i) {
    if (i != clock_index_) row_.push_back(scaled(i));
  }
  finished_ = sink_->samples(sink_->host, &t, row_.data(), 1) != 0;
  // An episode ends at the last sample that fits, since a device may send no more than that.
  const double pace = samples_ > 0 ? t / static_cast<double>(samples_) : 0;
  const double ahead = clock_ ? std::max(pace, interval) : pace;
  if (state_ == State::episode) finished_ |= t + 1.5 * ahead > script_.duration;
  ++samples_;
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
