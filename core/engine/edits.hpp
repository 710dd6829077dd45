// What may change in a campaign between its runs.
#pragma once

#include "core/engine/ledger.hpp"
#include "core/engine/setup.hpp"

namespace gaintune {

/// What an edit puts in doubt.
enum class Reach {
  nothing,
  proposals,  ///< An unfinished trial is proposed anew.
  scores,     ///< The results are worked out again from their signals.
  results     ///< Old ones cannot be compared with new ones.
};

Reach reach_of(const Difference& edit, const Setup& setup);
std::vector<Difference> edits_since(const Document& before, const Setup& setup);

struct Resumption {
  std::vector<Difference> edits;
  RunStart start;  ///< With no socket yet.
};

/// Throws InputError, with the differences and the ways on, unless `setup` may go on from what
/// `ledger` holds. Changes nothing.
Resumption check_resume(const Setup& setup, const Ledger& ledger);

/// Whether a proposal that was made under `before` still stands.
bool proposals_stand(const Setup& setup, const Document& before);

}  // namespace gaintune
