#pragma once

#include "core/json/json.hpp"
#include "db/sqlite.hpp"

namespace gaintune {

/// Runs one statement of a user's, which may only read, and leaves `database` good for no more than
/// that. Gives {"columns": [...], "rows": [[...], ...]}. Throws InputError.
Json run_user_query(Database& database, const std::string& sql);

}  // namespace gaintune
