#include "core/twin/identify.hpp"

#include <algorithm>

#include "core/numerics/cholesky.hpp"

namespace gaintune {
namespace {

// Samples over all episodes, which bound the time that a fit takes.
constexpr Index most_fitted = 16'000;
constexpr Index most_screened = 4'000;

constexpr Index most_products = 28;
constexpr Index most_nonlinear = 4;

void find_scales(PlantModel& model, const std::vector<Record>& records) {
  const bool any_completed = std::ranges::any_of(records, &Record::completed);
  Matrix all(0, std::ssize(model.signals));
  for (const Record& record : records) {
    if (any_completed && !record.completed) continue;
    all.conservativeResize(all.rows() + record.signals.rows(), Eigen::NoChange);
    all.bottomRows(record.signals.rows()) = record.signals(Eigen::all, model.signals);
  }
  model.centre = all.colwise().mean();
  model.scale = (all.rowwise() - model.centre.transpose()).array().square().colwise().mean().sqrt();
  model.scale = (model.scale.array() > 1e-12 * model.centre.array().abs()).select(model.scale, 1);
}

/// Runs the episodes through the terms' filters side by side, and keeps up to `most` samples.
Regression regression_on(const std::vector<Term>& terms,
                         const std::vector<Eigen::MatrixXf>& episodes, Index sensors, Index most) {
  constexpr Index first = 3;  // before which the filters know too little
  Index total = 0;
  Index longest = 0;
  for (const auto& episode : episodes) {
    total += episode.cols();
    longest = std::max(longest, episode.cols());
  }
  const Index stride = 1 + total / most;
  Packs signals = Packs::Zero(lanes_abreast, episodes[0].rows());
  Terms values(terms, sensors, signals.cols() - sensors);
  FilterBank bank(terms);
  const Index features = bank.features().cols();
  std::vector<Matrix> tables;
  tables.reserve(episodes.size());
  for (const auto& episode : episodes)
    tables.emplace_back(features + sensors, (episode.cols() - first - 1) / stride + 1);

  for (Index k = 0; k < longest; ++k) {
    for (Index e = 0; e < std::ssize(episodes); ++e) {
      if (k >= episodes[e].cols()) continue;
      signals.row(e) = episodes[e].col(k);
      if (k < first || (k - first) % stride != 0) continue;
      auto sample = tables[e].col((k - first) / stride);
      sample.head(features) = bank.features().row(e).cast<double>();
      sample.tail(sensors) =
          (episodes[e].col(k) - episodes[e].col(k - 1)).head(sensors).cast<double>();
    }
    const Packs& now = values.next(signals);
    if (k == 0) bank.settle(now);
    bank.advance(now);
  }
  return {std::move(tables), sensors};
}

std::vector<Term> candidate_terms(const PlantModel& model, const Eigen::MatrixXf& episode,
                                  Index sensors) {
  std::vector<Term> terms;
  const auto ramps = [&](Index source, double zero, double size,
                         std::initializer_list<double> widths) {
    for (const double width : widths) {
      terms.push_back({Term::Kind::saturation, source, 0, static_cast<float>(zero),
                       static_cast<float>(width * size), true});
    }
  };
  const Index signals = episode.rows();
  for (Index i = 0; i < signals; ++i) {
    const double zero = -model.centre(i) / model.scale(i);
    ramps(i, std::abs(zero) < 3 ? zero : 0, 1, {0.04, 0.15, 0.5, 1.5});
  }
  for (Index i = 0; i < sensors; ++i) {
    const Index steps = episode.cols() - 2;
    const double rate =
        (episode.row(i).tail(steps) - episode.row(i).head(steps)).norm() / 2 / std::sqrt(steps);
    if (rate > 0) ramps(signals + i, 0, rate, {0.15, 0.6});
  }
  const bool few = signals * (signals + 1) / 2 <= most_products;
  for (Index i = 0; i < signals; ++i) {
    for (Index j = few ? 0 : i; j <= i; ++j)
      terms.push_back({Term::Kind::product, i, j, 0, 1, true});
  }
  return terms;
}

/// Takes out of `moments` what the features `first` to `first + count` explain.
void sweep(Matrix& moments, Index first, Index count, double ridge) {
  Matrix own = moments.block(first, first, count, count);
  own.diagonal().array() += ridge;
  const Matrix explained = lower_times(inverse_cholesky(own), moments.middleRows(first, count));
  moments -= explained.transpose() * explained;
}

/// Forward selection: the candidate that most raises the likelihood joins, while that gain is
/// beyond chance (Schwarz 1978) and worth having.
std::vector<Term> terms_that_matter(const Regression& regression,
                                    const std::vector<Term>& candidates, Index linear,
                                    Index sensors) {
  Matrix moments = regression.moments();
  const double ridge = 1e-10 * moments.diagonal().head(linear).mean();
  sweep(moments, 0, linear, ridge);
  moments = moments.bottomRightCorner(moments.rows() - linear, moments.rows() - linear).eval();
  const auto width = std::ssize(candidates[0].poles());
  const double count = regression.count();
  const double price = static_cast<double>(width) * std::log(count) + 0.003 * count;

  std::vector<Term> chosen;
  while (std::ssize(chosen) < most_nonlinear) {
    const Eigen::ArrayXd left = moments.diagonal().tail(sensors).cwiseMax(ridge);
    Vector gains(candidates.size());
    for (Index i = 0; i < gains.size(); ++i) {
      Matrix own = moments.block(i * width, i * width, width, width);
      own.diagonal().array() += 1e3 * ridge;
      const Matrix explained =
          inverse_cholesky(own) * moments.middleRows(i * width, width).rightCols(sensors);
      const Eigen::ArrayXd share = explained.colwise().squaredNorm().transpose().array() / left;
      gains(i) = (-count * (1 - share).max(1e-6).log() - price).max(0).sum();
    }
    Index best = 0;
    if (!(gains.maxCoeff(&best) > 0)) break;
    sweep(moments, best * width, width, ridge);
    chosen.push_back(candidates[best]);
    chosen.back().brief = false;
  }
  return chosen;
}

}  // namespace

Eigen::MatrixXf PlantModel::scaled(const Record& record) const {
  const Matrix columns = record.signals(Eigen::all, signals).transpose();
  return (scale.cwiseInverse().asDiagonal() * (columns.colwise() - centre)).cast<float>();
}

PlantModel identify(const Wiring& wiring, const std::vector<Record>& records) {
  PlantModel model{wiring.loop_signals(), {}, {}, {}, {}};
  find_scales(model, records);
  std::vector<Eigen::MatrixXf> episodes;
  episodes.reserve(records.size());
  for (const Record& record : records) episodes.push_back(model.scaled(record));
  const auto sensors = std::ssize(wiring.sensors);
  for (Index i = 0; i < std::ssize(model.signals); ++i)
    model.terms.push_back({Term::Kind::linear, i});

  const std::vector<Term> candidates = candidate_terms(model, episodes[0], sensors);
  std::vector<Term> all = model.terms;
  all.insert(all.end(), candidates.begin(), candidates.end());
  const std::vector<Index> linear = FilterBank(model.terms).owners();
  Regression screen = regression_on(all, episodes, sensors, most_screened);
  screen.reweigh(screen.solve(linear, 0));
  for (const Term& term : terms_that_matter(screen, candidates, std::ssize(linear), sensors))
    model.terms.push_back(term);

  const std::vector<Index> groups = FilterBank(model.terms).owners();
  Regression regression = regression_on(model.terms, episodes, sensors, most_fitted);
  for (int pass = 0; pass < 2; ++pass) regression.reweigh(regression.solve(groups, 0));
  model.sensors = regression.solve(groups, 4);
  return model;
}

}  // namespace gaintune
