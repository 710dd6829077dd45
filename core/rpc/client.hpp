#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/json/json.hpp"
#include "core/posix/channel.hpp"

namespace gaintune {

/// Sends a request to the Server in `process`, and gives the line to it. Nothing if that is not who
/// listens at `socket`. A `process` below 0 is not checked.
std::optional<Channel> request_remote(const std::filesystem::path& socket, int process,
                                      const std::string& method, const Json& params);

/// The same, but it waits for the result, and throws an error. Nothing if the server ends first.
std::optional<Json> call_remote(const std::filesystem::path& socket, int process,
                                const std::string& method, const Json& params, double patience);

}  // namespace gaintune
