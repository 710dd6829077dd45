// The results of operations, as tables for people.
#pragma once

#include <string>

#include "core/json/json.hpp"

namespace gaintune {

/// Of the operation of that name.
std::string result_text(const std::string& operation, const Json& result);

}  // namespace gaintune
