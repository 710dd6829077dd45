#include "core/search/lessons.hpp"

#include <algorithm>

#include "core/search/evidence.hpp"

namespace gaintune {

const char* twin_obstacle(const Campaign& campaign) {
  if (!campaign.search.twin) return "it is turned off";
  if (campaign.search.whole_box)
    return "an acquisition is named, which asks for the textbook method";
  if (campaign.controller.law.empty()) return R"(the campaign has no "law" or "pid")";
  if (!campaign.cost) return R"(the campaign has no "cost" to work out from signals)";
  return nullptr;
}

std::vector<const Trial*> lesson_trials(const Campaign& campaign, const History& history) {
  if (twin_obstacle(campaign) != nullptr) return {};
  const Space space(campaign.parameters);
  constexpr size_t cheapest = 4;
  constexpr size_t latest = 2;
  constexpr size_t most = 8;
  constexpr size_t looked_back = 200;

  std::vector<const Trial*> recorded;
  for (const Trial& trial : history) {
    if (trial.done() && !trial.excluded && trial.outcome.samples > 0) recorded.push_back(&trial);
  }
  const auto rank = [](const Trial* trial) {
    const Outcome& outcome = trial->outcome;
    return std::tuple(!outcome.cost, !outcome.feasible,
                      outcome.cost.value_or(static_cast<double>(-outcome.samples)), trial->attempt);
  };
  std::vector<const Trial*> chosen(std::min(cheapest, recorded.size()));
  std::ranges::partial_sort_copy(recorded, chosen, {}, rank, rank);
  const auto taken = [&](const Trial* trial) { return std::ranges::count(chosen, trial) > 0; };
  if (recorded.size() > looked_back) recorded.erase(recorded.begin(), recorded.end() - looked_back);
  for (size_t back = 1; back <= std::min(latest, recorded.size()); ++back) {
    if (const Trial* trial = recorded[recorded.size() - back]; !taken(trial))
      chosen.push_back(trial);
  }
  std::erase_if(recorded, taken);
  while (chosen.size() < most && !recorded.empty()) {
    Points known(chosen.size(), space.dimensions());
    for (Index i = 0; i < known.rows(); ++i) known.row(i) = place_of(space, *chosen[i]);
    const auto unlike = std::ranges::max_element(recorded, {}, [&](const Trial* trial) {
      return (known.rowwise() - place_of(space, *trial).transpose())
          .rowwise()
          .squaredNorm()
          .minCoeff();
    });
    chosen.push_back(*unlike);
    recorded.erase(unlike);
  }
  std::ranges::sort(chosen, {}, rank);
  return chosen;
}

std::vector<Lesson> lessons_from(const Campaign& campaign, const History& history,
                                 const Traces& traces) {
  if (const char* obstacle = twin_obstacle(campaign)) throw NoTwin(obstacle);
  std::vector<Lesson> lessons;
  for (const Trial* trial : lesson_trials(campaign, history)) {
    const auto found = traces.find(trial->attempt);
    if (found != traces.end() && !found->second.columns.empty())
      lessons.push_back({trial, &found->second});
  }
  if (lessons.empty()) throw NoTwin(no_signals_yet);
  return lessons;
}

}  // namespace gaintune
