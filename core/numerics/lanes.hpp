// As many doubles as fill one of this CPU's vector registers. Arithmetic is lane by lane, so a
// result never depends on where its data lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numbers>

namespace gaintune {

#if defined(__AVX512F__)
inline constexpr std::ptrdiff_t lane_count = 8;
#elif defined(__AVX__)
inline constexpr std::ptrdiff_t lane_count = 4;
#else
inline constexpr std::ptrdiff_t lane_count = 2;
#endif

using Lanes [[gnu::vector_size(sizeof(double) * lane_count)]] = double;
using LaneBits [[gnu::vector_size(sizeof(double) * lane_count)]] = uint64_t;

/// Reads no more than `available` numbers; the other lanes are 0.
inline Lanes load_lanes(const double* from, std::ptrdiff_t available = lane_count) {
  if (available >= lane_count) {
    Lanes all;
    std::memcpy(&all, from, sizeof all);
    return all;
  }
  Lanes some{};
#pragma GCC unroll 8
  for (std::ptrdiff_t i = 0; i < lane_count; ++i) some[i] = i < available ? from[i] : 0;
  return some;
}

inline void store_lanes(Lanes lanes, double* to, std::ptrdiff_t available = lane_count) {
  if (available >= lane_count) {
    std::memcpy(to, &lanes, sizeof lanes);
    return;
  }
#pragma GCC unroll 8
  for (std::ptrdiff_t i = 0; i < lane_count; ++i) {
    if (i < available) to[i] = lanes[i];
  }
}

inline double lane_sum(Lanes lanes) {
  double total = 0;
#pragma GCC unroll 8
  for (std::ptrdiff_t i = 0; i < lane_count; ++i) total += lanes[i];
  return total;
}

inline Lanes lane_root(Lanes x) {
  Lanes root;
#pragma GCC unroll 8
  for (std::ptrdiff_t i = 0; i < lane_count; ++i) root[i] = __builtin_sqrt(x[i]);
  return root;
}

/// exp(-x) for x >= 0. It stops falling at x = 100, past which the products that follow would
/// turn denormal, and slow.
inline Lanes lane_decay(Lanes x) {
  // exp(-x) = 2^k exp(r), with k whole and |r| <= log(2) / 2. Adding `shift` rounds to a whole
  // number, and leaves that in the lowest bits.
  constexpr double shift = 0x1.8p52;
  constexpr double ln2_head = 0x1.62e42fefa0000p-1;  // its products with k are exact
  constexpr double ln2_tail = 0x1.cf79abc9e3b3ap-40;
  x = x > 100 ? Lanes{} + 100 : x;
  const Lanes shifted = shift - x * std::numbers::log2e;
  const Lanes k = shifted - shift;
  const Lanes r = (-x - k * ln2_head) - k * ln2_tail;
  // Taylor's series, in even and odd halves that do not wait for each other.
  const Lanes s = r * r;
  Lanes even = s * (1.0 / 479001600) + 1.0 / 3628800;
  Lanes odd = s * (1.0 / 39916800) + 1.0 / 362880;
  even = (((even * s + 1.0 / 40320) * s + 1.0 / 720) * s + 1.0 / 24) * s + 0.5;
  odd = (((odd * s + 1.0 / 5040) * s + 1.0 / 120) * s + 1.0 / 6) * s + 1;
  const Lanes series = (even * r + odd) * r + 1;
  return series * __builtin_bit_cast(Lanes, (__builtin_bit_cast(LaneBits, shifted) + 1023) << 52U);
}

/// log(x) for finite x >= 1.
inline Lanes lane_log(Lanes x) {
  // x = 2^k m, with m within a factor of root 2 from 1, and log(m) = 2 atanh((m - 1) / (m + 1)).
  constexpr auto root_half = __builtin_bit_cast(uint64_t, std::numbers::sqrt2 / 2);
  constexpr auto two_to_52 = __builtin_bit_cast(uint64_t, 0x1p52);
  const auto bits = __builtin_bit_cast(LaneBits, x);
  const LaneBits k = (bits - root_half) >> 52U;
  const auto m = __builtin_bit_cast(Lanes, bits - (k << 52U));
  const Lanes t = (m - 1) / (m + 1);
  Lanes series{};
#pragma GCC unroll 10
  for (int power = 19; power > 0; power -= 2) series = series * (t * t) + 2.0 / power;
  return t * series + (__builtin_bit_cast(Lanes, k | two_to_52) - 0x1p52) * std::numbers::ln2;
}

}  // namespace gaintune
