/* Plugins that must be refused: FUTURE has a later interface, HOLLOW has no functions, and UNBOUND
 * needs a symbol that nothing defines. */
#include "gaintune/plugin.h"

#ifdef UNBOUND
void nowhere(void);
static void destroy(void* self) {
  (void)self;
  nowhere();
}
#endif

const gt_plugin* gaintune_plugin(void) {
  static gt_plugin plugin = {.interface_version = GT_INTERFACE_VERSION, .size = sizeof plugin};
#ifdef FUTURE
  plugin.interface_version = 99;
#endif
#ifdef UNBOUND
  plugin.destroy = destroy;
#endif
  return &plugin;
}
