#pragma once

#include "location.hpp"

namespace gaintune {

/// Performs one of the engine's operations, and prints its result.
void show_operation(const std::string& name, const Json& params, const Location& location,
                    bool json);

}  // namespace gaintune
