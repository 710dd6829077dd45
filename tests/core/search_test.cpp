#include "core/search/search.hpp"

#include <numbers>
#include <set>

#include "core/search/belief.hpp"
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
               0.25 + 1e-9;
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

TEST_CASE("the default search follows a slanted valley, whatever the sign of the cost") {
  const auto valley = [](const Values& v) {
    const double across = 9 * (v[0].value - v[1].value);
    return 2 * std::cosh(across) + 2 * std::cosh(3 * (v[0].value + v[1].value - 1.4)) - 4;
  };
  for (const double least : {1.0, 0.0, -50.0}) {
    CAPTURE(least);
    const Campaign campaign = campaign_with(R"("parameters": {
      "a": {"min": 0, "max": 1, "start": 0.1}, "b": {"min": 0, "max": 1, "start": 0.2}})");
    const History history =
        simulate(campaign, 25, [&](const Values& v) { return least + valley(v); });
    CHECK(*lowest_reading(history)->outcome.cost < least + 0.1);
  }
}

TEST_CASE("with no start, the default search is not misled by a cost that is no bowl") {
  for (const int seed : {1, 2}) {
    const Campaign campaign =
        campaign_with(unit_parameters(2) + ", \"seed\": " + std::to_string(seed));
    CHECK(*lowest_reading(simulate(campaign, 40, branin))->outcome.cost < 0.5);
  }
}

TEST_CASE("a bowl's gradients agree with finite differences, and so do the belief's") {
  const Campaign campaign = campaign_with(unit_parameters(3));
  History history;
  const Points tried = random_points(14, 3, 5);
  for (Index i = 0; i < tried.rows(); ++i) {
    const double cost = std::exp(6 * (tried.row(i).array() - 0.4).square().sum());
    append(history, at({tried(i, 0), tried(i, 1), tried(i, 2)}),
           tried(i, 0) > 0.8 ? std::nullopt : std::optional(cost));
  }
  history.back().outcome = {Status::pending};
  const Evidence evidence(Space(campaign.parameters), history);
  REQUIRE(evidence.failures.rows() > 0);
  const Belief belief(campaign, Kernel(bundled(GT_KERNEL, "matern52", 3)), evidence);
  const Points points = random_points(6, 3, 6);
  check_gradient([&](const Points& x) { return belief.predict(x, Gradients::yes).mean; }, points);
  check_gradient([&](const Points& x) { return belief.predict(x, Gradients::yes).variance; },
                 points);
  check_gradient([&](const Points& x) { return belief.log_chance(x, Gradients::yes); }, points);
}

TEST_CASE("trials that are handed out together keep apart") {
  for (const std::string search : {"{}", R"({"acquisition": "ei"})", R"({"acquisition": "es"})"}) {
    INFO(search);
    const Campaign campaign = campaign_with(unit_parameters(2) + ", \"search\": " + search);
    History history = simulate(campaign, 10, branin);
    for (int i = 0; i < 4; ++i) {
      history.push_back({Search(campaign, Catalogue(), false).propose(history, 11 + i, no_gains),
                         {Status::pending}});
    }
    const Points pending = Evidence(Space(campaign.parameters), history).pending;
    for (Index i = 1; i < 4; ++i)
      CHECK((pending.topRows(i).rowwise() - pending.row(i)).rowwise().norm().minCoeff() > 0.02);
  }
}

TEST_CASE("200 exact readings, half of them at one point, still give a modelled proposal") {
  const Campaign campaign = campaign_with(unit_parameters(2));
  History history;
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const double spread = i % 2 == 0 ? 1e-12 : 0.8;
    const Proposal tried = at({0.1 + spread * random.uniform(), 0.1 + spread * random.uniform()});
    append(history, tried, branin(tried.parameters));
  }
  CHECK(Search(campaign, Catalogue(), false).propose(history, 201, no_gains).origin ==
        Origin::search);
}

TEST_CASE(
    "the interval of the best covers its true cost in nine runs of ten, and is no wider than the "
    "noise") {
  const auto truth = [](const Values& v) {
    return 1 + std::cosh(5 * (v[0].value - 0.6)) + 6 * std::pow(v[1].value - 0.5, 2);
  };
  int covered = 0;
  double widths = 0;
  for (int seed = 1; seed <= 30; ++seed) {
    const Campaign campaign =
        campaign_with(unit_parameters(2) + ", \"seed\": " + std::to_string(seed));
    Random random(seed);
    const History history = simulate(
        campaign, 25, [&](const Values& v) { return truth(v) * (1 + 0.1 * random.normal()); });
    const Estimate best = recommend(campaign, Catalogue(), history)->best;
    const double actual = truth(best.trial->proposal.parameters);
    covered += best.low <= actual && actual <= best.high ? 1 : 0;
    widths += (best.high - best.low) / actual;
  }
  CHECK(covered >= 27);
  CHECK(widths / 30 < 2 * 1.96 * 0.1);
}

TEST_CASE("best warns beside instability, and passes over a trial that met a constraint by luck") {
  const Campaign campaign =
      campaign_with(unit_parameters(1) + R"(, "constraints": {"m": {"max": 0.5}})");
  History history;
  Random random(3);
  for (int i = 0; i < 40; ++i) {
    const double x = 0.3 + 0.007 * i;
    const double metric = i == 38 ? 0.49 : x + 0.03 * random.normal();
    append(history, at({x}), 2 - x);
    history.back().outcome.metrics = {{"m", metric}};
    history.back().outcome.feasible = metric <= 0.5;
  }
  REQUIRE(lowest_reading(history)->proposal.trial == 39);
  const auto found = recommend(campaign, Catalogue(), history);
  CHECK(found->best.trial->proposal.parameters[0].value == doctest::Approx(0.46).epsilon(0.03));
  CHECK(found->warnings.empty());
  append(history, at({0.52}), std::nullopt);
  CHECK(recommend(campaign, Catalogue(), history)
            ->warnings.at(0)
            .starts_with("this is beside instability"));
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
