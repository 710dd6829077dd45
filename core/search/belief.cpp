#include "core/search/belief.hpp"

#include <algorithm>
#include <tuple>

#include "gaintune/random.hpp"

namespace gaintune {
namespace {

/// Of each outcome. Expectation propagation takes a cube of this at every sweep.
constexpr Index most_classified = 150;
/// For the twin to replay, or a bowl to fit.
constexpr Index few_failures = 16;

// The default search's constants. They were tuned together, on simulated rigs.
constexpr double bowl_share = 0.5;
/// A bowl's draws are further apart than its errors turn out to be.
constexpr double bowl_variance = 0.35;
constexpr Index most_bowl_dimensions = 24;

/// The least gain in level that counts. Without one the search would polish a point for ever; and
/// with one that is out of reach, it would gamble.
double margin_for(const Evidence& evidence, bool guided) {
  // After an import the headroom is not yet known, but many trials leave little of it.
  const double headroom =
      evidence.headroom.value_or(10 / static_cast<double>(evidence.points.rows()));
  return std::min(guided ? 0.02 : 0.1, 1.2 * headroom + 0.01);
}

/// A hope of a slim gain must not outweigh a real risk, so the risk counts several times, and the
/// more so the greater it is.
Field warily(Field log_stable) {
  constexpr double times = 3;
  constexpr double growth = 10;
  if (log_stable.gradient.size() > 0)
    log_stable.gradient.array().colwise() *= times - 2 * growth * log_stable.value.array();
  log_stable.value.array() *= times - growth * log_stable.value.array();
  return log_stable;
}

/// Another word counts as one step of the search. Were it as far off as the other end of a range,
/// nothing would be known of its stability, and after one failure it would never be dared.
Vector stability_spans(const Campaign& campaign) {
  std::vector<double> spans;
  for (const Parameter& parameter : campaign.parameters)
    spans.insert(spans.end(), parameter.coordinates(), parameter.words() ? 0.1 : 1);
  return view(spans.data(), spans.size());
}

/// The rows worth a whole prediction: all, or in a long campaign the feasible ones within the
/// ranges that the model holds cheapest, and then the latest.
std::vector<Index> contenders(const Campaign& campaign, const Evidence& evidence,
                              const GaussianProcess& cost) {
  constexpr size_t most = 1000;
  std::vector<Index> rows = evenly(evidence.points.rows(), evidence.points.rows());
  if (rows.size() <= most) return rows;
  Vector mean = cost.mean(evidence.points);
  for (const Index i : rows) {
    const Trial& trial = *evidence.completed[i];
    if (!trial.outcome.feasible || !campaign.allows(trial.proposal.parameters)) mean(i) = HUGE_VAL;
  }
  std::ranges::sort(rows, {}, [&](Index i) { return std::pair(mean(i), -i); });
  rows.resize(most);
  return rows;
}

}  // namespace

Belief::Belief(const Campaign& campaign, const Kernel& kernel, const Evidence& evidence,
               const Guide* guide)
    : textbook_(campaign.search.whole_box),
      guide_(guide),
      model_(campaign, kernel, evidence, guide),
      pending_(evidence.pending),
      spans_(stability_spans(campaign)) {
  stand_in(evidence);
  if (evidence.failures.rows() > 0) {
    stability_.emplace(spread_rows(evidence.points, most_classified),
                       spread_rows(evidence.failures, most_classified), spans_);
  }
  for (const Bound& bound : campaign.constraints)
    constraints_.emplace_back(kernel, evidence, bound, guide);
  const Evidence leading = evidence.only(contenders(campaign, evidence, cost()));
  rank(campaign, leading);
  if (textbook_) return;
  if (guide == nullptr && evidence.points.cols() <= most_bowl_dimensions) {
    fit_bowl(evidence, derive_seed(derive_seed(~campaign.seed, evidence.points.rows()),
                                   evidence.failures.rows()));
    rank(campaign, leading);
  }
  incumbent_ -= margin_for(evidence, guide != nullptr) / model_.scale.spread;
}

/// A failure has no cost, yet the model must not stay hopeful and curious there. So it enters at
/// a pessimistic guess, made anew at each step from the completed trials alone, and never worse
/// than the worst of them (the virtual data points of Stenger et al.). A pending trial enters at
/// the model's own mean, or the lowest reading if that is higher, which leaves nothing to gain
/// there.
void Belief::stand_in(const Evidence& evidence) {
  const Points failures =
      spread_rows(evidence.failures, guide_ != nullptr ? few_failures : 2 * most_classified);
  const Index count = failures.rows() + pending_.rows();
  if (count == 0) return;
  Points points(count, failures.cols());
  points << failures, pending_;
  const Prediction guess = estimate(points);
  const Vector seen = model_.scale(model_.warp(evidence.costs));
  Vector values = guess.mean.value.cwiseMax(seen.minCoeff());
  auto failed = values.head(failures.rows());
  failed = (failed + 3 * guess.variance.value.head(failures.rows()).cwiseSqrt())
               .cwiseMin(seen.maxCoeff());
  if (guide_ != nullptr)
    values = values.cwiseMax(guess.mean.value) -
             guide_->at(points, Gradients::no).level.value / model_.scale.spread;

  stood_in_ = model_.process.extended(points, values);
}

void Belief::fit_bowl(const Evidence& evidence, uint64_t seed) {
  const Vector centre = ranked_.row(0);
  const Evidence near = evidence.round(centre, 40 + 2 * centre.size());
  const auto logarithm = [this](double cost) { return model_.warp.logarithm(cost); };
  const double floor = logarithm(model_.cost_at(cost().mean(centre.transpose())(0)));
  bowl_.emplace(BowlData{near.points, near.costs.unaryExpr(logarithm),
                         spread_rows(evidence.failures, few_failures), centre, floor,
                         model_.scale.spread * std::sqrt(cost().noise_variance())},
                seed);
}

Prediction Belief::predict_by_bowl(const Points& points, Gradients gradients) const {
  std::vector<Field> draws = bowl_->draws(points, gradients);
  const double share = 1 / static_cast<double>(draws.size());
  Prediction found{zero_field(points, gradients), zero_field(points, gradients)};
  for (Field& draw : draws) {
    draw = model_.warp.levels(std::move(draw));
    draw.value.array() -= model_.scale.centre;
    found.mean += draw * (share / model_.scale.spread);
  }
  for (const Field& draw : draws) {
    const Vector apart = draw.value / model_.scale.spread - found.mean.value;
    found.variance.value += share * apart.cwiseAbs2();
    if (gradients == Gradients::yes)
      found.variance.gradient +=
          (2 * share / model_.scale.spread * apart).asDiagonal() * draw.gradient;
  }
  return found;
}

Prediction Belief::predict(const Points& points, Gradients gradients) const {
  Prediction prediction = cost().predict(points, gradients);
  if (guide_ != nullptr)
    prediction.mean += guide_->at(points, gradients).level * (1 / model_.scale.spread);
  if (!bowl_) return prediction;
  Prediction pooled = predict_by_bowl(points, gradients);
  pooled = {pooled.mean * bowl_share, pooled.variance * (bowl_share * bowl_variance)};
  pooled.mean += prediction.mean * (1 - bowl_share);
  pooled.variance += prediction.variance * (1 - bowl_share);
  return pooled;
}

Prediction Belief::estimate(const Points& points) const {
  Prediction prediction = model_.process.predict(points, Gradients::no);
  if (guide_ == nullptr) return prediction;
  const Guess guess = guide_->at(points, Gradients::no);
  prediction.mean += guess.level * (1 / model_.scale.spread);
  prediction.variance.value += (guess.doubt / model_.scale.spread).cwiseAbs2() / 4;
  return prediction;
}

void Belief::rank(const Campaign& campaign, const Evidence& evidence) {
  const bool pure = guide_ == nullptr && !bowl_;
  const Vector mean =
      pure ? cost().mean(evidence.points) : predict(evidence.points, Gradients::no).mean.value;
  // A trial that met its constraints by luck must not be the one to beat, unless all did.
  const Vector sure = log_chance_feasible(evidence.points, Gradients::no).value;
  double needed = -HUGE_VAL;
  for (Index i = 0; i < sure.size(); ++i) {
    if (evidence.completed[i]->outcome.feasible)
      needed = std::max(needed, std::min(sure(i), std::log(0.5)));
  }
  const auto feasible = [&](Index i) {
    return evidence.completed[i]->outcome.feasible && sure(i) >= needed &&
           !evidence.failed_at(evidence.points.row(i));
  };
  const Vector chance = log_chance(evidence.points, Gradients::no).value;
  std::vector<std::tuple<bool, bool, double, Index>> keys;
  for (Index i = 0; i < mean.size(); ++i) {
    const bool outside = !campaign.allows(evidence.completed[i]->proposal.parameters);
    keys.emplace_back(!feasible(i), outside, feasible(i) ? mean(i) : -chance(i), i);
  }
  std::ranges::sort(keys);
  ranked_.resizeLike(evidence.points);
  for (Index i = 0; i < mean.size(); ++i) ranked_.row(i) = evidence.points.row(get<Index>(keys[i]));
  // While nothing within the ranges is feasible any cost is an improvement.
  const auto [infeasible, outside, key, first] = keys[0];
  incumbent_ = infeasible || outside ? mean.maxCoeff() + 3 : mean(first);
}

bool Belief::holds(const Vector& point) const {
  return ((ranked_.rowwise() - point.transpose()).rowwise().squaredNorm().array() == 0).any();
}

Field Belief::log_chance_stable(const Points& points, Gradients gradients) const {
  Field total = zero_field(points, gradients);
  if (stability_) total += stability_->log_chance(points, gradients);
  if (guide_ != nullptr) total += guide_->at(points, gradients).log_chance;
  return total;
}

Field Belief::log_chance_feasible(const Points& points, Gradients gradients, Judged judged) const {
  Field total = zero_field(points, gradients);
  for (const ConstraintModel& constraint : constraints_)
    total += constraint.log_chance(points, gradients, judged);
  return total;
}

Field Belief::log_chance(const Points& points, Gradients gradients) const {
  Field total = log_chance_feasible(points, gradients);
  const Field stable = log_chance_stable(points, gradients);
  total += textbook_ ? stable : warily(stable);

  // A stand-in changes neither a bowl nor the twin, and little in a process that is sure of itself.
  // So each pending trial also repels.
  const double reach = 0.04 * std::sqrt(static_cast<double>(points.cols()));
  for (Index i = 0; i < pending_.rows(); ++i) {
    const Matrix away = (points.rowwise() - pending_.row(i)) / reach;
    const Eigen::ArrayXd squared = away.rowwise().squaredNorm().array() + 1e-6;
    total.value.array() += 4 * (squared / (1 + squared)).log();
    if (gradients == Gradients::yes)
      total.gradient += (8 / reach / (squared * (1 + squared))).matrix().asDiagonal() * away;
  }
  return total;
}

Vector Belief::chance_unstable(const Points& points) const {
  Vector log_stable = log_chance_stable(points, Gradients::no).value;
  if (!stability_ && guide_ == nullptr) {
    if (!unrefuted_)
      unrefuted_.emplace(spread_rows(ranked_, most_classified), Points(0, points.cols()), spans_);
    log_stable = unrefuted_->log_chance(points, Gradients::no).value;
  }
  return log_stable.array().expm1().abs();
}

Expected Belief::forecast(const Vector& point) const {
  const Points points = point.transpose();
  return {model_.cost_at(predict(points, Gradients::no).mean.value(0)),
          std::exp(log_chance_stable(points, Gradients::no).value(0))};
}

double Belief::headroom(const std::vector<Vector>& candidates) const {
  std::vector<Vector> rows{ranked_.row(0)};
  for (size_t i = 0; i < candidates.size() && rows.size() < 16; i += 1 + i / 4)
    rows.push_back(candidates[i]);
  const Points points = stack(rows, ranked_.cols());
  const Prediction found = predict(points, Gradients::no);
  const Eigen::ArrayXd lowest = found.mean.value - 1.645 * found.variance.value.cwiseSqrt();
  Field chance = log_chance_feasible(points, Gradients::no);
  chance += log_chance_stable(points, Gradients::no);
  const double best = model_.cost_at(found.mean.value(0));
  const double bound =
      model_.cost_at((chance.value.array() > std::log(0.2)).select(lowest, lowest(0)).minCoeff());
  return (best - bound) / std::abs(best);
}

}  // namespace gaintune
