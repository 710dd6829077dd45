#include <map>

#include "plugins/acquisitions/paths.hpp"
#include "support/models.hpp"

namespace gaintune::testing {
namespace {

GaussianProcess few_readings(Index count, Index dimensions, double noise, uint64_t seed) {
  Random random(seed);
  Vector scales = Vector::Constant(dimensions + 2, 0.15 * static_cast<double>(dimensions));
  scales.tail(2) << 1, noise;
  const Points points = random_points(count, dimensions, seed);
  const Vector wave = (9 * points.rowwise().mean()).array().sin();
  return {Kernel(bundled(GT_KERNEL, "se", dimensions)),
          scales.array().log(),
          {points, wave + noise * normal_vector(count, random)}};
}

Points grid_of(Index side, Index dimensions) {
  const Vector line = Vector::LinSpaced(side, 0, 1);
  if (dimensions == 1) return line;
  Points grid(side * side, 2);
  grid << line.replicate(side, 1), line.transpose().replicate(side, 1).reshaped();
  return grid;
}

/// Each value's place among `bins` equally full bins.
std::vector<Index> binned(const Vector& values, Index bins) {
  std::vector<double> edges(values.begin(), values.begin() + 2000);
  std::ranges::sort(edges);
  for (Index i = 1; i < bins; ++i) edges[i - 1] = edges[i * 2000 / bins];
  edges.resize(bins - 1);
  std::vector<Index> places;
  for (const double x : values)
    places.push_back(std::ranges::lower_bound(edges, x) - edges.begin());
  return places;
}

/// Between two labellings of the same draws, with Miller and Madow's correction.
double mutual_information(const std::vector<Index>& a, const std::vector<Index>& b) {
  Matrix counts = Matrix::Zero(std::ranges::max(a) + 1, std::ranges::max(b) + 1);
  for (size_t i = 0; i < a.size(); ++i) ++counts(a[i], b[i]);
  const auto entropy = [total = counts.sum()](const Matrix& cells) {
    double sum = 0;
    for (const double n : cells.reshaped()) sum += n > 0 ? 0.5 - n * std::log(n / total) : 0;
    return (sum - 0.5) / total;
  };
  return entropy(counts.rowwise().sum()) + entropy(counts.colwise().sum()) - entropy(counts);
}

/// Whole costs drawn on a grid, with each one's minimum found by looking.
struct BruteForce {
  BruteForce(const Posterior& posterior, const Points& grid)
      : noise(std::sqrt(posterior.noise_variance())), minima(30000) {
    const Joint joint = posterior.joint(grid);
    costs = joint_draws(joint.mean, joint.covariance, minima.size(), random);
    for (Index i = 0; i < minima.size(); ++i) {
      minima(i) = costs.col(i).minCoeff(&places.emplace_back());
    }
  }

  /// That of a noisy reading at each point of the grid, about some labels of the draws.
  Vector information(const std::vector<Index>& labels) {
    const Vector errors = noise * normal_vector(minima.size(), random);
    Vector found(costs.rows());
    for (Index j = 0; j < found.size(); ++j) {
      found(j) = mutual_information(binned(costs.row(j).transpose() + errors, 12), labels);
    }
    return found;
  }

  Random random{7};
  double noise;
  Matrix costs;
  Vector minima;
  std::vector<Index> places;
};

}  // namespace

TEST_CASE("MES, JES and PES rank candidates as a brute-force count of the information does") {
  for (const Index dimensions : {1, 2}) {
    CAPTURE(dimensions);
    const Index side = dimensions == 1 ? 41 : 9;
    FixedModel fixed(few_readings(6 * dimensions, dimensions, 0.3, 3));
    fixed.step = 1 / static_cast<double>(side - 1);
    const Points grid = grid_of(side, dimensions);
    BruteForce brute(fixed.posterior, grid);
    std::vector<Index> both = binned(brute.minima, 8);
    for (size_t i = 0; i < both.size(); ++i) both[i] += 8 * brute.places[i];

    const std::map<std::string, std::vector<Index>> unknowns{
        {"mes", binned(brute.minima, 16)}, {"jes", both}, {"pes", brute.places}};
    for (const auto& unknown : unknowns) {
      CAPTURE(unknown.first);
      const Vector scores = scores_of(unknown.first, R"({"samples": 300})", fixed.model, grid);
      check_ranks_alike(scores.array().exp(), brute.information(unknown.second),
                        unknown.first == "mes" ? 0.9 : 0.95);
    }
  }
}

TEST_CASE("drawn minima have the distribution of those on a fine grid") {
  const FixedModel fixed(few_readings(6, 1, 0.1, 5));
  const BruteForce brute(fixed.posterior, grid_of(81, 1));
  const Optima optima = Paths(fixed.posterior, 1000, 1).optima();
  const auto spread = [](const Vector& x) {
    return std::sqrt(x.cwiseAbs2().mean() - x.mean() * x.mean());
  };
  CHECK(std::abs(optima.values.mean() - brute.minima.mean()) < 0.1 * spread(brute.minima));
  CHECK(spread(optima.values) == near(spread(brute.minima), 0.1));
  for (const Index split : {20, 40, 60}) {
    const auto counted = std::ranges::count_if(brute.places, [&](Index i) { return i < split; });
    const auto drawn = (optima.points.array() < (static_cast<double>(split) - 0.5) / 80).count();
    CHECK(std::abs(counted / 30 - drawn) < 50);
  }
}

TEST_CASE("drawn optima lie on the steps, in the box, and where trials succeed") {
  FixedModel fixed(few_readings(12, 2, 0.1, 3));
  fixed.upper(1) = 0.5;
  fixed.step = 0.125;
  CHECK(Paths(fixed.posterior, 50, 1).optima().points.col(0).minCoeff() < 0.7);
  fixed.edge = 0.7;
  const Points points = Paths(fixed.posterior, 50, 1).optima().points;
  CHECK(points.col(0).minCoeff() >= 0.7);
  CHECK(points.col(1).maxCoeff() <= 0.5);
  CHECK(points == fixed.posterior.snapped(points));
}

TEST_CASE("the confidence bound ranks by the mean less so many deviations") {
  const FixedModel fixed(few_readings(6, 1, 0.1, 5));
  const Points grid = grid_of(30, 1);
  const Prediction found = fixed.process.predict(grid, Gradients::no);
  const Vector bound = found.mean.value - 3 * found.variance.value.cwiseSqrt();
  const Vector scores = scores_of("ucb", R"({"deviations": 3})", fixed.model, grid);
  for (Index i = 0; i < grid.rows(); ++i) {
    CHECK((scores.array() > scores(i)).count() == (bound.array() < bound(i)).count());
  }
}

}  // namespace gaintune::testing
