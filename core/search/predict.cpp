#include "core/search/predict.hpp"

#include <boost/math/distributions/students_t.hpp>

#include "core/model/stability.hpp"

namespace gaintune {

Kernel kernel_of(const Campaign& campaign, const Catalogue& catalogue, const Space& space) {
  const PluginChoice& choice = campaign.search.kernel;
  return Kernel(Instance(load(catalogue, choice), choice, campaign.document.folder,
                         static_cast<size_t>(space.dimensions())));
}

CostInterval cost_at(const CostModel& model, const Vector& point) {
  const Prediction found = model.process.predict(point.transpose(), Gradients::no);
  // The noise is itself estimated from these trials, hence Student's t.
  const auto freedom = static_cast<double>(std::max<Index>(model.data.values.size() - 1, 1));
  const double reach =
      quantile(boost::math::students_t(freedom), 0.975) * std::sqrt(found.variance.value(0));
  const auto cost = [&](double shift) {
    return model.warp.mean_cost(found.mean.value(0) + shift, model.process.noise_variance());
  };
  return {cost(0), cost(-reach), cost(reach)};
}

std::optional<std::vector<Forecast>> predict(const Campaign& campaign, const Catalogue& catalogue,
                                             const History& history,
                                             const std::vector<Values>& points) {
  constexpr Index of_each_outcome = 150;
  const Space space(campaign.parameters);
  const Evidence evidence(space, history);
  if (evidence.completed.empty()) return std::nullopt;
  const CostModel model(kernel_of(campaign, catalogue, space), evidence);
  const Stability stability(spread_rows(evidence.points, of_each_outcome),
                            spread_rows(evidence.failures, of_each_outcome));
  std::vector<Forecast> forecasts;
  for (const Values& values : points) {
    const Vector point = space.encode(values);
    const double log_stable = stability.log_chance(point.transpose(), Gradients::no).value(0);
    forecasts.push_back({cost_at(model, point), -std::expm1(log_stable)});
  }
  return forecasts;
}

}  // namespace gaintune
