#include "gaintune/random.hpp"

#include "gaintune/acquisition.hpp"

namespace gaintune {

class UniformDraw {
 public:
  static sdk::About about() { return {"1.0", "uniformly random points, as a baseline"}; }

  UniformDraw(Value /*settings*/, const gt_context& context) : dimensions_(context.dimensions) {}

  void draw(uint64_t seed, double* point) const {
    Random random(seed);
    std::generate_n(point, dimensions_, [&] { return random.uniform(); });
  }

 private:
  size_t dimensions_;
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::UniformDraw)
