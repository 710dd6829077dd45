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

std::vector<CostInterval> intervals(const Belief& belief, const Points& points) {
  const CostModel& model = belief.model();
  const Prediction found = belief.estimate(points);
  // The noise is itself estimated from these trials, hence Student's t.
  const auto freedom = static_cast<double>(std::max<Index>(model.data.values.size() - 1, 1));
  const double spreads = quantile(boost::math::students_t(freedom), 0.975);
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
