#include <fmt/core.h>

#include "core/worker/rig.hpp"

namespace gaintune {
namespace {

/// The longest that a halt waits for the driver's poll to return.
constexpr double poll_seconds = 0.01;
/// The most of an episode's signals that the worker's death can take with it.
constexpr double forward_seconds = 0.2;
constexpr double look_seconds = 0.5;
constexpr size_t most_reported = 400;

std::vector<gt_named> for_driver(const Values& values) {
  std::vector<gt_named> named;
  for (const Named& v : values) {
    named.push_back(
        {v.name.c_str(), v.value, v.label.empty() ? nullptr : v.label.c_str(), v.integer ? 1 : 0});
  }
  return named;
}

/// Owns the driver's life cycle. Whatever goes wrong, the next call to the driver is `stop`.
class DriverRig : public Rig {
 public:
  DriverRig(Instance driver, const Workshop& workshop)
      : campaign_(workshop.campaign),
        plan_(workshop.plan),
        link_(workshop.link),
        resting_(workshop.resting),
        shape_(shape_of(driver)),
        row_(shape_.signals.size()),
        variables_(variable_names(campaign_).size()),
        driver_(std::move(driver)) {}

  Stop connect() override {
    driver_.call(&gt_driver::connect, &sink_);
    return stop();
  }

  Outcome perform(const Order& order) override {
    if (order.held && !holding_) return {Status::interrupted, "the rig was no longer held"};
    outcome_ = {};
    switch (order.task) {
      case Task::trial: return run_trial(order);
      case Task::ready: attempt([&] { await_ready(); }); break;
      case Task::look: attempt([&] { look(); }); break;
      case Task::read: attempt([&] { read(); }); break;
      case Task::write: attempt([&] { write(order.proposal); }); break;
    }
    end(GT_COMPLETED, "");
    if (holding_ && outcome_.status == Status::completed) {
      outcome_.stop = Stop::held;
    } else {
      settle();
    }
    return outcome_;
  }

  void idle() override {
    link_.engage(holding_);
    if (!shape_.live || broken_) return link_.pulse(0.2);
    outcome_ = {};
    attempt([&] { poll(); });
    if (!listening() && (holding_ || !link_.halt())) lapse();
  }

  Parting part() override {
    if (holding_) settle();
    Parting parting{last_stop_};
    if (!resting_ || !shape_.settable) return parting;
    parting_ = true;
    outcome_ = {};
    attempt([&] { write(*resting_); });
    parting.restored = listening();
    parting.trouble = outcome_.reason;
    return parting;
  }

 private:
  Outcome run_trial(const Order& order) {
    Episode episode(campaign_, plan_, order.proposal);
    bool enabled = false;
    attempt([&] {
      write(order.proposal);
      if (!listening()) return;
      enabled = true;
      start(order, GT_RUN);
      if (!listening()) return;
      episode_ = &episode;
      while (listening()) poll();
    });
    const bool hold =
        campaign_.safety.hold && outcome_.status == Status::completed && !episode.verdict();
    outcome_.mid_episode = enabled && outcome_.status != Status::completed;
    if (!hold) settle();
    Outcome reported = outcome_;
    if (hold) reported.stop = begin_hold();
    forward_samples(episode, link_, 1);
    return episode.finish(reported);
  }

  Stop begin_hold() {
    outcome_ = {};
    guard(*resting_, Episode::Use::guard);
    attempt([&] {
      write(*resting_);
      if (listening()) start({Task::trial, 0, *resting_}, GT_HOLD);
    });
    holding_ = listening();
    if (!holding_) lapse();
    return holding_ ? Stop::held : last_stop_;
  }

  void await_ready() {
    if (!holding_) start({Task::ready, 0, resting_.value_or(Proposal{})}, GT_WATCH);
    const double deadline = now() + campaign_.safety.ready_timeout;
    while (listening() && !episode_->ready()) {
      poll();
      if (now() < deadline) continue;
      end(GT_ERROR, fmt::format("\"{}\" did not come true within {} s",
                                campaign_.safety.ready->text, campaign_.safety.ready_timeout));
    }
  }

  void look() {
    start({}, GT_WATCH);
    for (const double until = now() + look_seconds;
         listening() && (now() < until || episode_->samples() == 0);)
      poll();
    outcome_.metrics = episode_->latest();
    outcome_.samples = episode_->samples();
  }

  // ---- The driver's calls ----

  template <class Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (const std::runtime_error& failure) {
      end(GT_ERROR, failure.what());
    }
  }

  template <class Function>
  void call_with(Function function, const Order& order, gt_mode mode) {
    const auto parameters = for_driver(order.proposal.parameters);
    const auto gains = for_driver(order.proposal.gains);
    const gt_value none{GT_OBJECT, "episode", "episode", 0, "", nullptr, 0};
    const auto block = campaign_.tree->root().find("episode");
    const gt_episode episode{sizeof(gt_episode),
                             mode,
                             order.proposal.trial,
                             order.attempt,
                             noise_seed(campaign_, order) >> 33U,
                             parameters.data(),
                             parameters.size(),
                             gains.data(),
                             gains.size(),
                             block ? &block->raw() : &none,
                             campaign_.limits.empty() ? 0 : 1,
                             variables_.data()};
    link_.pulse();
    if (listening()) driver_.call(function, &episode);
  }

  void write(const Proposal& proposal) {
    if (shape_.settable) call_with(&gt_driver::set, {Task::write, 0, proposal}, GT_RUN);
  }

  void read() {
    if (driver_.functions<gt_driver>().read != nullptr) driver_.call(&gt_driver::read);
  }

  void start(const Order& order, gt_mode mode) {
    guard(order.proposal, mode == GT_WATCH ? Episode::Use::watch : Episode::Use::guard);
    call_with(&gt_driver::start, order, mode);
  }

  void poll() {
    driver_.call(&gt_driver::poll, poll_seconds);
    link_.pulse();
  }

  Stop stop() {
    last_stop_ = Stop::unknown;
    gt_stop stop = GT_STOP_SENT;
    driver_.call(&gt_driver::stop, &stop);
    return last_stop_ = stop == GT_STOP_CONFIRMED ? Stop::confirmed : Stop::sent;
  }

  /// Samples outside a trial go to an episode of their own.
  void guard(const Proposal& proposal, Episode::Use use) {
    episode_ = &guard_.emplace(campaign_, plan_, proposal, use);
    episode_->variables(variables_);
  }

  /// Stops the rig, and completes the outcome.
  void settle() {
    if (episode_ != nullptr && episode_->verdict()) {
      outcome_.status = episode_->verdict()->status;
      outcome_.reason = episode_->verdict()->reason;
      if (outcome_.status == Status::unstable) link_.send(Crossing{outcome_.reason});
    } else if (outcome_.status == Status::running) {
      outcome_ = {Status::interrupted, link_.halt().value_or("")};
    }
    episode_ = nullptr;
    holding_ = false;
    link_.engage(true);
    try {
      outcome_.stop = stop();
    } catch (const std::runtime_error& failure) {
      // No more gains go to a rig that cannot be stopped, until a new worker has stopped it.
      broken_ = true;
      link_.send(Refusal{fmt::format("the stop failed: {}", failure.what())});
    }
  }

  void lapse() {
    settle();
    if (!link_.leaving() || outcome_.status != Status::interrupted) link_.send(Lapse{outcome_});
  }

  // ---- The sink ----

  /// What a rig says once we have decided to stop it belongs to no full episode.
  bool listening() const {
    return outcome_.status == Status::running && (episode_ == nullptr || !episode_->verdict()) &&
           (parting_ || !link_.halt());
  }

  bool take(const double* t, const double* values, size_t count) {
    for (size_t i = 0; i < count && episode_ != nullptr && listening(); ++i) {
      for (size_t j = 0; j < row_.size(); ++j) row_[j] = values[j * count + i];
      episode_->step(t != nullptr ? std::optional(t[i]) : std::nullopt, row_);
      if (episode_->verdict()) break;
      episode_->variables(variables_);
      forward_samples(*episode_, link_);
      link_.pulse();
    }
    if (episode_ != nullptr && listening() && now() > forwarded_ + forward_seconds) {
      forwarded_ = now();
      forward_samples(*episode_, link_, 1);
    }
    return listening();
  }

  void note(Values& values, const char* name, double value) {
    if (!listening()) return;
    set_named(values, {std::string(name).substr(0, 200), value});
    if (values.size() > most_reported) {
      end(GT_ERROR,
          fmt::format("the rig reported over {} metrics or applied values", most_reported));
    }
  }

  void end(gt_ending ending, const std::string& reason) {
    if (!listening()) return;
    outcome_.status = ending == GT_COMPLETED  ? Status::completed
                      : ending == GT_UNSTABLE ? Status::unstable
                                              : Status::error;
    outcome_.reason = reason.substr(0, 1000);
    outcome_.rebooted = ending == GT_REBOOTED;
  }

  static DriverRig& of(void* host) { return *static_cast<DriverRig*>(host); }

  const Campaign& campaign_;
  const Plan& plan_;
  Link& link_;
  const std::optional<Proposal>& resting_;
  RigShape shape_;
  std::vector<double> row_, variables_;
  std::optional<Episode> guard_;
  Episode* episode_ = nullptr;  ///< That takes the samples.
  Outcome outcome_;
  Stop last_stop_ = Stop::unknown;
  bool holding_ = false, broken_ = false, parting_ = false;
  double forwarded_ = 0;
  const gt_sink sink_{sizeof(gt_sink),
                      this,
                      [](void* host, const double* t, const double* values, size_t count) {
                        return of(host).take(t, values, count) ? 0 : 1;
                      },
                      [](void* host, double value) {
                        if (of(host).listening()) of(host).outcome_.cost = value;
                      },
                      [](void* host, const char* name, double value) {
                        of(host).note(of(host).outcome_.metrics, name, value);
                      },
                      [](void* host, const char* name, double value) {
                        of(host).note(of(host).outcome_.applied, name, value);
                      },
                      [](void* host, gt_ending ending, const char* reason) {
                        of(host).end(ending, reason != nullptr ? reason : "");
                      },
                      [](void* host) {
                        of(host).link_.pulse();
                        return of(host).listening() ? 0 : 1;
                      }};
  Instance driver_;  ///< Last, since it may use the sink while it is destroyed.
};

}  // namespace

std::unique_ptr<Rig> make_driver_rig(Instance driver, const Workshop& workshop) {
  return std::make_unique<DriverRig>(std::move(driver), workshop);
}

}  // namespace gaintune
