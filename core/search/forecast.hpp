// Whether the twin deserves to lead. Before each trial runs, the search writes down what it expects
// with the twin and without it. The twin leads while its forecasts have been no worse.
#pragma once

#include "core/model/warp.hpp"
#include "core/trial/trial.hpp"

namespace gaintune {

struct Expected {
  double cost;
  double chance;  ///< That the trial is stable.
};

enum class Forecaster { model, twin };

void write_forecast(Proposal& proposal, Forecaster by, const Expected& forecast);
std::optional<Expected> read_forecast(const Proposal& proposal, Forecaster by);

/// The fraction of the best cost that more trials are unlikely to gain more than.
void write_headroom(Proposal& proposal, double fraction);
std::optional<double> read_headroom(const Proposal& proposal);

struct Trust {
  bool leads = false;
  bool earned = false;  ///< Its forecasts have lately been clearly the better.
  bool proven = false;  ///< Over the whole campaign they have been.
};

Trust trust_in_twin(const History& history, const Warp& warp);

}  // namespace gaintune
