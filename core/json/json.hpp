#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace gaintune {

/// Keeps keys in the order written.
using Json = nlohmann::ordered_json;

enum class Comments { allowed, refused };

/// Throws InputError for bad syntax, a repeated key, or nesting or width beyond any real use.
Json parse_json(std::string_view text, Comments comments = Comments::allowed);

/// Bytes that are not UTF-8, as a device may send, become U+FFFD.
std::string dump_json(const Json& json, int indent = -1);

}  // namespace gaintune
