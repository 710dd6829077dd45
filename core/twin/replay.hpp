// A recorded episode, run again under other gains.
//
// The model gives only the difference that the new outputs make to the sensors, and that is added
// to what was recorded. So the episode's own noise, disturbances and first state come along, and
// the recorded gains give the recorded cost, however poor the model.
#pragma once

#include "core/twin/identify.hpp"

namespace gaintune {

/// A row for each set of gains.
struct Replayed {
  Vector cost;     ///< NaN where the law or the cost was not finite.
  Vector reach;    ///< The furthest that a signal went toward a limit, which is at 1.
  Matrix metrics;  ///< In the campaign's order.
};

/// It refers to its arguments.
class Replay {
 public:
  /// `coefficients` has a column for each sensor.
  Replay(const Wiring& wiring, const PlantModel& model, const Record& record,
         const Matrix& coefficients);

  Replayed run(std::span<const Proposal> proposals) const;

 private:
  class Batch;
  /// A limit's side, as the fraction (value - from) * per of the way to it.
  struct Fence {
    Slot slot;
    double from, per;
  };

  void place_fences();

  const Wiring& wiring_;
  const PlantModel& model_;
  const Record& record_;
  Eigen::MatrixXf coefficients_;     ///< A row for each sensor, and some of padding.
  Eigen::MatrixXf signals_, terms_;  ///< As recorded and scaled, with a column for each sample.
  std::vector<Fence> fences_;
};

}  // namespace gaintune
