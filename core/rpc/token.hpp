// The secret that admits a client on TCP.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gaintune {

std::string random_token();

/// From `file`, which is made, with a random token, if it is not there. Throws InputError if others
/// can read it, or the token is short.
std::string token_from(const std::filesystem::path& file);

/// In a time that tells nothing of `token`.
bool token_matches(std::string_view token, std::string_view given);

}  // namespace gaintune
