#include "plugins/acquisitions/informed.hpp"

namespace gaintune {

struct MaxValueEntropySearch : Informed<suppose_value> {
  using Informed::Informed;
  static sdk::About about() {
    return described("Max-value Entropy Search, as GIBBON: learn how low the minimum is");
  }
};

}  // namespace gaintune

GAINTUNE_ACQUISITION(gaintune::MaxValueEntropySearch)
