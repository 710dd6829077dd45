#pragma once

namespace gaintune {

/// All of the program. It is a shared library, so that the dynamic loader can pick the build that
/// suits the CPU.
[[gnu::visibility("default")]] int run_program(int argc, char** argv);

}  // namespace gaintune
