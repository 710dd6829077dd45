// What the history says, with the twin and without it, and which of the two is believed. The
// search, `best`, `predict` and the page all ask here.
#pragma once

#include "core/search/belief.hpp"
#include "core/search/lessons.hpp"

namespace gaintune {

/// In Proposal::twin, in place of a reason why not.
inline const std::string twin_in_use = "in use";

/// It refers to its arguments.
class Outlook {
 public:
  /// Throws NumericalError, but never for the twin's sake.
  Outlook(const Campaign& campaign, const Kernel& kernel, const Space& space,
          const History& history, const Evidence& evidence, const Traces& traces,
          const GainsFor& gains_for);
  Outlook(const Outlook&) = delete;
  Outlook& operator=(const Outlook&) = delete;

  /// From the costs alone; null until a trial has been completed.
  const Belief* plain() const { return plain_ ? &*plain_ : nullptr; }
  /// The one to act on; null likewise.
  const Belief* leading() const { return trust_.leads ? &*guided_ : plain(); }
  Trust trust() const { return trust_; }
  /// Null if there is none, or if it has no completed episode and yet there are completed trials.
  const Twin* twin() const { return twin_ ? &*twin_ : nullptr; }
  /// Why the twin does not lead, or else `twin_in_use`.
  const std::string& twin_state() const { return twin_state_; }

  /// Writes down what each belief expects of a trial at `point`.
  void forecast(Proposal& proposal, const Vector& point) const;

 private:
  std::optional<Belief> plain_;
  std::optional<Twin> twin_;
  std::optional<Guide> guide_;
  std::optional<Belief> guided_;
  Trust trust_;
  std::string twin_state_ = twin_in_use;
};

}  // namespace gaintune
