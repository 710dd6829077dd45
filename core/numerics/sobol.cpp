#include "core/numerics/sobol.hpp"

#include <boost/random/sobol.hpp>
#include <vector>

#include "gaintune/random.hpp"

namespace gaintune {

Points sobol_points(const Box& box, uint64_t seed, Index first, Index count) {
  const Index dimensions = box.lower.size();
  Random random(seed);
  std::vector<uint64_t> shifts(dimensions);
  for (uint64_t& shift : shifts) shift = random.bits();

  // Boost leaves out the sequence's first point, the origin.
  boost::random::sobol sequence(dimensions);
  if (first > 1) sequence.seed(first - 1);
  Points points(count, dimensions);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < dimensions; ++j) {
      const uint64_t digits = (first + i == 0 ? 0 : sequence()) ^ shifts[j];
      const double unit = static_cast<double>(digits >> 11U) * 0x1p-53;
      points(i, j) = box.lower(j) + unit * (box.upper(j) - box.lower(j));
    }
  }
  return points;
}

}  // namespace gaintune
