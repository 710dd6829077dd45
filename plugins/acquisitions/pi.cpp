#include "core/numerics/normal.hpp"
#include "plugins/acquisitions/pointwise.hpp"

namespace gaintune {

struct ImprovementChance : Pointwise<log_chance_below> {
  using Pointwise::Pointwise;
  // Without a margin the surest improvement is a vanishing step from the best trial.
  static sdk::About about() { return {"1.0", "probability of improvement", {margin("0.05")}}; }
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::ImprovementChance)
