#include "core/numerics/normal.hpp"
#include "plugins/acquisitions/pointwise.hpp"

namespace gaintune {

struct ExpectedImprovement : Pointwise<log_expected_improvement> {
  using Pointwise::Pointwise;
  static sdk::About about() {
    return {"1.0", "expected improvement, in its logarithmic form", {margin("0")}};
  }
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::ExpectedImprovement)
