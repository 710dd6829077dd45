#pragma once

#include "location.hpp"

namespace gaintune {

/// One of the engine's operations. A reader works on the database. A writer does so if it can have
/// the campaign's lock, and otherwise asks the holder, as one that steers always must.
Json perform(const std::string& name, const Json& params, const Location& location);

/// As a table or, with --json, as it is.
void show_result(const Arguments& arguments, const std::string& operation, const Json& result);

}  // namespace gaintune
