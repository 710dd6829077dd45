/* In a package that holds builds for several levels of CPU, this is bin/gaintune. It becomes the
 * best build that this CPU can run. */
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void become(const char* prefix, const char* program, char** words) {
  char path[8192];
  snprintf(path, sizeof path, "%s/%s", prefix, program);
  execv(path, words);
}

#define TRY(level) \
  if (__builtin_cpu_supports(level)) become(prefix, "lib/gaintune/" level "/gaintune", words);

int main(int count, char** words) {
  (void)count;
  char* own = realpath("/proc/self/exe", NULL);
  if (own != NULL) {
    const char* prefix = dirname(dirname(own));
    TRIES
    become(prefix, "libexec/gaintune", words);
  }
  perror("gaintune: cannot start libexec/gaintune");
  free(own);
  return 1;
}
