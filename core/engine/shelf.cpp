#include "core/engine/shelf.hpp"

#include <algorithm>

#include "core/posix/descriptor.hpp"

namespace gaintune {

bool Shelf::stock(const Campaign& campaign, const History& history) {
  const std::vector<const Trial*> wanted = lesson_trials(campaign, history);
  const auto unwanted = [&](const auto& entry) {
    return std::ranges::count(wanted, entry.first, &Trial::attempt) == 0;
  };
  std::erase_if(traces_, unwanted);
  std::erase_if(readers_, unwanted);

  const double until = now() + 3e-3;
  for (const Trial* trial : wanted) {
    const int64_t attempt = trial->attempt;
    if (traces_.contains(attempt)) continue;
    if (!readers_.contains(attempt))
      readers_.try_emplace(attempt, store_.signals(attempt), trial->outcome.samples);
    TraceReader& reader = readers_.at(attempt);
    while (reader.read_part()) {
      if (now() > until) return false;
    }
    traces_[attempt] = std::move(reader).trace();
    readers_.erase(attempt);
  }
  return true;
}

const Traces& Shelf::traces(const Campaign& campaign, const History& history) {
  while (!stock(campaign, history)) {
  }
  return traces_;
}

}  // namespace gaintune
