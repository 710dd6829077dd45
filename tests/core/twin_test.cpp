// The twin and the search that it leads, on a rig simulated here: a mass behind a lag and a delay,
// with a load step, under PID control.
#include "core/twin/twin.hpp"

#include <deque>
#include <numeric>

#include "core/search/outlook.hpp"
#include "core/search/recommend.hpp"
#include "core/search/search.hpp"
#include "support/campaigns.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

Campaign mass_campaign(const std::string& more) {
  return campaign_with(more + R"json("parameters": {
      "kp": {"min": 1, "max": 300, "scale": "log", "start": 4},
      "kd": {"min": 0.5, "max": 60, "scale": "log", "start": 6}},
    "episode": {"duration": 6, "dt": 0.02, "references": {"r": "t >= 0.1"}},
    "controller": {"outputs": ["u"],
      "law": ["z = z + dt*(r - y)", "u = clamp(kp*(r - y + z/2) - kd*v, -40, 40)"]},
    "metrics": {"effort": "rms(u)"},
    "cost": "mean((y - r)^2) + 0.0005*effort^2",
    "limits": {"y": {"min": -1, "max": 2}})json");
}

enum Column { t_column, y_column, v_column, r_column, u_column };

struct MassRig {
  double friction = 0, noise = 1, device_gain = 1, most_effort = HUGE_VAL;
  std::function<double(int64_t)> mass = [](int64_t) { return 1.0; };
  /// What befalls the signals on their way to us.
  std::function<void(Trace&, Random&)> spoil = [](Trace&, Random&) {};

  Outcome run(const Proposal& proposal, uint64_t seed, Trace& trace) const {
    constexpr double dt = 0.02;
    const double kp = proposal.parameters[0].value;
    const double kd = proposal.parameters[1].value;
    Random random(derive_seed(seed, proposal.trial));
    trace = {{"t", "y", "v", "r", "u"}, Chunk(5)};
    Outcome outcome{Status::completed, "", {}, true};
    std::deque<double> delay(2, 0);
    double x = 0;
    double speed = 0;
    double force = 0;
    double z = 0;
    double errors = 0;
    double squares = 0;
    for (; outcome.samples < 300 && outcome.status == Status::completed; ++outcome.samples) {
      const double t = dt * static_cast<double>(outcome.samples);
      const double r = t >= 0.1 ? 1 : 0;
      const double y = x + 0.002 * noise * random.normal();
      const double v = speed + 0.02 * noise * random.normal();
      z += dt * (r - y);
      const double u = std::clamp(device_gain * kp * (r - y + z / 2) - kd * v, -40.0, 40.0);
      size_t column = 0;
      for (const double value : {t, y, v, r, u}) trace.columns[column++].push_back(value);
      errors += (y - r) * (y - r) / 300;
      squares += u * u / 300;
      if (y < -1 || y > 2)
        outcome = {Status::unstable, "", {}, false, {}, {}, {}, false, outcome.samples};
      delay.push_back(u);
      const double load = (t > 3 ? -4 : 0) + noise * random.normal();
      for (int part = 0; part < 4; ++part) {
        force += dt / 4 * (delay.front() - force) / 0.04;
        speed += dt / 4 * (force + load - friction * std::tanh(speed / 0.1)) / mass(proposal.trial);
        x += dt / 4 * speed;
      }
      delay.pop_front();
    }
    if (outcome.status == Status::completed) outcome.cost = errors + 0.0005 * squares;
    outcome.metrics = {{"effort", std::sqrt(squares)}};
    outcome.feasible &= std::sqrt(squares) <= most_effort;
    spoil(trace, random);
    return outcome;
  }

  double true_cost(const Proposal& proposal) const {
    Trace unused;
    double total = 0;
    for (uint64_t seed = 0; seed < 8; ++seed)
      total += run(proposal, 1000 + seed, unused).cost.value_or(1e3);
    return total / 8;
  }

  /// The least on a grid, as the rig is at that trial.
  double least_cost(int64_t trial = 1) const {
    double least = HUGE_VAL;
    for (int i = 0; i < 23; ++i) {
      for (int j = 0; j < 15; ++j)
        least =
            std::min(least, true_cost(gains(6 * std::pow(1.12, i), 3 * std::pow(1.12, j), trial)));
    }
    return least;
  }

  static Proposal gains(double kp, double kd, int64_t trial = 1) {
    return {trial, Origin::manual, {{"kp", kp}, {"kd", kd}}, {}, {}, {}};
  }
};

struct Lab {
  Lab(MassRig given, const std::string& settings, int seed = 1)
      : rig(std::move(given)),
        campaign(mass_campaign(settings + "\"seed\": " + std::to_string(seed) + ",")) {}

  void run(Proposal proposal) {
    proposal.trial = std::ssize(history) + 1;
    history.push_back(
        {proposal, rig.run(proposal, campaign.seed, traces[proposal.trial]), proposal.trial});
  }

  Lab& search(int trials) {
    const Search search(campaign, Catalogue(), true);
    while (std::ssize(history) < trials)
      run(search.propose(history, std::ssize(history) + 1, no_gains, traces));
    return *this;
  }

  double replayed_cost(const Proposal& proposal) const {
    const Twin twin(campaign, lessons_from(campaign, history, traces), 1);
    double total = 0;
    for (const Replayed& replayed : twin.run({&proposal, 1})) total += replayed.cost(0);
    return total / static_cast<double>(twin.replays());
  }

  double best_cost() const {
    Proposal best = recommend(campaign, Catalogue(), history, traces)->best.trial->proposal;
    best.trial = std::ssize(history);
    return rig.true_cost(best);
  }

  const std::string& twin_state() const { return history.back().proposal.twin; }

  MassRig rig;
  Campaign campaign;
  History history;
  Traces traces;
};

const std::string no_twin = R"("search": {"twin": false},)";

void keep_samples(Trace& trace, const std::function<bool(size_t)>& keep) {
  Chunk kept(trace.columns.size());
  for (size_t k = 0; k < trace.columns[0].size(); ++k) {
    if (!keep(k)) continue;
    for (size_t j = 0; j < kept.size(); ++j) kept[j].push_back(trace.columns[j][k]);
  }
  trace.columns = kept;
}

MassRig spoilt(std::function<void(Trace&, Random&)> spoil) {
  MassRig rig;
  rig.spoil = std::move(spoil);
  return rig;
}

}  // namespace

TEST_CASE("a replay of the recorded gains gives the recorded cost and metrics") {
  Lab lab({.friction = 2}, "");
  lab.run(MassRig::gains(9, 4));
  const Twin twin(lab.campaign, lessons_from(lab.campaign, lab.history, lab.traces), 1);
  const Replayed replayed = twin.run({&lab.history[0].proposal, 1})[0];
  CHECK(replayed.cost(0) == doctest::Approx(*lab.history[0].outcome.cost).epsilon(1e-3));
  CHECK(replayed.metrics(0, 0) ==
        doctest::Approx(lab.history[0].outcome.metrics[0].value).epsilon(1e-3));
}

TEST_CASE("from three episodes the twin foretells other gains' costs, and their instability") {
  for (const MassRig& rig : {MassRig{}, MassRig{.noise = 0}, MassRig{.friction = 2}}) {
    CAPTURE(rig.friction);
    CAPTURE(rig.noise);
    Lab lab(rig, "");
    for (const auto& [kp, kd] : {std::pair{4, 6}, {8, 3}, {12, 8}}) lab.run(MassRig::gains(kp, kd));
    for (const auto& [kp, kd] : {std::pair{20, 6}, {30, 9}, {6, 10}}) {
      const Proposal untried = MassRig::gains(kp, kd);
      CHECK(lab.replayed_cost(untried) / rig.true_cost(untried) ==
            doctest::Approx(1).epsilon(0.05));
    }
    const Proposal wild = MassRig::gains(60, 1);
    REQUIRE(rig.true_cost(wild) > 100);
    CHECK(Twin(lab.campaign, lessons_from(lab.campaign, lab.history, lab.traces), 1)
              .run({&wild, 1})[0]
              .reach(0) > 1);
  }
}

TEST_CASE("the twin finds the best gains in five trials, through flaws that it can mend") {
  const std::map<std::string, MassRig> rigs{
      {"clean", {}},
      {"dry friction", {.friction = 2}},
      {"a few samples dropped", spoilt([](Trace& trace, Random& random) {
         keep_samples(trace, [&](size_t k) { return k == 0 || random.uniform() > 0.01; });
       })},
      {"the reference recorded three samples early", spoilt([](Trace& trace, Random&) {
         std::shift_left(trace.columns[r_column].begin(), trace.columns[r_column].end(), 3);
       })},
      {"stamped by the host, in bunches", spoilt([](Trace& trace, Random&) {
         for (double& t : trace.columns[t_column]) t = 0.05 * std::ceil(t / 0.05) + t / 1e3;
       })}};
  for (const auto& entry : rigs) {
    INFO(entry.first);
    const MassRig& rig = entry.second;
    Lab lab(rig, "");
    CHECK(lab.search(5).best_cost() < 1.05 * rig.least_cost());
    CHECK(lab.twin_state() == twin_in_use);
    CHECK(std::ranges::none_of(lab.history, &Trial::failed));
  }
}

TEST_CASE(
    "signals that cannot make a twin leave the search as it is without one, and it says why") {
  const std::map<std::string, MassRig> rigs{
      {"the law does not match the device", {.device_gain = 2}},
      {"the output \"u\" is not recorded", spoilt([](Trace& trace, Random&) {
         trace.names.pop_back();
         trace.columns.pop_back();
       })},
      {"% of the samples are missing", spoilt([](Trace& trace, Random& random) {
         keep_samples(trace, [&](size_t) { return random.uniform() > 0.3; });
       })},
      {"unevenly spaced", spoilt([](Trace& trace, Random& random) {
         double t = 0;
         for (double& stamp : trace.columns[t_column]) stamp = t += 0.04 * random.uniform();
       })},
      {"nothing but noise", spoilt([](Trace& trace, Random& random) {
         for (const Column column : {y_column, v_column, u_column})
           std::ranges::generate(trace.columns[column], [&] { return random.normal(); });
       })}};
  for (const auto& entry : rigs) {
    INFO(entry.first);
    const auto& [reason, rig] = entry;
    Lab lab(rig, "");
    Lab without(rig, no_twin);
    CHECK(lab.search(8).history.back().proposal.parameters ==
          without.search(8).history.back().proposal.parameters);
    CHECK_MESSAGE(lab.twin_state().find(reason) != std::string::npos, lab.twin_state());
  }
}

TEST_CASE("under coarse quantisation and drift the search is about as good as without the twin") {
  MassRig drifting;
  drifting.mass = [](int64_t trial) { return 1 + 0.06 * static_cast<double>(trial); };
  const std::map<std::string, MassRig> rigs{{"drift", drifting},
                                            {"quantised", spoilt([](Trace& trace, Random&) {
                                               for (const Column column : {y_column, v_column}) {
                                                 for (double& value : trace.columns[column])
                                                   value = std::round(4 * value) / 4;
                                               }
                                             })}};
  for (const auto& entry : rigs) {
    INFO(entry.first);
    const MassRig& rig = entry.second;
    double with = 0;
    double without = 0;
    for (const int seed : {1, 2, 3}) {
      with += Lab(rig, "", seed).search(20).best_cost();
      without += Lab(rig, no_twin, seed).search(20).best_cost();
    }
    CHECK(with < 1.05 * without);
  }
}

TEST_CASE("a twin that passes every check and is wrong loses the lead by its forecasts") {
  // The signals are those of a sound rig under the same gains, but the costs are another's.
  bool lost = false;
  MassRig heavy;
  heavy.mass = [](int64_t) { return 4.0; };
  double with = 0;
  double without = 0;
  for (const int seed : {1, 2, 3}) {
    Lab lab(heavy, "", seed);
    for (int trials = 1; trials <= 20; ++trials) {
      lab.search(trials);
      lab.history.back().outcome.samples =
          MassRig{.mass = [](int64_t) { return 0.4; }}
              .run(lab.history.back().proposal, seed, lab.traces[trials])
              .samples;
      lost |= lab.twin_state().find("foretold") != std::string::npos;
    }

    with += lab.best_cost();
    without += Lab(heavy, no_twin, seed).search(20).best_cost();
  }
  CHECK(lost);
  CHECK(with < 1.1 * without);
}

TEST_CASE("the twin keeps to a constraint, and to the steps that the user allows") {
  Lab lab({.most_effort = 5},
          R"("constraints": {"effort": {"max": 5}}, "search": {"max_step": 0.1},)");
  lab.search(10);
  const Space space(lab.campaign.parameters);
  for (auto trial = lab.history.begin() + 1; trial != lab.history.end(); ++trial) {
    CHECK(std::any_of(lab.history.begin(), trial, [&](const Trial& earlier) {
      return (place_of(space, earlier) - place_of(space, *trial)).cwiseAbs().maxCoeff() <
             0.1 + 1e-9;
    }));
  }
  CHECK(std::ranges::count_if(lab.history, [](const Trial& trial) {
          return trial.outcome.metrics[0].value > 5.3;
        }) <= 1);
  const Trial* best = recommend(lab.campaign, Catalogue(), lab.history, lab.traces)->best.trial;
  CHECK(best->outcome.metrics[0].value == near(4.8, 0.04));
}

TEST_CASE("from an unstable start the twin finds stable gains at once") {
  Lab lab({}, "");
  lab.run(MassRig::gains(30, 1.5));
  REQUIRE(lab.history[0].failed());
  lab.history[0].proposal.origin = Origin::start;
  CHECK(std::ranges::count_if(lab.search(8).history, &Trial::failed) <= 2);
  CHECK(lab.best_cost() < 1.05 * lab.rig.least_cost());
}

TEST_CASE("however long the history or an episode, the twin reads a bounded part of it") {
  Lab lab({}, "");
  Random random(1);
  for (int i = 0; i < 300; ++i)
    lab.run(MassRig::gains(4 + 30 * random.uniform(), 3 + 8 * random.uniform()));
  const auto chosen = lesson_trials(lab.campaign, lab.history);
  CHECK(chosen.size() == 8);
  CHECK(chosen[0] == lowest_reading(lab.history));
  CHECK(std::ranges::count(chosen, &lab.history.back()) == 1);

  const Recording ramp{{"t"}, 100, [](size_t part) {
                         std::vector<double> times(1001);
                         std::iota(times.begin(), times.end(), 1001.0 * static_cast<double>(part));
                         return Chunk{times};
                       }};
  TraceReader reader(ramp, 100'100);
  while (reader.read_part()) {
  }
  const std::vector<double> kept = std::move(reader).trace().columns[0];
  CHECK(kept.size() == 25'025);
  CHECK(std::ranges::adjacent_find(kept, [](double a, double b) { return b - a != 4; }) ==
        kept.end());
}

}  // namespace gaintune::testing
