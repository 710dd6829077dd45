#include "core/numerics/sobol.hpp"

#include <boost/random/sobol.hpp>
#include <vector>

#include "gaintune/random.hpp"

namespace gaintune {

Points clamped(Points points, const Box& box) {
  for (Index j = 0; j < points.cols(); ++j) {
    points.col(j) = points.col(j).cwiseMax(box.lower(j)).cwiseMin(box.upper(j));
  }
  return points;
}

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

Points scouting_points(const Box& box, Index spread, Index local, const Points& promising,
                       uint64_t seed) {
  // The spread overhangs the box, so that some of it lands on the faces, where optima often are.
  const Vector width = box.upper - box.lower;
  Points points(spread + local, width.size());
  points.topRows(spread) = sobol_points({box.lower - width / 20, box.upper + width / 20},
                                        derive_seed(seed, 0), 0, spread);
  Random random(derive_seed(seed, 1));
  for (Index i = 0; i < local; ++i) {
    const double reach = 0.3 * std::pow(0.01, random.uniform());
    for (Index j = 0; j < points.cols(); ++j) {
      points(spread + i, j) = promising(i % std::min<Index>(promising.rows(), 4), j) +
                              reach * width(j) * random.normal();
    }
  }
  return clamped(std::move(points), box);
}

}  // namespace gaintune
