/* A plant whose y is its last u, and which misbehaves at its fifth sample if ordered to. */
#include "misbehave.h"

static double held;

static gt_names inputs(void* self) {
  static const char* const names[] = {"u"};
  (void)self;
  return (gt_names){names, 1};
}

static gt_names sensors(void* self) {
  static const char* const names[] = {"y"};
  (void)self;
  return (gt_names){names, 1};
}

static gt_result reset(void* self, double dt, uint64_t seed, gt_error* error) {
  (void)self, (void)dt, (void)seed, (void)error;
  held = 0;
  return GT_OK;
}

static gt_result sense(void* self, double t, double* y, gt_error* error) {
  *y = held;
  return t == 4 ? misbehave(self, error) : GT_OK;
}

static gt_result advance(void* self, double t, const double* u, gt_error* error) {
  (void)self, (void)t, (void)error;
  held = *u;
  return GT_OK;
}

const gt_plugin* gaintune_plugin(void) {
  static const gt_plant plant = {sizeof plant, inputs, sensors, sensors,
                                 reset,        sense,  advance, NULL};
  static const gt_plugin plugin = {
      GT_INTERFACE_VERSION, sizeof plugin, GT_PLANT, "0", "faulty", NULL, 0,
      keep_folder,          free,          &plant};
  return &plugin;
}
