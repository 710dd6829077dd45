// Seeded randomness that is the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace gaintune {

/// The SplitMix64 generator (Steele, Lea and Flood 2014).
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    state_ += 0x9e3779b97f4a7c15U;
    uint64_t mixed = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::sin(2 * std::numbers::pi * uniform());
  }

 private:
  uint64_t state_;
};

/// The seed of one of many unrelated streams under `seed`.
inline uint64_t derive_seed(uint64_t seed, uint64_t stream) {
  return Random(Random(seed).bits() ^ stream).bits();
}

}  // namespace gaintune
