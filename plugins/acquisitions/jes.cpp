#include "plugins/acquisitions/informed.hpp"

namespace gaintune {

struct JointEntropySearch : Informed<suppose_value_and_place> {
  using Informed::Informed;
  static sdk::About about() {
    return described("Joint Entropy Search: learn where the minimum lies, and how low it is");
  }
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::JointEntropySearch)
