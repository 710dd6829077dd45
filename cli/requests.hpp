#pragma once

#include "cli/common/arguments.hpp"
#include "core/campaign/campaign.hpp"

namespace gaintune {

/// The options that are named like the operation's params, as those params.
Json params_of(const Arguments& arguments);
/// From the operands NAME=VALUE that follow FILE.
Json chosen_values(const Arguments& arguments, const Campaign& campaign);

}  // namespace gaintune
