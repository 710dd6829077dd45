// The plant, learned from recordings as a predictor of each sensor's next sample.
#pragma once

#include "core/twin/features.hpp"
#include "core/twin/record.hpp"
#include "core/twin/regression.hpp"

namespace gaintune {

struct PlantModel {
  std::vector<Index> signals;  ///< Wiring::loop_signals.
  Vector centre, scale;        ///< Of those. The model sees (signal - centre) / scale.
  std::vector<Term> terms;
  /// For each sensor: its change since the last sample, from the features of the terms.
  std::vector<Coefficients> sensors;

  Index outputs() const { return std::ssize(signals) - std::ssize(sensors); }
  /// A record's loop signals as the model sees them, with a column for each sample.
  Eigen::MatrixXf scaled(const Record& record) const;
};

/// From as many records as there are lanes, at most. Throws NumericalError.
PlantModel identify(const Wiring& wiring, const std::vector<Record>& records);

}  // namespace gaintune
