// The results of operations, as tables for people.
#pragma once

#include <string>
#include <vector>

#include "core/json/json.hpp"

namespace gaintune {

/// The group and the name of each parameter and metric that any of `trials` has.
std::vector<std::pair<std::string, std::string>> value_columns(const Json& trials);

/// How the result of `best` compares with the start, in a sentence. Empty if there is no start.
std::string verdict_text(const Json& best);

/// Of the operation of that name.
std::string result_text(const std::string& operation, const Json& result);

}  // namespace gaintune
