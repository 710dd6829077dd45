#include <fmt/core.h>

#include "core/worker/rig.hpp"

namespace gaintune {
namespace {

/// The longest that a halt waits for the driver's poll to return.
constexpr double poll_seconds = 0.01;
constexpr size_t most_reported = 400;

std::vector<gt_named> for_driver(const Values& values) {
  std::vector<gt_named> named;
  for (const Named& v : values) {
    named.push_back(
        {v.name.c_str(), v.value, v.label.empty() ? nullptr : v.label.c_str(), v.integer ? 1 : 0});
  }
  return named;
}

class DriverRig : public Rig {
 public:
  DriverRig(Instance driver, const Campaign& campaign, Link& link)
      : campaign_(campaign),
        link_(link),
        row_(shape_of(driver).signals.size()),
        driver_(std::move(driver)) {}

  Stop connect() override {
    driver_.call(&gt_driver::connect, &sink_);
    return stop();
  }

  Outcome run(const Order& order, Episode& episode) override {
    outcome_ = {};
    episode_ = &episode;
    try {
      start(order);
      while (listening()) {
        driver_.call(&gt_driver::poll, poll_seconds);
        link_.pulse();
      }
    } catch (const std::runtime_error& failure) {
      end(GT_ERROR, failure.what());
    }
    if (outcome_.status == Status::running)
      outcome_ = {Status::interrupted, link_.halt().value_or("")};
    episode_ = nullptr;

    const auto& verdict = episode.verdict();
    if (verdict && verdict->status == Status::unstable) link_.send(Crossing{verdict->reason});
    try {
      outcome_.stop = stop();
    } catch (const std::runtime_error& failure) {
      // No more gains go to a rig that cannot be stopped, until a new worker has stopped it.
      link_.send(Refusal{fmt::format("the rig's stop failed: {}", failure.what())});
    }
    return outcome_;
  }

 private:
  void start(const Order& order) {
    const auto parameters = for_driver(order.proposal.parameters);
    const auto gains = for_driver(order.proposal.gains);
    const gt_value none{GT_OBJECT, "episode", "episode", 0, "", nullptr, 0};
    const auto block = campaign_.tree->root().find("episode");
    const gt_episode episode{sizeof(gt_episode),
                             order.proposal.trial,
                             order.attempt,
                             noise_seed(campaign_, order) >> 33U,
                             parameters.data(),
                             parameters.size(),
                             gains.data(),
                             gains.size(),
                             block ? &block->raw() : &none};
    link_.pulse();
    if (!link_.halt()) driver_.call(&gt_driver::start, &episode);
  }

  Stop stop() {
    gt_stop stop = GT_STOP_SENT;
    driver_.call(&gt_driver::stop, &stop);
    return stop == GT_STOP_CONFIRMED ? Stop::confirmed : Stop::sent;
  }

  /// What a rig says once we have decided to stop it belongs to no full episode.
  bool listening() const {
    return episode_ != nullptr && outcome_.status == Status::running && !episode_->verdict() &&
           !link_.halt();
  }

  bool take(const double* t, const double* values, size_t count) {
    for (size_t i = 0; i < count && listening(); ++i) {
      for (size_t j = 0; j < row_.size(); ++j) row_[j] = values[j * count + i];
      episode_->step(t != nullptr ? std::optional(t[i]) : std::nullopt, row_);
      if (episode_->verdict()) break;
      forward_samples(*episode_, link_);
      link_.pulse();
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
  }

  static DriverRig& of(void* host) { return *static_cast<DriverRig*>(host); }

  const Campaign& campaign_;
  Link& link_;
  std::vector<double> row_;
  Episode* episode_ = nullptr;
  Outcome outcome_;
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
                      [](void* host) { of(host).link_.pulse(); }};
  Instance driver_;  ///< Last, since it may use the sink while it is destroyed.
};

}  // namespace

std::unique_ptr<Rig> make_driver_rig(Instance driver, const Campaign& campaign, Link& link) {
  return std::make_unique<DriverRig>(std::move(driver), campaign, link);
}

}  // namespace gaintune
