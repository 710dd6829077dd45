#include <numbers>

#include "core/model/fit.hpp"
#include "core/model/stability.hpp"
#include "core/model/warp.hpp"
#include "core/numerics/cholesky.hpp"
#include "core/numerics/normal.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

Observations wavy_data(Index count, Index dimensions, double noise) {
  Random random(5);
  const Points points = random_points(count, dimensions, 4);
  return {points,
          (6 * points.col(0)).array().sin().matrix() + noise * normal_vector(count, random)};
}

}  // namespace

TEST_CASE("the kernels have their textbook values") {
  // One lengthscale apart in all, with an amplitude of 2.
  const Vector theta{{std::log(0.5), std::log(0.25), std::log(2.0)}};
  const Points a{{0.1, 0.1}};
  const Points b{{0.4, 0.3}};
  CHECK(Kernel(bundled(GT_KERNEL, "se", 2)).covariance(theta, a, b)(0) ==
        near(4 * 0.6065306597126334, 1e-13));
  CHECK(Kernel(bundled(GT_KERNEL, "matern52", 2)).covariance(theta, a, b)(0) ==
        near(4 * 0.5239941088318203, 1e-13));
}

TEST_CASE("two observations give the posterior and likelihood worked out by hand") {
  const GaussianProcess process(Kernel(bundled(GT_KERNEL, "se", 1)), Vector{{0, 0, std::log(0.5)}},
                                {Points{{0}, {1}}, Vector{{1, 3}}});
  // The mean is 2, and K's eigenvectors are (1, 1) and (1, -1).
  const double k = std::exp(-0.5);
  const double sum = 1.25 + k;
  const double difference = 1.25 - k;
  const Prediction found = process.predict(Points{{0}}, Gradients::no);
  CHECK(found.mean.value(0) == near(2 - (1 - k) / difference, 1e-12));
  CHECK(found.variance.value(0) ==
        near(1 - (1 + k) * (1 + k) / (2 * sum) - (1 - k) * (1 - k) / (2 * difference), 1e-12));
  CHECK(process.log_likelihood() ==
        near(-1 / difference - std::log(sum * difference) / 2 - std::log(2 * std::numbers::pi),
             1e-12));
}

TEST_CASE("the model's gradients agree with finite differences") {
  const Observations data = wavy_data(75, 3, 0.1);
  const Points points = random_points(70, 3, 9);
  for (const std::string name : {"se", "matern32", "matern52", "rq", "additive"}) {
    CAPTURE(name);
    const Kernel kernel(bundled(GT_KERNEL, name, 3));
    Points rows = -1.5 * random_points(4, std::ssize(kernel.priors()) + 1, 1);
    if (name == "additive") rows.middleCols(6, 3).rowwise() = Eigen::RowVector3d(0, 1, 0);
    check_gradient([&](const Points& at) { return hyperparameter_loss(kernel, data, at); }, rows);

    const GaussianProcess process(kernel, rows.row(0), data);
    const auto predicted = [&](const Points& at) { return process.predict(at, Gradients::yes); };
    check_gradient([&](const Points& at) { return predicted(at).mean; }, points);
    check_gradient([&](const Points& at) { return predicted(at).variance; }, points);
    check_gradient([&](const Points& at) { return log_chance_above(predicted(at), 0.3); }, points);

    const Points anchors = random_points(4, 3, 2);
    const Matrix weights = random_points(4, 70, 3);
    check_gradient(
        [&](const Points& at) {
          return Field{process.covariance(anchors, at).cwiseProduct(weights).colwise().sum(),
                       process.covariance_gradient(anchors, at, weights)};
        },
        points);
  }
}

TEST_CASE("the fit finds the noise, and the parameter that does not matter") {
  const Hyperparameters fitted =
      fit_hyperparameters(Kernel(bundled(GT_KERNEL, "se", 2)), wavy_data(120, 2, 0.2), {});
  CHECK(std::exp(fitted(3)) == near(0.2, 0.15));
  CHECK(std::exp(fitted(1)) > 4 * std::exp(fitted(0)));
}

TEST_CASE("200 noise-free observations, half of them within 1e-12 of one point, are all kept") {
  Observations data = wavy_data(200, 2, 0);
  data.points.topRows(100) = (1e-12 * data.points.topRows(100)).array() + 0.5;
  data.values.head(100).setConstant(std::sin(3.0));
  const Kernel kernel(bundled(GT_KERNEL, "se", 2));
  Hyperparameters fitted = fit_hyperparameters(kernel, data, {});
  fitted(3) = std::log(1e-20);
  const GaussianProcess process(kernel, fitted, data);
  CHECK(
      (process.predict(data.points, Gradients::no).mean.value - data.values).cwiseAbs().maxCoeff() <
      1e-3);
}

TEST_CASE("a fit is not held by a last fit that took everything for noise") {
  const Kernel kernel(bundled(GT_KERNEL, "se", 2));
  for (const Index count : {40, 200}) {
    const Vector fitted =
        fit_hyperparameters(kernel, wavy_data(count, 2, 0.1), Vector{{3, 3, -2, -0.3}});
    CHECK(std::exp(fitted(3)) == near(0.1, 0.3));
  }
}

TEST_CASE("a condensed model predicts as the exact one does") {
  const Kernel kernel(bundled(GT_KERNEL, "matern52", 2));
  const Vector theta{{std::log(0.5), std::log(2.0), 0}};
  Observations data = wavy_data(600, 2, 0.1);
  data.values.array() += 3;
  data.extra_noise = 0.02 * random_points(600, 1, 3);
  data.points.bottomRows(20).rowwise() = data.points.row(0).eval();
  data.values.tail(20).setConstant(data.values(0));
  const Points probes = random_points(50, 2, 8);
  const auto moments = [&](const Condensed& model) {
    const Matrix cross = kernel.covariance(theta, model.basis, probes);
    Matrix both(probes.rows(), 2);
    both << cross.transpose().lazyProduct(model.weights).array() + model.level,
        (1 - lower_times(model.whitener, cross).colwise().squaredNorm().array()).sqrt().transpose();
    return both;
  };
  const Matrix exact = moments(condense_exactly(kernel, theta, data, 0.01));
  const auto error = [&](Index size) {
    const Matrix gap = moments(condense_onto(size, kernel, theta, data, 0.01)) - exact;
    return (gap.array().colwise() / exact.col(1).array()).abs().maxCoeff();  // in deviations
  };
  CHECK(error(600) < 1e-3);
  CHECK(error(150) < 0.1);
}

TEST_CASE("past its exact size a model still learns from every observation") {
  const Kernel kernel(bundled(GT_KERNEL, "se", 1));
  const Points probes = random_points(30, 1, 8);
  const auto deviations = [&](Index count) -> Vector {
    const GaussianProcess process(kernel, Vector{{-1, 0, -1}}, wavy_data(count, 1, std::exp(-1)));
    const Prediction found = process.predict(probes, Gradients::no);
    const Vector errors = found.mean.value.array() - (6 * probes.array()).sin();
    CHECK((errors.array().square() < 16 * found.variance.value.array()).all());
    CHECK((process.mean(probes) - found.mean.value).norm() < 1e-6);
    return found.variance.value.cwiseSqrt();
  };
  CHECK(deviations(4000).mean() == near(deviations(1000).mean() / 2, 0.1));
}

TEST_CASE("a model whose factor has grown predicts as one made anew") {
  const Kernel kernel(bundled(GT_KERNEL, "matern52", 2));
  const Vector theta{{-1, -0.5, 0, -2}};
  const Points probes = random_points(30, 2, 8);
  for (const auto& sizes : {std::pair<Index, double>{60, 1e-5}, {1600, 0.05}}) {
    const Index count = sizes.first;
    const Observations all = wavy_data(count + 9, 2, 0.1);
    const GaussianProcess first(kernel, theta, {all.points.topRows(count), all.values.head(count)});
    const Prediction grown =
        first.extended(all.points.bottomRows(9), all.values.tail(9)).predict(probes, Gradients::no);
    const Prediction anew = GaussianProcess(kernel, theta, all).predict(probes, Gradients::no);
    const Eigen::ArrayXd deviations = anew.variance.value.cwiseSqrt();
    CHECK(((grown.mean.value - anew.mean.value).array() / deviations).abs().maxCoeff() <
          sizes.second);
    CHECK((grown.variance.value.array().sqrt() / deviations - 1).abs().maxCoeff() < sizes.second);
  }
}

TEST_CASE("the classifier learns a border, and its gradient is right") {
  Points stable = random_points(25, 2, 1);
  Points unstable = random_points(15, 2, 2);
  stable.col(0) *= 0.6;
  unstable.col(0) = 0.6 + 0.4 * unstable.col(0).array();
  const Stability stability(stable, unstable, Vector{{1, 0.5}});
  const Vector chance =
      stability.log_chance(Points{{0.3, 0.5}, {0.9, 0.5}}, Gradients::no).value.array().exp();
  CHECK(chance(0) > 0.95);
  CHECK(chance(1) < 0.05);
  check_gradient([&](const Points& at) { return stability.log_chance(at, Gradients::yes); },
                 random_points(8, 2, 3));
}

TEST_CASE("the warp keeps order and can be undone, for any costs") {
  for (const Vector& costs : {Vector{{0.1, 3, 2e7}}, Vector{{-5, 0, 40}}, Vector{{0, 0, 1}},
                              Vector{{0, 0, 0}}, Vector{{7}}}) {
    const Warp warp(costs);
    const Vector warped = warp(costs);
    CHECK(std::is_sorted(warped.begin(), warped.end()));
    for (Index i = 0; i < costs.size(); ++i)
      CHECK(warp.cost_at(warped(i)) == doctest::Approx(costs(i)));
    const double far_below = costs(0) - 100 * (1 + std::abs(costs(0)));
    CHECK(warp.cost_at(warp.level(far_below)) == doctest::Approx(far_below));
  }
}

}  // namespace gaintune::testing
