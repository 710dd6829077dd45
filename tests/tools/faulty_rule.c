/* An acquisition that prefers a high first coordinate, and misbehaves if ordered to. */
#include <math.h>

#include "misbehave.h"

static size_t dimensions;
static int spoilt;

static gt_result prepare(void* self, const gt_model* model, uint64_t seed, gt_error* error) {
  (void)seed;
  dimensions = model->dimensions;
  spoilt = ordered(self, "nan");
  return misbehave(self, error);
}

static gt_result score(void* self, const double* points, size_t count, double* out,
                       double* gradient, gt_error* error) {
  (void)self, (void)error;
  for (size_t i = 0; i < count; ++i) out[i] = spoilt ? NAN : points[i];
  for (size_t i = 0; gradient != NULL && i < count * dimensions; ++i) gradient[i] = i < count;
  return GT_OK;
}

const gt_plugin* gaintune_plugin(void) {
  static const gt_acquisition rule = {sizeof rule, prepare, score, NULL};
  static const gt_plugin plugin = {
      GT_INTERFACE_VERSION, sizeof plugin, GT_ACQUISITION, "0", "faulty", NULL, 0,
      keep_folder,          free,          &rule};
  return &plugin;
}
