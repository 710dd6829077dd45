// From a campaign's tables to its structs.
#pragma once

#include "core/engine/store.hpp"
#include "db/sqlite.hpp"

namespace gaintune {

/// As of one instant.
History read_trials(Database& database, int64_t first, int64_t last);
/// Refers to `database`.
Recording read_signals(Database& database, int64_t attempt);

/// For a database that lacks what it must have.
StoreError damage(const Database& database, const std::string& missing);

}  // namespace gaintune
