// The twin's replays as functions on the space of parameters, for the model to correct.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "core/model/warp.hpp"
#include "core/search/space.hpp"
#include "core/twin/twin.hpp"

namespace gaintune {

/// The gains that go with some parameters. Throws std::runtime_error, saying why, for parameters
/// that must not reach the rig.
using GainsFor = std::function<Values(const Values& parameters)>;

/// In levels. It is the unit of the models that correct the twin.
inline constexpr double usual_twin_error = 0.1;

struct Guess {
  Field level;       ///< Of the cost, raised by the doubt, so that the unknown does not tempt.
  Vector doubt;      ///< How far the replays disagree on the change from the best trial.
  Field log_chance;  ///< That no limit is crossed.
  std::vector<Field> metrics;
};

/// It refers to its arguments.
class Guide {
 public:
  /// `best` is the point that changes are measured from.
  Guide(const Twin& twin, const Space& space, const GainsFor& gains_for, const Warp& warp,
        const Vector& best);

  /// The gradients are finite differences. No point is replayed twice.
  Guess at(const Points& points, Gradients gradients) const;

  const Warp& warp() const { return warp_; }
  /// Among a guess's metrics; none for one that only the rig reports.
  std::optional<size_t> metric_place(const std::string& name) const {
    return twin_.metric_place(name);
  }

 private:
  /// A row for each point: the level in each replay, the log chance, then the metrics.
  Matrix replay(const Points& points) const;
  /// The same, replaying only what is new.
  Matrix recall(const Points& points) const;

  const Twin& twin_;
  const Space& space_;
  const GainsFor& gains_for_;
  Warp warp_;
  mutable std::map<std::vector<double>, Vector> known_;
  Vector best_levels_;
};

}  // namespace gaintune
