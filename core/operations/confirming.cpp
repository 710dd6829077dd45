// Repeating the best and the start in turn. The best was picked from noisy readings, so those
// flatter it; fresh ones do not.
#include <fmt/core.h>

#include <boost/math/distributions/students_t.hpp>

#include "core/operations/parts.hpp"
#include "core/posix/pack.hpp"

namespace gaintune::operation {
namespace {

constexpr int64_t default_repeats = 5;
constexpr int64_t most_repeats = 200;

/// With a 95% interval. `variance` is that of the mean.
CostInterval t_interval(double mean, double variance, double freedom) {
  const double reach =
      variance > 0 ? quantile(boost::math::students_t(freedom), 0.975) * std::sqrt(variance) : 0;
  return {mean, mean - reach, mean + reach};
}

/// The readings of one set of gains.
struct Series {
  std::vector<const Trial*> trials;
  std::vector<double> costs;

  void add(const Trial& trial) {
    trials.push_back(&trial);
    if (trial.outcome.cost && !trial.excluded) costs.push_back(*trial.outcome.cost);
  }

  int64_t count(bool (*test)(const Trial&)) const {
    return std::ranges::count_if(
        trials, [&](const Trial* trial) { return !trial->excluded && test(*trial); });
  }
  int64_t unstable() const {
    return count([](const Trial& trial) { return trial.failed(); });
  }
  int64_t infeasible() const {
    return count([](const Trial& trial) { return trial.outcome.cost && !trial.outcome.feasible; });
  }

  bool enough() const { return costs.size() >= 2; }
  double freedom() const { return static_cast<double>(costs.size()) - 1; }
  double mean() const { return std::reduce(costs.begin(), costs.end()) / (freedom() + 1); }
  double variance_of_mean() const {
    const double centre = mean();
    double sum = 0;
    for (const double cost : costs) sum += (cost - centre) * (cost - centre);
    return sum / freedom() / (freedom() + 1);
  }

  Json json() const {
    if (trials.empty()) return nullptr;
    Json numbers = Json::array();
    for (const Trial* trial : trials) numbers.push_back(trial->proposal.trial);
    return {
        {"parameters", json_of(trials[0]->proposal.parameters)},
        {"gains", json_of(trials[0]->proposal.gains)},
        {"trials", numbers},
        {"costs", costs},
        {"cost", enough() ? json_of(t_interval(mean(), variance_of_mean(), freedom())) : Json()},
        {"unstable", unstable()},
        {"infeasible", infeasible()}};
  }
};

/// Welch's interval for the start's mean less the best's. The two need not scatter alike.
std::optional<CostInterval> gain_of(const Series& best, const Series& start) {
  if (!best.enough() || !start.enough()) return std::nullopt;
  const double variance = best.variance_of_mean() + start.variance_of_mean();
  const auto share = [&](const Series& series) {
    return std::pow(series.variance_of_mean() / variance, 2) / series.freedom();
  };
  return t_interval(start.mean() - best.mean(), variance, 1 / (share(best) + share(start)));
}

std::string verdict_on(const Series& best, const std::optional<CostInterval>& gain) {
  if (best.unstable() > 0) return "unstable";
  if (!gain) return "none";
  if (gain->low > 0) return "better";
  return gain->high < 0 ? "worse" : "unclear";
}

bool confirms(const Trial& trial) { return trial.proposal.origin == Origin::confirm; }

bool repeats_start(const History& history, const Trial& trial) {
  const Trial* start = start_trial(history);
  return start != nullptr && start->proposal.parameters == trial.proposal.parameters;
}

/// Of the latest confirming trials in a row that are of one pair of gains.
int64_t first_of_latest(const History& history) {
  const Trial* first = nullptr;
  const Trial* best = nullptr;
  for (auto trial = std::find_if(history.rbegin(), history.rend(), confirms);
       trial != history.rend() && confirms(*trial); ++trial) {
    if (!repeats_start(history, *trial)) {
      if (best != nullptr && best->proposal.parameters != trial->proposal.parameters) break;
      best = &*trial;
    }
    if (best == nullptr || best == &*trial) first = &*trial;
  }
  if (first == nullptr) throw std::runtime_error("nothing has been confirmed yet");
  return first->proposal.trial;
}

}  // namespace

std::string choose_pair(const Subject& subject, Value params) {
  const int64_t chosen = best(subject, params)["trial"];
  const Trial& trial = subject.ledger.trial(chosen);
  const Trial* start = start_trial(subject.ledger.history());
  // Gains that have failed, or that the ranges now forbid, do not go back on the rig.
  const auto failed_as_start = [&](const Trial& other) {
    return other.failed() && !other.excluded &&
           other.proposal.parameters == start->proposal.parameters;
  };
  const bool paired = start != nullptr && !repeats_start(subject.ledger.history(), trial) &&
                      subject.campaign.allows(start->proposal.parameters) &&
                      std::ranges::none_of(subject.ledger.history(), failed_as_start);
  return pack(paired ? std::vector{chosen, start->proposal.trial} : std::vector{chosen});
}

Json confirm(const Subject& subject, Value params) {
  const auto given = params.find("repeats");
  const int64_t repeats = given ? given->integer(2, most_repeats) : default_repeats;
  if (subject.ledger.paused())
    throw std::runtime_error("the campaign is paused; `gaintune resume` it first");
  std::vector<Proposal> proposals;
  for (int64_t round = 0; round < repeats; ++round) {
    for (const int64_t number : unpack<std::vector<int64_t>>(subject.prepared)) {
      const Proposal& old = subject.ledger.trial(number).proposal;
      proposals.push_back({0,
                           Origin::confirm,
                           old.parameters,
                           old.gains,
                           {},
                           fmt::format("repeats trial {}", number)});
    }
  }
  const int64_t count = std::ssize(proposals);
  const int64_t first = line_up(subject, std::move(proposals));
  return {{"first", first}, {"last", first + count - 1}};
}

Json confirmation(const Subject& subject, Value params) {
  const History& history = subject.ledger.history();
  const auto given = params.find("first");
  const Trial& first = subject.ledger.trial(given ? number_in(*given) : first_of_latest(history));
  if (!confirms(first)) params["first"].fail("that trial is no confirming one");
  Series best;
  Series start;
  for (const Trial& trial : std::span(history).subspan(first.proposal.trial - 1)) {
    const bool is_best = trial.proposal.parameters == first.proposal.parameters;
    if (!confirms(trial) || (!is_best && !repeats_start(history, trial))) break;
    (is_best ? best : start).add(trial);
  }
  const auto gain = gain_of(best, start);
  return {{"verdict", verdict_on(best, gain)},
          {"gain", gain ? json_of(*gain) : Json()},
          {"best", best.json()},
          {"start", start.json()}};
}

}  // namespace gaintune::operation
