#pragma once

#include "cli/common/location.hpp"
#include "core/json/json.hpp"

namespace gaintune {

/// The one page of both `report` and `dashboard`, with `data` inside it. To `data` it adds the
/// campaign's name and the program's version.
std::string page_with(const Location& location, Json data);

}  // namespace gaintune
