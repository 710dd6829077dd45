/* For the faulty plugins. A test orders a fault by making a file in the campaign's folder. */
#ifndef GAINTUNE_TESTS_MISBEHAVE_H
#define GAINTUNE_TESTS_MISBEHAVE_H

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gaintune/plugin.h"

static void* keep_folder(const gt_value* settings, const gt_context* context, gt_error* error) {
  (void)settings, (void)error;
  return strdup(context->folder);
}

/* Whether the file FAULT-always exists, or FAULT-once, which is then removed. */
static int ordered(const void* folder, const char* fault) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s-once", (const char*)folder, fault);
  if (unlink(path) == 0) return 1;
  snprintf(path, sizeof path, "%s/%s-always", (const char*)folder, fault);
  return access(path, F_OK) == 0;
}

static gt_result misbehave(const void* folder, gt_error* error) {
  if (ordered(folder, "crash")) abort();
  if (ordered(folder, "hang")) {
    for (;;) pause();
  }
  if (!ordered(folder, "fail")) return GT_OK;
  snprintf(error->text, sizeof error->text, "ordered to fail");
  return GT_FAILED;
}

#endif
