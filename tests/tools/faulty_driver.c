/* The real serial driver, but that its poll misbehaves if ordered to. */
#include <dlfcn.h>

#include "misbehave.h"

static const gt_plugin* serial;
static void* folder;

static void* create(const gt_value* settings, const gt_context* context, gt_error* error) {
  folder = keep_folder(settings, context, error);
  return serial->create(settings, context, error);
}

static gt_result faulty_poll(void* self, double seconds, gt_error* error) {
  if (misbehave(folder, error) != GT_OK) return GT_FAILED;
  return ((const gt_driver*)serial->functions)->poll(self, seconds, error);
}

const gt_plugin* gaintune_plugin(void) {
  static gt_plugin plugin;
  static gt_driver driver;
  void* entry = dlsym(dlopen(SERIAL, RTLD_NOW), "gaintune_plugin");
  serial = (__extension__(const gt_plugin* (*)(void)) entry)();
  driver = *(const gt_driver*)serial->functions;
  driver.poll = faulty_poll;
  plugin = *serial;
  plugin.create = create;
  plugin.functions = &driver;
  return &plugin;
}
