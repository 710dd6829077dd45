// Text for people.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gaintune {

/// A result, on standard output. Throws if it cannot be written, unless the reader has left.
void show(std::string_view text);
/// Progress, on standard error. A run goes on whether or not this can be written.
void say(std::string_view text);
void complain(const std::string& message);

/// With control characters made harmless, since a rig's or a user's text may hold any.
std::string printable(std::string text);
std::string duration_text(double seconds);

using Rows = std::vector<std::vector<std::string>>;
/// In columns, a line for each row.
std::string aligned(const Rows& rows, std::string_view indent = "");

}  // namespace gaintune
