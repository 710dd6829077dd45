#pragma once

#include <cstdio>
#include <cstdlib>

/// Unlike assert, it holds in a release build.
inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", property);
  std::abort();
}
