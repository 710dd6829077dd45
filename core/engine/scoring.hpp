// Results from signals that did not come through a worker: those told, and those stored.
#pragma once

#include "core/engine/setup.hpp"
#include "core/engine/spool.hpp"

namespace gaintune {

/// What a worker would have made of `reported` and these signals, which have the rig's among them.
/// `spool`, if given, takes all that it would have recorded. Throws InputError if one is missing.
Outcome score(const Setup& setup, const Proposal& proposal, const Outcome& reported,
              const Recording& signals, Spool* spool = nullptr);

/// Brings results that were scored under another cost, metrics or constraints to those of `setup`.
/// It refers to its arguments.
class Rescorer {
 public:
  Rescorer(const Setup& setup, const Campaign& before);

  /// Its episode ran to the end, so that its result depends on the scoring.
  static bool concerns(const Trial& trial);
  /// Throws InputError, saying why it cannot be done.
  Outcome operator()(const Trial& trial, const Recording& signals) const;

 private:
  const Setup& setup_;
  const Campaign& before_;
  Names stale_;  ///< The metrics that were defined, and are no longer or are otherwise.
  bool same_cost_;
};

}  // namespace gaintune
