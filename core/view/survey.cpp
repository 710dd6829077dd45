#include "core/view/survey.hpp"

#include "core/numerics/sobol.hpp"
#include "core/view/minima.hpp"

namespace gaintune {
namespace {

/// Choices have no order to interpolate along, so more of them get a node than numbers do.
constexpr Index most_choices = 64;

std::vector<double> nodes_of(const Parameter& parameter, Index size) {
  std::vector<double> nodes;
  const Index levels = parameter.levels();
  if (!parameter.choices.empty()) size = most_choices;
  if (!parameter.choices.empty() || (levels > 0 && levels <= size)) {
    for (const Index level : evenly(std::min(levels, size), levels))
      nodes.push_back(parameter.value_at(level));
    return nodes;
  }
  const Space axis({parameter});
  for (const double unit : Vector::LinSpaced(size, 0, 1).eval())
    nodes.push_back(axis.decode(Vector::Constant(1, unit))[0].value);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

}  // namespace

Survey::Survey(const Campaign& campaign, const Catalogue& catalogue, const Predictor& predictor)
    : campaign_(campaign),
      predictor_(predictor),
      held_(predictor.space().decode(predictor.belief()->ranked().row(0))),
      box_(predictor.space().whole()) {
  const Library rule = load(catalogue, campaign.search.acquisition);
  if (draws_blindly(rule)) return;
  acquisition_.emplace(
      predictor.space().make_plugin(rule, campaign.search.acquisition, campaign.document.folder),
      *predictor.belief(), predictor.space(), box_, campaign.seed);
}

Section Survey::section(const std::vector<size_t>& parameters, Index size) const {
  Section section;
  Index count = 1;
  for (const size_t place : parameters)
    count *= std::ssize(section.nodes.emplace_back(nodes_of(campaign_.parameters[place], size)));
  Points points(count, predictor_.space().dimensions());
  Values values = held_;
  for (Index row = 0; row < count; ++row) {
    size_t rest = row;
    for (size_t i = 0; i < parameters.size(); rest /= section.nodes[i++].size())
      values[parameters[i]].value = section.nodes[i][rest % section.nodes[i].size()];
    points.row(row) = predictor_.space().encode(values);
  }
  section.costs = predictor_.costs_at(points);
  const Vector unstable = predictor_.belief()->chance_unstable(points);
  section.unstable.assign(unstable.begin(), unstable.end());
  if (!campaign_.constraints.empty()) {
    const Vector feasible = predictor_.belief()->log_chance_feasible(points, Gradients::no).value;
    for (const double logarithm : feasible) section.infeasible.push_back(-std::expm1(logarithm));
  }
  if (acquisition_) {
    const Vector scores = (*acquisition_)(points, Gradients::no).value;
    const double highest = scores.maxCoeff();
    for (const double score : scores)
      section.worth.push_back(std::exp(std::max(score - highest, -12.0)));
  }
  return section;
}

std::vector<PossibleMinimum> Survey::minima() const {
  const Belief& belief = *predictor_.belief();
  const Minima found =
      draw_minima(belief, predictor_.space(), belief.guided() ? 64 : 384, campaign_.seed);
  std::vector<PossibleMinimum> minima;
  for (Index i = 0; i < found.chances.size(); ++i)
    minima.push_back({predictor_.space().decode(found.places.row(i)), found.chances(i)});
  return minima;
}

std::vector<double> importance(const Campaign& campaign, const Predictor& predictor) {
  const Belief& belief = *predictor.belief();
  const Space& space = predictor.space();
  const auto parameters = std::ssize(campaign.parameters);
  const Index pairs = std::clamp<Index>((belief.guided() ? 160 : 2048) / parameters, 8, 128);
  const Points others = sobol_points(space.whole(), campaign.seed, 0, pairs);
  // Each trial's point, followed by its copies with one parameter moved.
  Points points(pairs * (parameters + 1), space.dimensions());
  for (Index pair = 0, row = 0; pair < pairs; ++pair) {
    const Values from = space.decode(belief.ranked().row(pair * belief.ranked().rows() / pairs));
    const Values to = space.decode(others.row(pair));
    points.row(row++) = space.encode(from);
    for (Index i = 0; i < parameters; ++i) {
      Values moved = from;
      moved[i] = to[i];
      points.row(row++) = space.encode(moved);
    }
  }
  // Instability counts as the worst cost seen, and nothing as worse.
  const CostModel& model = belief.model();
  const double worst = model.scale(model.warp.level(predictor.evidence().costs.maxCoeff()));
  Vector levels = belief.estimate(points).mean.value.cwiseMin(worst);
  if (predictor.evidence().failures.rows() > 0)
    levels.array() += belief.chance_unstable(points).array() * (worst - levels.array());
  const Matrix table = levels.reshaped(parameters + 1, pairs);
  Vector effects = (table.bottomRows(parameters).rowwise() - table.row(0)).rowwise().squaredNorm();
  effects *= effects.sum() > 1e-12 ? 1 / effects.sum() : 0;
  return {effects.begin(), effects.end()};
}

}  // namespace gaintune
