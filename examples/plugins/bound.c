/* An acquisition in plain C: it seeks the lowest of the mean less some deviations. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gaintune/plugin.h"

typedef struct {
  double deviations;
  const gt_model* model;
} Bound;

static gt_result lack_memory(gt_error* error) {
  snprintf(error->text, sizeof error->text, "out of memory");
  return GT_FAILED;
}

static void* create(const gt_value* settings, const gt_context* context, gt_error* error) {
  (void)context;
  Bound* self = calloc(1, sizeof *self);
  if (self == NULL) {
    lack_memory(error);
    return NULL;
  }
  for (size_t i = 0; i < settings->count; ++i) {
    if (strcmp(settings->items[i].key, "deviations") == 0)
      self->deviations = settings->items[i].number;
  }
  return self;
}

static gt_result prepare(void* self, const gt_model* model, uint64_t seed, gt_error* error) {
  (void)seed, (void)error;
  ((Bound*)self)->model = model;
  return GT_OK;
}

static gt_result score(void* self, const double* points, size_t count, double* out,
                       double* gradient, gt_error* error) {
  const double deviations = ((Bound*)self)->deviations;
  const gt_model* model = ((Bound*)self)->model;
  const size_t slopes = gradient != NULL ? count * model->dimensions : 0;
  double* variance = calloc(count + slopes, sizeof *variance);
  if (variance == NULL) return lack_memory(error);
  double* variance_slope = gradient != NULL ? variance + count : NULL;
  const gt_result result =
      model->predict(model->host, points, count, out, variance, gradient, variance_slope, error);
  for (size_t i = 0; i < count; ++i) out[i] = deviations * sqrt(variance[i]) - out[i];
  for (size_t k = 0; k < slopes; ++k)
    gradient[k] = deviations * variance_slope[k] / (2 * sqrt(variance[k % count])) - gradient[k];
  free(variance);
  return result;
}

const gt_plugin* gaintune_plugin(void) {
  static const gt_setting settings[] = {{"deviations", GT_NUMBER, "2", "how bold it is", 0}};
  static const gt_acquisition functions = {sizeof functions, prepare, score, NULL};
  static const gt_plugin plugin = {.interface_version = GT_INTERFACE_VERSION,
                                   .size = sizeof plugin,
                                   .kind = GT_ACQUISITION,
                                   .version = "0.1",
                                   .summary = "a lower confidence bound",
                                   .settings = settings,
                                   .setting_count = 1,
                                   .create = create,
                                   .destroy = free,
                                   .functions = &functions};
  return &plugin;
}
