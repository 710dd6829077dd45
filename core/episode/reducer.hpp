// The functions that turn an episode into a number. They see each sample once and keep no past,
// so an episode's length costs them no memory.
#pragma once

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

}  // namespace gaintune
