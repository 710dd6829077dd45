// What a campaign says of its noise and scale, and what a long one keeps.
#include "core/search/evidence.hpp"
#include "support/campaigns.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

History noisy_bowl(int count) {
  Random random(3);
  History history;
  for (int i = 0; i < count; ++i) {
    const double x = random.uniform();
    append(history, at({x}), 50 + 400 * (x - 0.4) * (x - 0.4) + 2 * random.normal());
  }
  return history;
}

CostModel model_under(const std::string& search) {
  const Campaign campaign = campaign_with(unit_parameters(1) + R"(, "search": {)" + search + "}");
  const History history = noisy_bowl(80);
  return {campaign, Kernel(bundled(GT_KERNEL, "se", 1)),
          Evidence(Space(campaign.parameters), history)};
}

/// In the cost's units, at the lowest reading.
double noise_of(const CostModel& model) {
  const double lowest = model.data.values.minCoeff();
  const double slope = (model.cost_at(lowest + 1e-6) - model.cost_at(lowest)) / 1e-6;
  return slope * std::sqrt(model.process.noise_variance());
}

}  // namespace

TEST_CASE("the noise can be fixed or bounded in the cost's units, with or without the warp") {
  for (const std::string rest :
       {"", R"(, "acquisition": "ei")", R"(, "acquisition": "ei", "cost_scale": 30)"}) {
    CAPTURE(rest);
    CHECK(noise_of(model_under(R"("noise": 7)" + rest)) == near(7, 1e-4));
    CHECK(noise_of(model_under(R"("noise": {"min": 5})" + rest)) == near(5, 1e-4));
    CHECK(noise_of(model_under(R"("noise": {"mean": 4, "std": 0.004})" + rest)) == near(4, 1e-3));
  }
}

TEST_CASE("with a cost_scale the model is of the raw costs, in that unit") {
  const CostModel model = model_under(R"("acquisition": "ei", "cost_scale": 30)");
  const History history = noisy_bowl(80);
  for (Index i = 1; i < 80; ++i) {
    const double rise = *history[i].outcome.cost - *history[0].outcome.cost;
    CHECK(30 * (model.data.values(i) - model.data.values(0)) == near(rise, 1e-9));
    CHECK(model.mean_cost(model.data.values(i)) == near(*history[i].outcome.cost, 1e-12));
  }
  CHECK(noise_of(model) == near(2, 0.2));
}

TEST_CASE("a wrong noise or scale is refused") {
  check_complains("search.noise: must be above 0", [] { model_under(R"("noise": 0)"); });
  check_complains(R"(search.noise: "mean" is missing)",
                  [] { model_under(R"("noise": {"std": 1})"); });
  check_complains(R"(name an "acquisition")", [] { model_under(R"("cost_scale": 1)"); });
}

TEST_CASE("a very long campaign keeps its latest and its cheapest trials, in order") {
  const History history = noisy_bowl(20000);
  const Evidence evidence(Space(campaign_with(unit_parameters(1)).parameters), history);
  CHECK(evidence.completed.size() == 12000);
  CHECK(std::ranges::is_sorted(evidence.completed));
  CHECK(evidence.completed[9000] == &history[17000]);
  CHECK(evidence.costs.minCoeff() == *lowest_reading(history)->outcome.cost);
}

}  // namespace gaintune::testing
