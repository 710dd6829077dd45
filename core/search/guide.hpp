// The twin's replays as functions on the space of parameters, for the model to correct.
#pragma once

#include <functional>
#include <optional>

#include "core/model/warp.hpp"
#include "core/search/space.hpp"
#include "core/twin/twin.hpp"

namespace gaintune {

/// The gains that go with some parameters. Throws std::runtime_error, saying why, for parameters
/// that must not reach the rig.
using GainsFor = std::function<Values(const Values& parameters)>;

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
  Guide(const Twin& twin, const Space& space, const GainsFor& gains_for, const Warp& warp, const Vector& best);

  /// The gradients are finite differences. Good until the next call; the same call again is free.
  const Guess& at(const Points& points, Gradients gradients) const;

   /// Among a guess's metrics; none for one that only the rig reports.
  std::optional<size_t> metric_place(const std::string& name) const { return twin_.metric_place(name); }

 private:
  std::vector<Replayed> replay(const Points& points) const;
  /// A column for each replay.
  Matrix levels_of(const std::vector<Replayed>& replays) const;

  const Twin& twin_;
  const Space& space_;
  const GainsFor& gains_for_;
  Warp warp_;
  Vector best_levels_;
  mutable Points asked_;
  mutable Gradients asked_gradients_ = Gradients::no;
  mutable Guess answer_;
};

}  // namespace gaintune
