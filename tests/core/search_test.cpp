#include "core/search/search.hpp"

#include <numbers>
#include <set>

#include "core/search/recommend.hpp"
#include "core/search/space.hpp"
#include "support/campaigns.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

using Rig = std::function<std::optional<double>(const Values&)>;

History simulate(const Campaign& campaign, int trials, const Rig& rig, bool physical = false,
                 const GainsFor& gains_for = no_gains) {
  const Search search(campaign, Catalogue(), physical);
  History history;
  for (int trial = 1; trial <= trials; ++trial) {
    const Proposal proposal = search.propose(history, trial, gains_for);
    REQUIRE(campaign.allows(proposal.parameters));
    REQUIRE(proposal.origin != Origin::fallback);
    append(history, proposal, rig(proposal.parameters));
  }
  return history;
}

Campaign square_campaign(const std::string& acquisition, int seed) {
  return campaign_with(unit_parameters(2) + R"(, "search": {"acquisition": ")" + acquisition +
                       R"("}, "seed": )" + std::to_string(seed));
}

double branin(const Values& values) {
  constexpr double pi = std::numbers::pi;
  const double x = 15 * values[0].value - 5;
  const double y = 15 * values[1].value;
  return std::pow(y - 5.1 * x * x / (4 * pi * pi) + 5 * x / pi - 6, 2) +
         10 * (1 - 1 / (8 * pi)) * std::cos(x) + 10;
}

}  // namespace

TEST_CASE("each model-based acquisition comes near Branin's minimum of 0.397887 in 35 trials") {
  for (const char* acquisition : {"es", "ei", "pi"}) {
    for (const int seed : {1, 2}) {
      CAPTURE(std::string(acquisition));
      const History history = simulate(square_campaign(acquisition, seed), 35, branin);
      CHECK(*lowest_reading(history)->outcome.cost < 0.45);
    }
  }
}

TEST_CASE("unstable trials grow rare, though the cost falls toward them") {
  const Rig rig = [](const Values& v) -> std::optional<double> {
    if (v[0].value > 0.6) return std::nullopt;
    return 1 + std::pow(v[0].value - 0.5, 2) + std::pow(v[1].value - 0.3, 2);
  };
  for (const char* acquisition : {"es", "ei"}) {
    const History history = simulate(square_campaign(acquisition, 1), 40, rig);
    CHECK(std::count_if(history.begin() + 10, history.end(), std::mem_fn(&Trial::failed)) <= 3);
    CHECK(*lowest_reading(history)->outcome.cost < 1.002);
  }
}

TEST_CASE("mixed parameters take only allowed values, and their optimum is found") {
  const Campaign campaign = campaign_with(R"("search": {"acquisition": "ei"}, "parameters": {
    "n": {"min": 1, "max": 200, "type": "integer", "scale": "log"},
    "s": {"min": 0.1, "max": 1.05, "step": 0.1},
    "c": {"choices": [50, 1, 10]},
    "w": {"choices": ["red", "green", "blue"]}})");
  const History history = simulate(campaign, 45, [](const Values& v) {
    return 1 + std::pow(std::log(v[0].value / 4), 2) + 9 * std::pow(v[1].value - 0.3, 2) +
           (v[2].value == 10 ? 0 : 1) + (v[3].label == "green" ? 0 : 1);
  });
  const Values expected{
      {"n", 4, "", true}, {"s", 0.3}, {"c", 10, "", true}, {"w", 1, "green", true}};
  CHECK(lowest_reading(history)->proposal.parameters == expected);
}

TEST_CASE(
    "on a physical rig every trial is within a step of an earlier one, whatever the acquisition") {
  for (const std::string acquisition : {"es", "random"}) {
    const Campaign campaign =
        campaign_with(R"("search": {"acquisition": ")" + acquisition + R"("}, "parameters": {
      "a": {"min": 0, "max": 1, "start": 0.95}, "b": {"min": 0, "max": 1, "start": 0.9}})");
    const History history = simulate(
        campaign, 20,
        [](const Values& v) { return v[0].value > 0.8 ? std::nullopt : std::optional(branin(v)); },
        true);
    for (auto trial = history.begin() + 1; trial != history.end(); ++trial) {
      CHECK(std::any_of(history.begin(), trial, [&](const Trial& earlier) {
        const Values& a = trial->proposal.parameters;
        const Values& b = earlier.proposal.parameters;
        return std::max(std::abs(a[0].value - b[0].value), std::abs(a[1].value - b[1].value)) <
               0.2 + 1e-9;
      }));
    }
    CHECK(lowest_reading(history) != nullptr);
  }
}

TEST_CASE("parameters that have no gains are never proposed") {
  const auto gains_for = [](const Values& values) -> Values {
    if (values[0].value < 0.5) throw std::runtime_error("no solution");
    return {{"f", 2 * values[0].value}};
  };
  const auto rig = [](const Values& values) { return 1 + values[0].value; };
  for (const Trial& trial : simulate(square_campaign("ei", 1), 12, rig, false, gains_for)) {
    CHECK(trial.proposal.gains.at(0).value >= 1);
  }
}

TEST_CASE("the recommendation is the model's, not the luckiest reading") {
  const Campaign campaign = campaign_with(unit_parameters(1));
  double modelled = 0;
  double luckiest = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    History history;
    const auto truth = [](const Trial& trial) {
      return std::pow(20 * trial.proposal.parameters[0].value - 10, 2);
    };
    for (int i = 0; i < 100; ++i) {
      const Trial trial{at({random.uniform()}), {}};
      append(history, trial.proposal, truth(trial) + 10 * random.normal());
    }
    modelled += truth(*recommend(campaign, Catalogue(), history)->best.trial);
    luckiest += truth(*lowest_reading(history));
  }
  CHECK(modelled < luckiest / 2);
}

TEST_CASE("decoding undoes encoding, and reaches the bounds exactly") {
  const Campaign campaign =
      campaign_with(R"("parameters": {"a": {"min": 0.003, "max": 70, "scale": "log"},
    "b": {"min": -0.3, "max": 0.3, "step": 0.1}, "c": {"choices": ["x", "y"]}})");
  const Space space(campaign.parameters);
  std::set<double> steps;
  Points points = random_points(200, 4, 1);
  space.snap(points);
  for (Index i = 0; i < points.rows(); ++i) {
    const Values values = space.decode(points.row(i));
    CHECK((space.encode(values) - points.row(i).transpose()).norm() < 1e-12);
    steps.insert(values[1].value);
  }
  CHECK(steps == std::set{-0.3, -0.2, -0.1, 0.0, 0.1, 0.2, 0.3});
  CHECK(space.decode(Vector::Zero(4))[0].value == 0.003);
  CHECK(space.decode(Vector::Ones(4))[0].value == 70);
}

}  // namespace gaintune::testing
