#pragma once

#include <vector>

#include "core/json/json.hpp"

namespace gaintune {

enum class Precision { coarse = 2, fine = 3 };  ///< Digits of base 64.

/// Numbers for drawing, in a quarter of the room that JSON would give them. "low" and "high" are
/// exact, and "codes" places each number between them: along the logarithm if `log` is asked for
/// and all are positive. The last code is for a number that is not finite. `unpack` in
/// web/basics.js is the reverse.
Json packed(const std::vector<double>& values, Precision precision, bool log = false);

}  // namespace gaintune
