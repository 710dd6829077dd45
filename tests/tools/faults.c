/* Preloaded beneath the real program. It counts the calls by which the engine changes the world,
 * and at call number FAULT_AT it does what FAULT says:
 *
 *   kill   the engine dies of SIGKILL, before the call
 *   full   from then on, each write that would make a file longer fails with ENOSPC
 *   broken from then on, each write to the database fails with EIO
 *
 * It then creates the file FAULT_MARK. The engine's children are left alone. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name) (__extension__(__typeof__(name)*) dlsym(RTLD_NEXT, #name))

static pid_t engine;
static long calls_left;
static int kills, breaks;
static const char* mark;

__attribute__((constructor)) static void arm(void) {
  const char* at = getenv("FAULT_AT");
  const char* fault = getenv("FAULT");
  mark = getenv("FAULT_MARK");
  if (at == NULL || fault == NULL || mark == NULL) return;
  engine = getpid();
  calls_left = strtol(at, NULL, 10);
  kills = strcmp(fault, "kill") == 0;
  breaks = strcmp(fault, "broken") == 0;
  unsetenv("FAULT_AT");
}

/* True once the fault has struck. */
static int step(void) {
  if (getpid() != engine || --calls_left > 0) return 0;
  if (calls_left == 0) close(creat(mark, 0600));
  if (kills) raise(SIGKILL);
  return 1;
}

EXPORTED ssize_t pwrite64(int fd, const void* buf, size_t n, off64_t offset) {
  struct stat file;
  if (step() && (breaks || (fstat(fd, &file) == 0 && offset + (off64_t)n > file.st_size))) {
    errno = breaks ? EIO : ENOSPC;
    return -1;
  }
  return NEXT(pwrite64)(fd, buf, n, offset);
}

EXPORTED ssize_t write(int fd, const void* buf, size_t n) {
  step();
  return NEXT(write)(fd, buf, n);
}

EXPORTED int fdatasync(int fildes) {
  step();
  return fildes < 0; /* a kill cannot tell whether the disk was flushed, so spare the time */
}

EXPORTED int fsync(int fd) { return fdatasync(fd); }

EXPORTED int unlink(const char* name) {
  step();
  return NEXT(unlink)(name);
}

EXPORTED pid_t fork(void) {
  step();
  return NEXT(fork)();
}
