#pragma once

#include "core/json/json.hpp"

namespace gaintune {

/// What `plugins --json` prints.
Json plugin_entries();

}  // namespace gaintune
