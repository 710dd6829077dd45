// A driver as a C++ class. Its members are those of gt_driver, without `self` and `error`;
// `signals` returns a NameList and `physical` a bool.
#pragma once

#include "gaintune/glue.hpp"

namespace gaintune::sdk {

template <class Driver>
const gt_plugin* export_driver() {
  static const gt_driver functions{
      sizeof(gt_driver),
      [](void* self) { return static_cast<Driver*>(self)->signals().view(); },
      [](void* self) { return static_cast<Driver*>(self)->physical() ? 1 : 0; },
      forward<Driver, &Driver::connect, const gt_sink*>,
      forward<Driver, &Driver::start, const gt_episode*>,
      forward<Driver, &Driver::poll, double>,
      forward<Driver, &Driver::stop, gt_stop*>};
  return describe<Driver>(GT_DRIVER, &functions);
}

}  // namespace gaintune::sdk

#define GAINTUNE_DRIVER(Class) \
  const gt_plugin* gaintune_plugin() { return gaintune::sdk::export_driver<Class>(); }
