#include "core/episode/reducer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

namespace gaintune {
namespace {

struct Totals {
  double count = 0, sum = 0, squares = 0, area = 0, last = 0;
  double peak = -std::numeric_limits<double>::infinity();
};

template <auto Figure>
class Total : public Reducer {
 public:
  void add(Instant instant, std::span<const double> arguments) override {
    const double x = arguments[0];
    totals_.count += 1;
    totals_.sum += x;
    totals_.squares += x * x;
    totals_.area += totals_.last * instant.since;
    totals_.last = x;
    totals_.peak = std::max(totals_.peak, x);
  }

  double result(double last_interval) const override {
    Totals closed = totals_;
    closed.area += closed.last * last_interval;
    return Figure(closed);
  }

 private:
  Totals totals_;
};

/// The response to one change of the reference.
struct Response {
  double began, from, to;
  double furthest = 0;  ///< As a fraction of the step.
  std::optional<double> tenth = {}, nine_tenths = {}, settled = {};
};

double overshoot(const Response& step, double /*ended*/) {
  return std::max(step.furthest - 1, 0.0);
}

// A response that never gets there is given all the time that it had, so that a slow controller
// is costly and not unstable.
double rise_time(const Response& step, double ended) {
  return step.nine_tenths ? *step.nine_tenths - *step.tenth : ended - step.began;
}

double settling_time(const Response& step, double ended) {
  return step.settled.value_or(ended) - step.began;
}

/// The worst figure over all steps of the reference. A reference that never changes is one step,
/// from the first measurement.
template <auto Figure>
class StepFigure : public Reducer {
 public:
  void add(Instant instant, std::span<const double> arguments) override {
    const double y = arguments[0];
    const double reference = arguments[1];
    const bool changed = step_ && reference != step_->to;
    if (!step_) {
      step_ = {instant.t, y, reference};
    } else if (changed && moving_) {  // a ramp is one step, to where it ends
      step_ = {step_->began, step_->from, reference};
    } else if (changed) {
      if (stepped_) worst_ = worst_until(instant.t);
      stepped_ = true;
      step_ = {instant.t, step_->to, reference};
    }
    moving_ = changed;
    t_ = instant.t;

    const double way = (y - step_->from) / (step_->to - step_->from);
    const double band = arguments.size() > 2 ? arguments[2] : 0.02;
    step_->furthest = std::max(step_->furthest, way);
    if (way >= 0.1 && !step_->tenth) step_->tenth = t_;
    if (way >= 0.9 && !step_->nine_tenths) step_->nine_tenths = t_;
    step_->settled =
        std::abs(way - 1) <= band ? step_->settled.value_or(t_) : std::optional<double>();
  }

  double result(double last_interval) const override { return worst_until(t_ + last_interval); }

 private:
  double worst_until(double ended) const {
    return !step_ || step_->from == step_->to ? worst_ : std::fmax(worst_, Figure(*step_, ended));
  }

  std::optional<Response> step_;
  bool stepped_ = false, moving_ = false;
  double t_ = 0;
  double worst_ = std::numeric_limits<double>::quiet_NaN();
};

double mean_of(const Totals& totals) { return totals.sum / totals.count; }
double rms_of(const Totals& totals) { return std::sqrt(totals.squares / totals.count); }
double integral_of(const Totals& totals) { return totals.area; }
double peak_of(const Totals& totals) { return totals.peak; }
double final_of(const Totals& totals) { return totals.last; }

template <class Kind>
std::unique_ptr<Reducer> make() {
  return std::make_unique<Kind>();
}

}  // namespace

std::span<const ReducerKind> reducer_kinds() {
  static constexpr std::array<ReducerKind, 8> kinds{{
      {"mean", 1, 1, false, make<Total<mean_of>>},
      {"rms", 1, 1, false, make<Total<rms_of>>},
      {"integral", 1, 1, true, make<Total<integral_of>>},
      {"peak", 1, 1, false, make<Total<peak_of>>},
      {"final", 1, 1, false, make<Total<final_of>>},
      {"overshoot", 2, 2, false, make<StepFigure<overshoot>>},
      {"rise_time", 2, 2, true, make<StepFigure<rise_time>>},
      {"settling_time", 2, 3, true, make<StepFigure<settling_time>>},
  }};
  return kinds;
}

}  // namespace gaintune
