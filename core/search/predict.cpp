#include "core/search/predict.hpp"

#include <boost/math/distributions/students_t.hpp>

#include "core/lqr/design.hpp"

namespace gaintune {
namespace {

/// The design's model is made on first use: only the twin asks, and it may need a plant's plugin.
GainsFor designer(const Campaign& campaign, const Catalogue& catalogue) {
  return [&campaign, catalogue,
          model = std::optional<NominalModel>()](const Values& parameters) mutable {
    if (!model) model = nominal_model(campaign, catalogue);
    return design_gains(campaign, *model, parameters);
  };
}

/// Deviations to either side of a 95% interval. The noise is itself estimated, hence Student's t.
double spreads_for(Index readings) {
  return quantile(boost::math::students_t(static_cast<double>(std::max<Index>(readings - 1, 1))),
                  0.975);
}

std::vector<CostInterval> intervals(const Belief& belief, const Points& points) {
  const CostModel& model = belief.model();
  const Prediction found = belief.estimate(points);
  const double spreads = spreads_for(model.data.values.size());
  std::vector<CostInterval> costs;
  for (Index i = 0; i < points.rows(); ++i) {
    // The posterior alone is too sure. It takes its hyperparameters as known and the noise as the
    // same everywhere, and the best of many estimates is a lucky one.
    const double variance = 3 * found.variance.value(i) + 0.3 * model.process.noise_variance();
    const double reach = spreads * std::sqrt(variance);
    const double mean = found.mean.value(i);
    costs.push_back(
        {model.mean_cost(mean), model.mean_cost(mean - reach), model.mean_cost(mean + reach)});
  }
  return costs;
}

}  // namespace

Predictor::Predictor(const Campaign& campaign, const Catalogue& catalogue, const History& history,
                     const Traces& traces)
    : space_(campaign.parameters),
      evidence_(space_, history),
      kernel_(space_.make_plugin(load(catalogue, campaign.search.kernel), campaign.search.kernel,
                                 campaign.document.folder)),
      gains_for_(designer(campaign, catalogue)),
      outlook_(campaign, kernel_, space_, history, evidence_, traces, gains_for_) {}

std::vector<CostInterval> Predictor::costs_at(const Points& points) const {
  return intervals(*belief(), points);
}

CostInterval Predictor::cost_of(const Trial& trial) const {
  const Vector point = place_of(space_, trial);
  return intervals(belief()->holds(point) ? *belief() : *outlook_.plain(), point.transpose())[0];
}

CostInterval Predictor::readings_like(const Trial& trial, const History& history) const {
  std::vector<double> found;
  for (const Trial& other : history) {
    if (other.outcome.cost && !other.excluded &&
        other.proposal.parameters == trial.proposal.parameters)
      found.push_back(*other.outcome.cost);
  }
  const Vector costs = view(found.data(), found.size());
  const auto count = static_cast<double>(costs.size());
  const double mean = costs.mean();
  const CostModel& model = belief()->model();
  // The cost that makes one unit of the warp's logarithm, here.
  const double unit = std::exp(model.warp.logarithm(mean)) / model.warp.slope();
  // Twice the variance that the model has learned near the best, or the readings' own if more.
  const double modelled = model.scale.spread * std::sqrt(2 * model.process.noise_variance());
  const double own = std::sqrt((costs.array() - mean).square().sum() / std::max(count - 1, 1.0));
  const double reach =
      spreads_for(model.data.values.size()) * std::max(modelled, own / unit) / std::sqrt(count);
  return {mean, mean + unit * std::expm1(-reach), mean + unit * std::expm1(reach)};
}

std::optional<std::vector<Forecast>> predict(const Campaign& campaign, const Catalogue& catalogue,
                                             const History& history,
                                             const std::vector<Values>& points,
                                             const Traces& traces) {
  const Predictor predictor(campaign, catalogue, history, traces);
  if (predictor.belief() == nullptr) return std::nullopt;
  Points places(std::ssize(points), predictor.space().dimensions());
  for (Index i = 0; i < places.rows(); ++i) places.row(i) = predictor.space().encode(points[i]);
  const std::vector<CostInterval> costs = predictor.costs_at(places);
  const Vector unstable = predictor.belief()->chance_unstable(places);
  std::vector<Forecast> forecasts;
  for (Index i = 0; i < places.rows(); ++i) forecasts.push_back({costs[i], unstable(i)});
  return forecasts;
}

}  // namespace gaintune
