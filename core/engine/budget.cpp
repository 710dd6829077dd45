#include "core/engine/budget.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gaintune {
namespace {

double seconds_allowed(const Campaign& campaign, const History& history) {
  if (!campaign.hours) return HUGE_VAL;
  double left = *campaign.hours * 3600;
  for (const Trial& trial : history) left -= trial.proposed() ? trial.seconds : 0;
  return std::max(left, 0.0);
}

}  // namespace

std::optional<std::string> spent_budget(const Campaign& campaign, const History& history) {
  if (count_done(history) >= campaign.trials)
    return fmt::format("the budget of {} trials is spent", campaign.trials);
  if (seconds_allowed(campaign, history) == 0)
    return fmt::format("the budget of {} hours is spent", *campaign.hours);
  const auto blamed = [](const Trial& trial) {
    return trial.failed() && trial.proposed() && !trial.excluded;
  };
  if (campaign.most_unstable && std::ranges::count_if(history, blamed) >= *campaign.most_unstable) {
    return fmt::format("the budget of {} unstable trials is spent", *campaign.most_unstable);
  }
  return std::nullopt;
}

std::optional<double> seconds_left(const Campaign& campaign, const History& history) {
  constexpr int looked_at = 10;
  double total = 0;
  int counted = 0;
  for (auto trial = history.rbegin(); trial != history.rend() && counted < looked_at; ++trial) {
    if (!trial->done()) continue;
    total += trial->seconds;
    ++counted;
  }
  if (counted == 0) return std::nullopt;
  const auto trials =
      static_cast<double>(std::max<int64_t>(campaign.trials - count_done(history), 0));
  return std::min(total / counted * trials, seconds_allowed(campaign, history));
}

}  // namespace gaintune
