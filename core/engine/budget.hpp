#pragma once

#include <optional>
#include <string>

#include "core/campaign/campaign.hpp"
#include "core/engine/ledger.hpp"

namespace gaintune {

/// Which budget is spent, in words; nothing if the campaign may go on.
std::optional<std::string> spent_budget(const Campaign& campaign, const Ledger& ledger);

/// Whether the budget has room for a trial beside those that are outstanding.
bool room_for_trial(const Campaign& campaign, const Ledger& ledger);

/// From the pace of the latest trials; nothing if there is none to go by.
std::optional<double> seconds_left(const Campaign& campaign, const Ledger& ledger);

}  // namespace gaintune
