// The functions that turn an episode into a number. They see each sample once and keep no past,
// so an episode's length costs them no memory.
#pragma once

#include <cmath>
#include <memory>
#include <span>

namespace gaintune {

struct Instant {
  double t;
  double since;  ///< Seconds since the sample before; 0 at the first.
};

class Reducer {
 public:
  virtual ~Reducer() = default;
  /// No argument is NaN.
  virtual void add(Instant instant, std::span<const double> arguments) = 0;
  /// `last_interval` is how long the last sample stands for.
  virtual double result(double last_interval) const = 0;
};

struct ReducerKind {
  const char* name;
  size_t least, most;  ///< Arguments.
  bool timed;          ///< It needs time in seconds.
  std::unique_ptr<Reducer> (*make)();
};

std::span<const ReducerKind> reducer_kinds();

/// A reducer at work. One NaN spoils its result.
class Accumulator {
 public:
  explicit Accumulator(const ReducerKind& kind) : reducer_(kind.make()) {}

  void add(Instant instant, std::span<const double> arguments) {
    for (const double argument : arguments) spoilt_ |= std::isnan(argument);
    if (!spoilt_) reducer_->add(instant, arguments);
  }
  double result(double last_interval) const {
    return spoilt_ ? std::nan("") : reducer_->result(last_interval);
  }

 private:
  std::unique_ptr<Reducer> reducer_;
  bool spoilt_ = false;
};

}  // namespace gaintune
