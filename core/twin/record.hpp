// Episodes as the twin needs them: evenly sampled, and checked against the campaign's law.
#pragma once

#include "core/episode/plan.hpp"
#include "core/numerics/matrix.hpp"
#include "core/twin/trace.hpp"

namespace gaintune {

/// The campaign's law and cost, and the part that each of their signals plays.
struct Wiring {
  /// For a campaign with a law and a cost. Throws NoTwin if these signals are not enough.
  Wiring(const Campaign& campaign, const Names& recorded);

  /// For the start of an episode.
  Memory memory_for(const Proposal& proposal, double interval) const;
  /// The sensors, then the outputs.
  std::vector<Index> loop_signals() const;

  Plan plan;
  /// Places among the plan's signals. Those that nothing reads are left out: they may be echoes of
  /// the controller, which a model would mistake for the plant.
  std::vector<Index> sensors, references;
};

struct Record {
  double first_time, interval;
  Matrix signals;  ///< A row for each sample, and a column for each of the plan's signals.
  Matrix surplus;  ///< How far each recorded output was above what the law gives.
  Matrix limited;  ///< The value of what each limit is on.
  bool completed;
};

/// Throws NoTwin.
Record make_record(const Campaign& campaign, const Wiring& wiring, const Trial& trial,
                   const Trace& trace);

}  // namespace gaintune
