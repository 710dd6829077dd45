#include "core/engine/budget.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/search/forecast.hpp"

namespace gaintune {
namespace {

double seconds_allowed(const Campaign& campaign, const Ledger& ledger) {
  if (!campaign.hours) return HUGE_VAL;
  return std::max(*campaign.hours * 3600 - ledger.tally().seconds, 0.0);
}

/// A model that has seen little can be sure and wrong, so it must have seen enough, and must say so
/// several times running.
bool little_to_gain(const Campaign& campaign, const Ledger& ledger) {
  constexpr int times = 5;
  if (ledger.tally().completed < 2 * std::ssize(campaign.parameters) + times) return false;
  int agreed = 0;
  for (auto trial = ledger.history().rbegin(); trial != ledger.history().rend() && agreed < times;
       ++trial) {
    if (!trial->proposed() || !trial->done()) continue;
    const auto headroom = read_headroom(trial->proposal);
    if (trial->excluded || !headroom || 100 * *headroom >= *campaign.min_gain_percent) return false;
    // After any edit, such as a wider range, the search must look again.
    if (ledger.store().revision(trial->revision).json != campaign.document.json) return false;
    ++agreed;
  }
  return agreed == times;
}

}  // namespace

std::optional<std::string> spent_budget(const Campaign& campaign, const Ledger& ledger) {
  if (ledger.tally().done >= campaign.trials)
    return fmt::format("the budget of {} trials is spent", campaign.trials);
  if (seconds_allowed(campaign, ledger) == 0)
    return fmt::format("the budget of {} hours is spent", *campaign.hours);
  if (campaign.most_unstable && ledger.tally().blamed >= *campaign.most_unstable) {
    return fmt::format("the budget of {} unstable trials is spent", *campaign.most_unstable);
  }
  if (campaign.min_gain_percent && little_to_gain(campaign, ledger))
    return fmt::format("more trials are unlikely to gain {}%", *campaign.min_gain_percent);
  return std::nullopt;
}

bool room_for_trial(const Campaign& campaign, const Ledger& ledger) {
  const auto promised = std::ranges::count_if(
      ledger.outstanding(), [&](int64_t number) { return ledger.trial(number).proposed(); });
  return ledger.tally().done + promised < campaign.trials && !spent_budget(campaign, ledger);
}

std::optional<double> seconds_left(const Campaign& campaign, const Ledger& ledger) {
  constexpr int looked_at = 10;
  const History& history = ledger.history();
  double total = 0;
  int counted = 0;
  for (auto trial = history.rbegin(); trial != history.rend() && counted < looked_at; ++trial) {
    if (!trial->done() || !trial->proposed()) continue;
    total += trial->seconds;
    ++counted;
  }
  if (counted == 0) return std::nullopt;
  const auto trials =
      static_cast<double>(std::max<int64_t>(campaign.trials - ledger.tally().done, 0));
  return std::min(total / counted * trials, seconds_allowed(campaign, ledger));
}

}  // namespace gaintune
