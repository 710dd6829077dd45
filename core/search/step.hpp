#pragma once

#include <functional>

#include "core/search/evidence.hpp"
#include "core/search/lessons.hpp"

namespace gaintune {

/// As a fraction of each range.
inline constexpr double default_step = 0.25;

/// Each use of the campaign's seed has its own stream. The rig's noise has stream 0.
enum class Stream : uint64_t { design = 1, acquisition, candidate };

/// What one proposal is made from, and what all the ways of making it share.
struct SearchStep {
  const Campaign& campaign;
  const History& history;
  const Traces& traces;
  const GainsFor& gains_for;
  const Space& space;
  const Evidence& evidence;
  const Library& acquisition;
  double max_step;
  int64_t trial;

  uint64_t seed(Stream stream) const;
  Instance make_rule() const;
  /// Within `max_step` of `centre`; everywhere if that is empty.
  Box box_round(const Vector& centre) const;
  /// The distance to the nearest failure, of which there must be one.
  double clearance(const Vector& point) const;

  Proposal exactly(const Values& parameters, Origin origin) const;
  /// The first of `count` offers that has gains and has not failed. Throws NumericalError if none.
  Proposal first_usable(Index count, Origin origin,
                        const std::function<Vector(Index)>& offer) const;
};

}  // namespace gaintune
