#include "plugins/acquisitions/informed.hpp"

namespace gaintune {

struct PredictiveEntropySearch : Informed<suppose_place> {
  using Informed::Informed;
  static sdk::About about() {
    return described("Predictive Entropy Search: learn where the minimum lies");
  }
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::PredictiveEntropySearch)
