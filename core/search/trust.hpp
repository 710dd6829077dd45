// Whether the twin deserves to lead. Before each trial runs, the search writes down what it expects
// with the twin and without it. The twin leads while its forecasts have been no worse.
#pragma once

#include "core/model/warp.hpp"
#include "core/trial/trial.hpp"

namespace gaintune {

struct Forecast {
  double cost;
  double chance;  ///< That the trial is stable.
};

enum class Forecaster { model, twin };

void write_forecast(Proposal& proposal, Forecaster by, const Forecast& forecast);
std::optional<Forecast> read_forecast(const Proposal& proposal, Forecaster by);

enum class Trust { lost, open, earned };

Trust trust_in_twin(const History& history, const Warp& warp);

}  // namespace gaintune
