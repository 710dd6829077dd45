#pragma once

#include "location.hpp"

namespace gaintune {

Exit run_command(const Arguments& arguments);
Exit init_command(const Arguments& arguments);
Exit check_command(const Arguments& arguments);
Exit try_command(const Arguments& arguments);
Exit apply_command(const Arguments& arguments);
Exit emulate_command(const Arguments& arguments);
Exit plugins_command(const Arguments& arguments);
/// For each command that is one of the engine's operations.
Exit operation_command(const Arguments& arguments);

/// The part of `check` that --rig adds.
Exit check_rig(const Location& location, const Setup& setup);

}  // namespace gaintune
