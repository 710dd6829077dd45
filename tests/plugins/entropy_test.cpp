#include "plugins/acquisitions/entropy.hpp"

#include "core/search/acquisition.hpp"
#include "support/campaigns.hpp"
#include "support/checks.hpp"
#include "support/models.hpp"

namespace gaintune::testing {
namespace {

Vector counted_minima(const Matrix& draws) {
  Vector share = Vector::Zero(draws.rows());
  for (Index j = 0; j < draws.cols(); ++j) {
    const double* column = draws.col(j).data();
    ++share(std::min_element(column, column + draws.rows()) - column);
  }
  return share / draws.cols();
}

double negative_entropy(const Vector& chance, const Vector& log_density) {
  return (chance.array() * (chance.array().max(1e-12).log() + log_density.array())).sum();
}

/// Joint draws, each conditioned on each outcome of a noisy trial, and their minima counted.
double counted_gain(const Posterior& posterior, const Representers& representers,
                    const Points& candidate) {
  const Index n = representers.points.rows();
  Points points(n + 1, candidate.cols());
  points << representers.points, candidate;
  const Vector mean = posterior.predict(points, Gradients::no).mean.value;
  Matrix covariance = posterior.covariance(points, points) + 1e-8 * Matrix::Identity(n + 1, n + 1);
  covariance(n, n) += posterior.noise_variance();
  Random random(4);
  const Matrix draws = joint_draws(mean, covariance, 20000, random);
  const Vector slope = covariance.col(n).head(n) / covariance(n, n);
  const Matrix rest = draws.topRows(n) - slope.lazyProduct(draws.row(n));

  const Quadrature outcomes = normal_quadrature(13);
  Vector before = Vector::Zero(n);
  double after = 0;
  for (Index i = 0; i < outcomes.nodes.size(); ++i) {
    const Vector shift = slope * (mean(n) + outcomes.nodes(i) * std::sqrt(covariance(n, n)));
    const Vector chance = counted_minima(rest.colwise() + shift);
    before += outcomes.weights(i) * chance;
    after += outcomes.weights(i) * negative_entropy(chance, representers.log_density);
  }
  return after - negative_entropy(before, representers.log_density);
}

Matrix unit_se(const Points& points, double lengthscale) {
  const Vector theta{{std::log(lengthscale), 0}};
  return Kernel(bundled(GT_KERNEL, "se", 1)).covariance(theta, points, points);
}

/// A belief about a noisy wave in two dimensions, with or without unstable trials.
struct Scene {
  explicit Scene(bool with_failures)
      : history(history_of(with_failures)),
        belief(campaign, Kernel(bundled(GT_KERNEL, "se", 2)), Evidence(space, history)) {}

  static History history_of(bool with_failures) {
    History history;
    Random random(11);
    for (int i = 0; i < 14; ++i) {
      const double x = random.uniform();
      const double y = random.uniform();
      const double cost = 5 + std::sin(7 * x) + std::cos(5 * y) + 0.4 * random.normal();
      append(history, at({x, y}), with_failures && x < 0.25 ? std::nullopt : std::optional(cost));
    }
    return history;
  }

  Campaign campaign = campaign_with(unit_parameters(2) + R"(, "search": {"acquisition": "es"})");
  Space space{campaign.parameters};
  Box box = space.whole();
  History history;
  Belief belief;
  ModelView model{belief, space, box};
  Posterior posterior{&model.get()};
};

}  // namespace

TEST_CASE("p_min has the reference values") {
  const MinimumBelief two = minimum_belief(Vector{{0, 1}}, Matrix::Identity(2, 2), 1e-9);
  CHECK(std::exp(two.log_probability(0)) == near(0.7602499389, 1e-9));

  const MinimumBelief four = minimum_belief(Vector{{0.2, 0, 0.1, 0.5}},
                                            unit_se(Points{{0}, {0.3}, {0.6}, {1}}, 0.4), 1e-9);
  const Vector reference{{0.27834222, 0.26759109, 0.24831072, 0.20575597}};
  CHECK(four.total == near(0.97727978, 1e-8));
  CHECK((four.log_probability.array().exp() - reference.array()).abs().maxCoeff() < 1e-8);
}

TEST_CASE("p_min is close to Monte Carlo's, at the tolerance that the search uses") {
  const Scene scene(false);
  Random random(2);
  const Points points = draw_representers(scene.posterior, 50, 1).points;
  const Vector mean = scene.posterior.predict(points, Gradients::no).mean.value;
  const Matrix covariance =
      scene.posterior.covariance(points, points) + 1e-8 * Matrix::Identity(50, 50);
  const Vector propagated = minimum_belief(mean, covariance, 1e-2).log_probability.array().exp();
  const Vector counted = counted_minima(joint_draws(mean, covariance, 100000, random));
  CHECK((propagated - counted).cwiseAbs().sum() / 2 < 0.05);
}

TEST_CASE("the gradient of p_min in the mean agrees with finite differences") {
  const Matrix covariance = unit_se(Vector::LinSpaced(6, 0, 1), 0.3);
  for (Index k = 0; k < 6; ++k) {
    check_gradient(
        [&](const Points& mean) {
          const MinimumBelief belief = minimum_belief(mean.transpose(), covariance, 1e-11);
          return Field{Vector{{belief.log_probability(k) + std::log(belief.total)}},
                       belief.gradient.row(k)};
        },
        random_points(1, 6, 8));
  }
}

TEST_CASE("slice sampling draws from its density") {
  // x^3 on the unit interval has mean 4/5; the second coordinate is a narrow bell.
  const LogDensity density = [](const Points& p) -> Vector {
    return 3 * p.col(0).array().log() - ((p.col(1).array() - 0.3) / 0.02).square() / 2;
  };
  for (const double window : {1.0, 0.4}) {
    const Points drawn = slice_sample(density, {Vector::Zero(2), Vector::Ones(2)},
                                      Points::Constant(4000, 2, 0.5), 150, 6, window)
                             .points;
    CHECK(drawn.col(0).mean() == near(0.8, 0.015));
    CHECK(std::sqrt((drawn.col(1).array() - 0.3).square().mean()) == near(0.02, 0.05));
  }
}

// The expansion is in the size of the innovation. It is close where a trial moves the belief a
// little. Where one moves it much, it falls short in size, and must still rank the candidates.
TEST_CASE("Entropy Search's values follow a brute-force estimate") {
  const Scene scene(false);
  const Representers representers = draw_representers(scene.posterior, 20, 3);
  Points candidates = random_points(24, 2, 12);
  candidates.topRows(8) = representers.points.bottomRows(8);
  for (const bool noisy : {true, false}) {
    gt_model model = scene.model.get();
    if (noisy) model.noise_variance = 10;
    const Posterior posterior(&model);
    const Vector fast = EntropyGain(posterior, representers, 21)(candidates, Gradients::no).value;
    Vector counted(candidates.rows());
    for (Index j = 0; j < counted.size(); ++j)
      counted(j) = counted_gain(posterior, representers, candidates.row(j));

    CAPTURE(noisy);
    check_ranks_alike(fast, counted, 0.95);
    if (noisy) CHECK((fast - counted).cwiseAbs().maxCoeff() < 0.1 * counted.maxCoeff());
  }
}

TEST_CASE("each acquisition's gradient agrees with finite differences") {
  for (const bool with_failures : {false, true}) {
    const Scene scene(with_failures);
    for (const char* name : {"es", "ei", "pi", "ucb", "thompson", "mes", "jes", "pes"}) {
      CAPTURE(name);
      const Acquisition acquisition(bundled(GT_ACQUISITION, name, 2), scene.belief, scene.space,
                                    scene.box, 1);
      check_gradient([&](const Points& at) { return acquisition(at, Gradients::yes); },
                     random_points(10, 2, 5));
    }
  }
}

}  // namespace gaintune::testing
