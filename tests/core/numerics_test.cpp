#include <sched.h>

#include <array>

#include "core/numerics/cholesky.hpp"
#include "core/numerics/lanes.hpp"
#include "core/numerics/minimise.hpp"
#include "core/numerics/normal.hpp"
#include "core/numerics/product.hpp"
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
  const LocalMinima minima =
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

TEST_CASE("the lanes' exponential and logarithm agree with the library's") {
  double worst = 0;
  for (int i = 0; i < 5000; ++i) {
    const double x = i / 50.0;
    worst = std::max({worst, std::abs(lane_decay(Lanes{} + x)[1] / std::exp(-x) - 1),
                      std::abs(lane_log(Lanes{} + std::exp(x))[1] - x) / (1 + x)});
  }
  CHECK(worst < 1e-15);
  CHECK(lane_decay(Lanes{} + 1e300)[0] == near(std::exp(-100), 1e-14));
}

TEST_CASE("products agree with the plain sum, for each shape and at each edge of a tile") {
  for (const Index n : {1, 7, 16, 35, 83}) {
    CAPTURE(n);
    const Matrix full = random_points(n, n, 1);
    Matrix lower = full;
    for (Index j = 0; j < n; ++j) lower.col(j).head(j).setZero();
    const Matrix upper = lower.transpose();
    const std::pair<Operand, const Matrix*> forms[] = {{full, &full},
                                                       {{lower, Shape::lower}, &lower},
                                                       {{lower.transpose(), Shape::upper}, &upper}};
    for (const auto& [left, a] : forms) {
      for (const auto& [right, b] : forms) {
        CHECK((product(left, right) - a->lazyProduct(*b)).norm() < 1e-11);
      }
    }
    CHECK(product(full.leftCols(0), full.topRows(0)) == Matrix::Zero(n, n));

    const Matrix covariance = upper.lazyProduct(lower) + Matrix::Identity(n, n);
    const Matrix factor = cholesky(covariance);
    CHECK((factor.lazyProduct(factor.transpose()) - covariance).norm() < 1e-10);
    CHECK(inverse_cholesky(covariance).lazyProduct(factor).isIdentity(1e-12));
  }
}

TEST_CASE("a product is the same to the bit on one core as on all") {
  const Matrix left = random_points(700, 700, 1).triangularView<Eigen::Lower>();
  const Matrix right = random_points(700, 90, 2);
  const Matrix shared = product({left, Shape::lower}, right);
  cpu_set_t all;
  cpu_set_t one{};
  REQUIRE(sched_getaffinity(0, sizeof all, &all) == 0);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  const Matrix alone = product({left, Shape::lower}, right);
  sched_setaffinity(0, sizeof all, &all);
  CHECK((shared.array() == alone.array()).all());
  CHECK(shared(699, 89) == near(left.row(699).dot(right.col(89)), 1e-12));
}

TEST_CASE("GIBBON's term agrees with 80-digit arithmetic, and its slope with differences") {
  const std::pair<double, double> table[] = {{6, 1.822764891816e-8}, {1, 0.2312667713521},
                                             {0, 0.5061527669386},   {-1, 0.8069798964455},
                                             {-5, 1.71024462007},    {-40, 3.690748239252}};
  for (const auto& row : table) {
    const double z = row.first;
    CHECK(-std::log1p(-narrowing(z).share) / 2 == near(row.second, 1e-11));
    CHECK((narrowing(z + 1e-4).share - narrowing(z - 1e-4).share) / 2e-4 ==
          near(narrowing(z).slope, 1e-5));
  }
}

TEST_CASE("a singular covariance gets jitter, and an indefinite one an error") {
  CHECK(inverse_cholesky(Matrix::Ones(4, 4)).allFinite());
  check_complains("not positive definite", [] { inverse_cholesky(-Matrix::Identity(2, 2)); });
}

}  // namespace gaintune::testing
