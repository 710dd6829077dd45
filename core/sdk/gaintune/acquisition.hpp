// An acquisition function as a C++ class. Its members are those of gt_acquisition, without `self`
// and `error`: `prepare` and `score`, or else `draw`.
#pragma once

#include "gaintune/glue.hpp"

namespace gaintune::sdk {

template <class Rule>
const gt_plugin* export_acquisition() {
  static gt_acquisition functions{sizeof(gt_acquisition), nullptr, nullptr, nullptr};
  if constexpr (requires { &Rule::draw; }) {
    functions.draw = forward<Rule, &Rule::draw, uint64_t, double*>;
  } else {
    functions.prepare = forward<Rule, &Rule::prepare, const gt_model*, uint64_t>;
    functions.score = forward<Rule, &Rule::score, const double*, size_t, double*, double*>;
  }
  return describe<Rule>(GT_ACQUISITION, &functions);
}

}  // namespace gaintune::sdk

#define GAINTUNE_ACQUISITION(Class) \
  const gt_plugin* gaintune_plugin() { return gaintune::sdk::export_acquisition<Class>(); }
