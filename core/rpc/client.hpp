#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/json/json.hpp"

namespace gaintune {

/// Calls a method of the Server in `process`, and throws its error. Nothing if that is not who
/// listens at `socket`, or it ends before it answers. A `process` below 0 is not checked.
std::optional<Json> call_remote(const std::filesystem::path& socket, int process,
                                const std::string& method, const Json& params, double patience);

}  // namespace gaintune
