#include <numbers>

#include "core/numerics/cholesky.hpp"
#include "core/view/envelope.hpp"
#include "core/view/survey.hpp"
#include "support/campaigns.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

History readings(const Points& points,
                 const std::function<std::optional<double>(const Vector&)>& rig) {
  History history;
  for (const auto& row : points.rowwise()) append(history, at({row.begin(), row.end()}), rig(row));
  return history;
}

double chance_within(const std::vector<PossibleMinimum>& minima, double from, double to) {
  double total = 0;
  for (const PossibleMinimum& minimum : minima) {
    if (minimum.parameters[0].value >= from && minimum.parameters[0].value <= to)
      total += minimum.chance;
  }
  return total;
}

TEST_CASE("a thinned signal keeps each peak near its time, however the samples arrive") {
  Random random(1);
  for (const int64_t samples : {1, 2, 3, 99, 100, 101, 4097, 50'001}) {
    for (const bool known : {false, true}) {
      Envelope envelope(100, known ? samples : 0);
      const int64_t top = samples / 3;
      const int64_t bottom = samples - 1;
      for (int64_t k = 0; k < samples;) {
        Chunk chunk(2);
        for (auto left = 1 + random.bits() % 700; left > 0 && k < samples; --left, ++k) {
          chunk[0].push_back(static_cast<double>(k));
          chunk[1].push_back(k == top ? 9 : k == bottom ? -7 : k % 5 == 4 ? NAN : random.uniform());
        }
        envelope.add(chunk);
      }
      const Chunk points = envelope.points();
      CAPTURE(samples);
      CHECK(points[0].size() <= 100);
      CHECK(envelope.lapses(0).empty());
      CHECK(envelope.lapses(1).empty() == (samples < 5));
      CHECK(std::ssize(points[0]) >= std::min<int64_t>(samples, 50));
      CHECK(std::ranges::is_sorted(points[0]));
      CHECK(points[0].back() == static_cast<double>(bottom));
      const auto peak = std::ranges::find(points[1], 9) - points[1].begin();
      REQUIRE(peak < std::ssize(points[1]));
      CHECK(std::abs(points[0][peak] - static_cast<double>(top)) <=
            1 + static_cast<double>(samples) / 25);
      CHECK((top == bottom || std::ranges::count(points[1], -7) > 0));
    }
  }
}

TEST_CASE("p_min agrees with a count of draws on a fine grid") {
  const Campaign campaign =
      campaign_with(unit_parameters(1) + R"(, "search": {"acquisition": "ei"})");
  const History history = readings(Vector::LinSpaced(9, 0, 1), [](const Vector& x) {
    return 3 + std::cos(4 * std::numbers::pi * x(0)) + 0.1 * x(0);
  });
  const Catalogue catalogue;
  const Predictor predictor(campaign, catalogue, history, {});
  const auto minima = Survey(campaign, catalogue, predictor).minima();

  const Points grid = Vector::LinSpaced(200, 0, 1);
  const GaussianProcess& process = predictor.belief()->model().process;
  const Matrix root = cholesky(process.covariance(grid, grid));
  const Vector mean = process.mean(grid);
  Random random(2);
  Vector quarters = Vector::Zero(4);
  for (int draw = 0; draw < 4000; ++draw) {
    Index lowest = 0;
    (mean + lower_times(root, normal_vector(200, random)).col(0)).minCoeff(&lowest);
    quarters(lowest / 50) += 1.0 / 4000;
  }
  CHECK(quarters.maxCoeff() < 0.7);
  for (Index i = 0; i < 4; ++i) {
    const double from = static_cast<double>(i) / 4;
    CHECK(std::abs(chance_within(minima, from, from + 0.25) - quarters(i)) < 0.08);
  }
}

TEST_CASE("p_min sharpens on the lowest stable place, and sections show where trials fail") {
  const Campaign campaign = campaign_with(unit_parameters(2));
  const Catalogue catalogue;
  const auto rig = [](const Vector& x) -> std::optional<double> {
    if (x(0) > 0.7) return std::nullopt;
    return 2 - x(0) + 3 * std::pow(x(1) - 0.4, 2);
  };
  const auto near_edge = [&](Index trials) {
    const History history = readings(random_points(trials, 2, 3), rig);
    const Predictor predictor(campaign, catalogue, history, {});
    const Survey survey(campaign, catalogue, predictor);
    const Section map = survey.section({1, 0}, 11);
    const auto forecast = predict(campaign, catalogue, history, {at({0.2, 0.9}).parameters});
    CHECK(map.costs[2 * 11 + 9].mean == near(forecast->at(0).cost.mean, 1e-6));
    if (trials > 50) CHECK(map.unstable[9 * 11 + 5] > 0.9);
    return chance_within(survey.minima(), 0.6, 0.75);
  };
  CHECK(near_edge(4) < 0.5);
  CHECK(near_edge(120) > 0.9);
}

TEST_CASE("importance agrees with the total effects of Ishigami's function") {
  const Campaign campaign =
      campaign_with(unit_parameters(4) + R"(, "search": {"acquisition": "ei", "cost_scale": 4})");
  const History history = readings(random_points(400, 4, 5), [](const Vector& unit) {
    const Vector x = std::numbers::pi * (2 * unit.array() - 1);
    return std::sin(x(0)) * (1 + 0.1 * std::pow(x(2), 4)) + 7 * std::pow(std::sin(x(1)), 2);
  });
  const auto shares = importance(campaign, Predictor(campaign, Catalogue(), history, {}));
  // Its total indices are 0.558, 0.442 and 0.244. The fourth parameter has no part in it.
  const std::vector<double> totals{0.558, 0.442, 0.244, 0};
  for (size_t i = 0; i < totals.size(); ++i) CHECK(std::abs(shares[i] - totals[i] / 1.244) < 0.08);
}

}  // namespace
}  // namespace gaintune::testing
