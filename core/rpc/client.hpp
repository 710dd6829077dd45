#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/json/json.hpp"

namespace gaintune {

/// Calls a method of a Server, and throws its error. Nothing if nobody listens there, or
/// the server ends before it answers.
std::optional<Json> call_remote(const std::filesystem::path& socket, const std::string& method,
                                const Json& params);

}  // namespace gaintune
