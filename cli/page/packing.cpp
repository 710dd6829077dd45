#include "cli/page/packing.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace gaintune {

Json packed(const std::vector<double>& values, Precision precision, bool log) {
  constexpr const char* alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  log = log && low > 0;
  // Halved, so that no difference overflows.
  const auto scaled = [log](double value) { return log ? std::log(value) : value / 2; };
  const double from = scaled(low);
  const double span = scaled(high) - from;
  const int digits = static_cast<int>(precision);
  const unsigned missing = (1U << (6 * digits)) - 1;
  std::string codes;
  codes.reserve(values.size() * digits);
  for (const double value : values) {
    const double share = span > 0 ? (scaled(value) - from) / span : 0;
    const unsigned code = std::isfinite(value) ? std::lrint(share * (missing - 1)) : missing;
    for (int shift = 6 * (digits - 1); shift >= 0; shift -= 6)
      codes += alphabet[code >> shift & 63U];
  }
  return {
      {"low", low}, {"high", high}, {"log", log}, {"digits", digits}, {"codes", std::move(codes)}};
}

}  // namespace gaintune
