#pragma once

#include "core/posix/descriptor.hpp"

namespace gaintune {

/// The process that owns the rig. It runs episodes as the engine orders over `socket`, and stops
/// the rig when told to, when a limit is crossed, and when the engine dies or falls silent.
void run_worker(Descriptor socket);

}  // namespace gaintune
