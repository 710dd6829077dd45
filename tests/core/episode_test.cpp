#include "core/episode/episode.hpp"

#include "support/campaigns.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

/// Rows of t and then the signals.
using Samples = std::vector<std::vector<double>>;

Outcome play(const std::string& members, const Names& signals, const Samples& samples,
             Status reported = Status::completed) {
  const Campaign campaign = campaign_with(unit_parameters(1) + ", " + members);
  const Plan plan = make_plan(campaign, {signals});
  Episode episode(campaign, plan, at({2}));
  for (const auto& row : samples) episode.step(row[0], std::span(row).subspan(1));
  return episode.finish({reported});
}

double figure(const std::string& cost, const Samples& samples, const std::string& episode = "") {
  return play(R"("episode": {)" + episode + R"(}, "cost": ")" + cost + '"', {"y"}, samples)
      .cost.value_or(NAN);
}

Samples sampled(double duration, const std::function<double(double)>& y) {
  Samples samples;
  for (int k = 0; k < duration * 1000; ++k) samples.push_back({k / 1000.0, y(k / 1000.0)});
  return samples;
}

}  // namespace

TEST_CASE("the reducers, on uneven samples") {
  const Samples samples{{0, 1}, {1, -5}, {3, 2}};
  CHECK(figure("mean(y)", samples) == near(-2.0 / 3, 1e-15));
  CHECK(figure("integral(y)", samples) == 1 - 10 + 4);
  CHECK(figure("rms(y)", samples) == near(std::sqrt(10), 1e-15));
  CHECK(figure("peak(y) + x0*final(y - t)", samples) == 0);
}

TEST_CASE("step-response figures have their textbook values") {
  const auto lag = [](double t) { return t < 1 ? 0 : -3 * (1 - std::exp(-(t - 1) / 0.5)); };
  const std::string down = R"x("references": {"r": "-3*(t >= 1)"})x";
  CHECK(figure("rise_time(y, r)", sampled(5, lag), down) == near(0.5 * std::log(9), 2e-3));
  CHECK(figure("settling_time(y, r)", sampled(5, lag), down) == near(0.5 * std::log(50), 2e-3));
  CHECK(figure("settling_time(y, r, 0.05)", sampled(5, lag), down) ==
        near(0.5 * std::log(20), 2e-3));
  CHECK(figure("settling_time(y, r)", sampled(2, lag), down) == near(1, 1e-9));
  CHECK(figure("overshoot(y, r)", sampled(5, lag), down) == 0);

  // With a damping ratio of 0.6, the overshoot is exp(-0.75 pi).
  const auto ring = [](double t) {
    return 1 - std::exp(-0.6 * t) * (std::cos(0.8 * t) + 0.75 * std::sin(0.8 * t));
  };
  CHECK(figure("overshoot(y, 1)", sampled(10, ring)) == near(0.0947802, 1e-5));
}

TEST_CASE("a crossed limit ends the episode at that sample, and outranks a later error") {
  const std::string members = R"x("cost": "mean(y)", "limits": {"y": {"max": 2}})x";
  const Outcome outcome = play(members, {"y"}, {{0, 2}, {1, 2.5}, {2, 0}}, Status::error);
  CHECK(outcome.status == Status::unstable);
  CHECK(outcome.reason == "y was 2.5, past its limit of 2, at t = 1");
  CHECK(outcome.samples == 2);
  CHECK_FALSE(outcome.cost);
  CHECK(play(members, {"y"}, {{0, NAN}}).status == Status::unstable);
}

TEST_CASE("samples that cannot be trusted give no cost") {
  const std::string members = R"x("cost": "peak(y)", "episode": {"duration": 1})x";
  CHECK(play(members, {"y"}, {}).reason == "the rig sent no signals");
  CHECK(play(members, {"y"}, sampled(0.9, [](double t) { return t; })).status == Status::error);
  CHECK(play(members, {"y"}, {{0, 1}, {2, 1}, {1, 1}}).reason == "the rig's time went from 2 to 1");
  CHECK(play(members, {"y"}, {{0, 1}, {0.5, NAN}, {1, 1}}).reason == "the cost was not finite");
}

TEST_CASE("the law keeps its variables, and gives way to a recorded output") {
  const std::string members = R"x("cost": "final(total)", "controller":
    {"law": ["u = x0*y", "total = total + u"], "outputs": ["u"]})x";
  CHECK(play(members, {"y"}, {{0, 1}, {1, 3}}).cost == 8);
  CHECK(play(members, {"y", "u"}, {{0, 1, 10}, {1, 3, 20}}).cost == 30);
}

TEST_CASE("the pid shorthand has no derivative kick and no wind-up") {
  const auto last_output = [](const std::string& pid, const Samples& samples) {
    return *play(R"x("cost": "final(u)", "episode": {"dt": 0.001}, "controller": {"pid": {)x" +
                     pid + "}}",
                 {"y", "r"}, samples)
                .cost;
  };
  CHECK(last_output(R"("kp": "x0", "kd": 100)", {{0, 5, 5}, {0.001, 5, 6}}) == 2);
  Samples ramp;
  Samples held;
  for (int k = 0; k < 1000; ++k) {
    ramp.push_back({k / 1000.0, 3 * k / 1000.0, 0});
    held.push_back({k / 1000.0, 0, k < 999 ? 1.0 : -1.0});
  }
  CHECK(last_output(R"("kd": 2)", ramp) == near(-6, 1e-9));
  CHECK(last_output(R"("ki": 100, "max": 0.55)", held) == near(0.4, 1e-9));
}

TEST_CASE("a constraint is judged after the episode, and keeps the cost") {
  const Outcome outcome = play(
      R"x("metrics": {"top": "peak(y)"}, "cost": "2*top", "constraints": {"top": {"max": 1}})x",
      {"y"}, {{0, 3}});
  CHECK(outcome.cost == 6);
  CHECK_FALSE(outcome.feasible);
}

}  // namespace gaintune::testing
