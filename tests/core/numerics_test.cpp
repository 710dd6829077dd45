#include <array>

#include "core/numerics/cholesky.hpp"
#include "core/numerics/minimise.hpp"
#include "core/numerics/normal.hpp"
#include "core/numerics/sobol.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {

TEST_CASE("log expected improvement agrees with 80-digit arithmetic, far into the tail") {
  const std::array<std::pair<double, double>, 7> table{{{2, 0.697383545788228},
                                                        {0, -0.918938533204673},
                                                        {-1, -2.48512102571264},
                                                        {-5, -16.744301162661},
                                                        {-10, -55.5531220361224},
                                                        {-40, -808.29856835662},
                                                        {-1000, -500014.734452091}}};
  const Prediction standard{{Vector::Zero(1), {}}, {Vector::Ones(1), {}}};
  for (const auto& row : table) {
    CHECK(log_expected_improvement(standard, row.first).value(0) == near(row.second, 1e-13));
  }
}

TEST_CASE("the normal tail has no step where its two formulas meet") {
  const NormalTail above = normal_tail(-5 + 1e-13);
  const NormalTail below = normal_tail(-5);
  CHECK(above.log_cdf == near(below.log_cdf, 1e-12));
  CHECK(above.excess == near(below.excess, 1e-11));
  CHECK(std::exp(below.log_cdf) == near(2.866515718791939e-7, 1e-13));
}

TEST_CASE("the quadrature gives a normal variable's moments") {
  const Quadrature rule = normal_quadrature(21);
  CHECK(rule.weights.dot(rule.nodes.cwiseAbs2()) == near(1, 1e-5));
  CHECK(rule.weights.dot(rule.nodes.cwiseAbs2().cwiseAbs2()) == near(3, 1e-4));
}

TEST_CASE("minimise finds Rosenbrock's minimum, and the bounded one, from each start") {
  const auto rosenbrock = [](const Points& p) {
    const Eigen::ArrayXd x = p.col(0);
    const Eigen::ArrayXd valley = p.col(1).array() - x * x;
    Field field{100 * valley * valley + (1 - x) * (1 - x), Matrix(p.rows(), 2)};
    field.gradient << -400 * x * valley - 2 * (1 - x), 200 * valley;
    return field;
  };
  Points starts(2, 2);
  starts << -1.2, 1, -1.2, 1;
  Points upper = Points::Constant(2, 2, 2);
  upper(1, 0) = 0.5;
  const Minima minima =
      minimise(rosenbrock, starts, Points::Constant(2, 2, -2), upper, {200, 1e-14, 0.1});
  CHECK(minima.points(0, 0) == near(1, 1e-5));
  CHECK(minima.points(1, 0) == 0.5);
  CHECK(minima.points(1, 1) == near(0.25, 1e-5));
}

TEST_CASE("a Sobol design fills every stratum, and can be taken up at any point") {
  const Box box{Vector::Zero(3), Vector::Ones(3)};
  const Points points = sobol_points(box, 7, 0, 32);
  for (Index j = 0; j < 3; ++j) {
    Vector hits = Vector::Zero(32);
    for (Index i = 0; i < 32; ++i) ++hits(static_cast<Index>(points(i, j) * 32));
    CHECK(hits.maxCoeff() == 1);
  }
  for (const Index first : {0, 1, 2, 30})
    CHECK(sobol_points(box, 7, first, 1) == points.row(first));
}

TEST_CASE("a singular covariance gets jitter, and an indefinite one an error") {
  CHECK(inverse_cholesky(Matrix::Ones(4, 4)).allFinite());
  check_complains("not positive definite", [] { inverse_cholesky(-Matrix::Identity(2, 2)); });
}

}  // namespace gaintune::testing
