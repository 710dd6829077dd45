#pragma once

#include <optional>
#include <string>

#include "core/campaign/campaign.hpp"

namespace gaintune {

/// Which budget is spent, in words; nothing if the campaign may go on.
std::optional<std::string> spent_budget(const Campaign& campaign, const History& history);

/// From the pace of the latest trials; nothing if there is none to go by.
std::optional<double> seconds_left(const Campaign& campaign, const History& history);

}  // namespace gaintune
