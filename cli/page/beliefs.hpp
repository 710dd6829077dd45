// What the page shows of the model, as the JSON that its scripts read.
#pragma once

#include "core/operations/operations.hpp"
#include "core/search/predict.hpp"

namespace gaintune {

/// A campaign as it stood after one of its trials. It needs the database no more, so the database
/// can be closed before the model is fitted.
struct Snapshot {
  Snapshot(const Subject& subject, int64_t after);

  Campaign campaign;
  History history;
  Traces traces;
};

/// Parameters, by their places: one for a line, and two for a map.
using Sections = std::vector<std::vector<size_t>>;

/// How much of a model can be worked out in about half a second.
struct Detail {
  int steps;      ///< Of the campaign.
  size_t mapped;  ///< Parameters, of which each pair gets a map.
  Index map_size;
};

/// The model of a snapshot, which it refers to.
class Beliefs {
 public:
  explicit Beliefs(const Snapshot& snapshot);

  Detail affordable() const;
  /// "best" as that operation gives it and its "verdict", or else "why_none"; and each parameter's
  /// "importance".
  Json answer() const;
  /// The sections, with `map_size` nodes to a side, and p_min. Only "after" if there is no model.
  Json frame(const Sections& sections, Index map_size) const;

 private:
  const Snapshot& snapshot_;
  Catalogue catalogue_;
  Predictor predictor_;
};

}  // namespace gaintune
