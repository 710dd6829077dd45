#include "core/model/fit.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

/// Coordinates 0 and 7 act together, as do 2, 3 and 9; the others act alone.
Observations grouped_data(Index count, Index dimensions = 10) {
  Random random(1);
  const Points x = random_points(count, dimensions, 2);
  const auto at = [&](Index d) -> Eigen::ArrayXd { return x.col(d); };
  const Vector values = (3 * (at(0) - at(7))).cos() + (2 * (at(2) + at(3) + at(9))).sin() +
                        0.3 * (5 * x.middleCols(4, 3).array()).sin().rowwise().sum() +
                        at(1) * at(1);
  const Vector others = (x.rightCols(dimensions - 10).array() - 0.3).square().rowwise().sum();
  return {x, values + others + 0.03 * normal_vector(count, random)};
}

Vector fitted_scales(const std::string& name, const std::string& settings) {
  const Kernel kernel(bundled(GT_KERNEL, name, 2, settings));
  const Points points = random_points(30, 2, 1);
  return fit_hyperparameters(kernel, {points, (6 * points.col(0)).array().sin()}, {}).array().exp();
}

}  // namespace

TEST_CASE("the additive kernel finds the groups, from none and from wrong ones") {
  const Kernel kernel(bundled(GT_KERNEL, "additive", 10));
  const Vector groups{{0, 1, 2, 2, 4, 5, 6, 0, 8, 2}};
  Hyperparameters fitted = fit_hyperparameters(kernel, grouped_data(120), {});
  CHECK(fitted.segment(20, 10) == groups);
  fitted.segment(20, 10) << 0, 0, 2, 2, 4, 4, 6, 0, 8, 2;
  CHECK(fit_hyperparameters(kernel, grouped_data(120), fitted).segment(20, 10) == groups);

  const Kernel pairs(bundled(GT_KERNEL, "additive", 10, R"({"largest_group": 2})"));
  const Vector found = fit_hyperparameters(pairs, grouped_data(120), {}).segment(20, 10);
  for (const double group : found) CHECK((found.array() == group).count() <= 2);
}

TEST_CASE("the additive kernel finds the groups among 40 parameters") {
  const Kernel kernel(bundled(GT_KERNEL, "additive", 40));
  Vector groups = Vector::LinSpaced(40, 0, 39);
  groups.head(10) << 0, 1, 2, 2, 4, 5, 6, 0, 8, 2;
  CHECK(fit_hyperparameters(kernel, grouped_data(300, 40), {}).segment(80, 40) == groups);
}

TEST_CASE("a kernel's hyperparameters can be fixed, bounded and given priors") {
  const Vector fixed =
      fitted_scales("rq", R"({"lengthscale": [0.2, 0.7], "amplitude": 3, "alpha": 5})");
  CHECK(fixed.head(4).isApprox(Vector{{0.2, 0.7, 3, 5}}, 1e-14));
  CHECK(fitted_scales("additive", R"({"lengthscale": 0.2})").head(2).isConstant(0.2, 1e-14));

  CHECK(fitted_scales("se", "{}")(1) > 2);
  CHECK(fitted_scales("se", R"({"lengthscale": {"max": 1}})")(1) == near(1, 1e-14));
  const Vector held = fitted_scales("se", R"({"lengthscale": [{}, {"mean": 1, "std": 0.01}]})");
  CHECK(held(1) == near(1, 0.01));
  CHECK(held(1) > 1);
  CHECK(held(0) < 0.5);
}

TEST_CASE("a prior has the mean and the deviation that were asked for") {
  const Kernel kernel(bundled(GT_KERNEL, "se", 1, R"({"amplitude": {"mean": 2, "std": 0.63}})"));
  const gt_prior prior = kernel.priors()[1];
  const double variance = prior.deviation * prior.deviation;
  CHECK(std::exp(prior.mean + variance / 2) == near(2, 1e-12));
  CHECK(2 * std::sqrt(std::expm1(variance)) == near(0.63, 1e-12));
}

TEST_CASE("a wrong prior is refused with its place and its fault") {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"lengthscale": 0})", "test.lengthscale: must be above 0"},
      {R"({"lengthscale": [1, 2, 3]})", "give 2 entries"},
      {R"({"lengthscale": [1, "a"]})", "must be a number or an object"},
      {R"({"amplitude": 1e99})", "from 1e-30 to 1e30"},
      {R"({"amplitude": {"mean": 1}})", R"("std" is missing)"},
      {R"({"amplitude": {"mean": 1, "sd": 1}})", R"(did you mean "std")"},
      {R"({"amplitude": {"min": 2, "max": 1}})", R"("min" is above "max")"},
      {R"({"amplitude": {"mean": 3, "std": 1, "max": 2}})",
       "test.amplitude.mean: must be between"}};
  for (const auto& wrong : cases) {
    check_complains(wrong.second, [&] { bundled(GT_KERNEL, "se", 2, wrong.first); });
  }
}

}  // namespace gaintune::testing
