// What to try next. A pure function of the campaign, its seed and the history: no budget, clock or
// hidden state enters, so a resumed campaign makes the very trials of an unbroken one.
#pragma once

#include "core/campaign/campaign.hpp"
#include "core/loader/catalogue.hpp"
#include "core/search/guide.hpp"
#include "core/search/lessons.hpp"

namespace gaintune {

class Search {
 public:
  /// Refers to `campaign`. Throws InputError for a plugin that is missing or wrongly set.
  Search(const Campaign& campaign, const Catalogue& catalogue, bool physical);

  /// After a numerical failure this repeats the best trial, with the reason as its note. It throws
  /// only if there is nothing safe to offer. `traces` are those of `lesson_trials`.
  Proposal propose(const History& history, int64_t trial, const GainsFor& gains_for,
                   const Traces& traces = {}) const;

  const Library& kernel() const { return kernel_; }
  const Library& acquisition() const { return acquisition_; }
  /// The acquisition draws its points, with no model.
  bool draws() const;
  /// As a fraction of each range; 1 if steps are not bounded.
  double max_step() const { return max_step_; }

 private:
  const Campaign& campaign_;
  Library kernel_, acquisition_;
  double max_step_;
};

}  // namespace gaintune
