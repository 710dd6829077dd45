// Results as CSV, with every number in full.
#pragma once

#include <string>

#include "core/json/json.hpp"
#include "core/trial/trial.hpp"

namespace gaintune {

/// Of `trials` or `query`.
std::string result_csv(const std::string& operation, const Json& result);

/// On standard output, a part at a time.
void show_csv(const Recording& recording);

}  // namespace gaintune
