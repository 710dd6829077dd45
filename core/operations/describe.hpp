// A campaign's structs as the JSON that operations give.
#pragma once

#include "core/campaign/campaign.hpp"
#include "core/engine/ledger.hpp"
#include "core/search/recommend.hpp"

namespace gaintune {

Json json_of(const Values& values);
Json json_of(const Trial& trial);
Json json_of(const CostInterval& cost);
/// As `best` gives it.
Json json_of(const Recommendation& found, const History& history);
/// A list for each signal.
Json json_of(const Names& names, const Chunk& chunk);

/// As `status` gives it. `running`: a run has the campaign's lock.
std::string state_of(const Campaign& campaign, const Ledger& ledger, bool running);

/// Tells one wait for a go-ahead from another, by its reason and the attempt before it.
std::string wait_name(const Ledger& ledger);

/// Those of a trial's latest attempt. Throws InputError, saying why, if there are none.
Recording signals_of(const Ledger& ledger, int64_t trial);

}  // namespace gaintune
