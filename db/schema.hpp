#pragma once

#include <span>

#include "db/sqlite.hpp"

namespace gaintune {

/// "GTUN"
inline constexpr int64_t application_id = 0x4754554e;

/// Step n takes the format from version n to n + 1; an empty database is version 0. A released
/// step never changes.
std::span<const char* const> migrations();

/// Takes the steps that the database lacks, all in one transaction.
void migrate(Database& database, std::span<const char* const> steps);

/// Makes the `trials` view anew, from the table `trial_columns`.
void rebuild_trials_view(Database& database);

}  // namespace gaintune
