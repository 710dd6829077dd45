// A driver as a C++ class. Its members are those of gt_driver, without `self` and `error`;
// `signals` returns a NameList, and `set` and `read` may be left out.
#pragma once

#include "gaintune/glue.hpp"

namespace gaintune::sdk {

template <class Driver>
const gt_plugin* export_driver() {
  static gt_driver functions{
      sizeof(gt_driver),
      [](void* self) { return static_cast<Driver*>(self)->signals().view(); },
      [](void* self) { return static_cast<Driver*>(self)->traits(); },
      forward<Driver, &Driver::connect, const gt_sink*>,
      forward<Driver, &Driver::start, const gt_episode*>,
      forward<Driver, &Driver::poll, double>,
      forward<Driver, &Driver::stop, gt_stop*>,
      nullptr,
      nullptr};
  if constexpr (requires { &Driver::set; })
    functions.set = forward<Driver, &Driver::set, const gt_episode*>;
  if constexpr (requires { &Driver::read; }) functions.read = forward<Driver, &Driver::read>;
  return describe<Driver>(GT_DRIVER, &functions);
}

}  // namespace gaintune::sdk

#define GAINTUNE_DRIVER(Class) \
  const gt_plugin* gaintune_plugin() { return gaintune::sdk::export_driver<Class>(); }
