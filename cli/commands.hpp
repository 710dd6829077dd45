#pragma once

#include "arguments.hpp"

namespace gaintune {

Exit run_command(const Arguments& arguments);
Exit init_command(const Arguments& arguments);
Exit check_command(const Arguments& arguments);
Exit plugins_command(const Arguments& arguments);
/// For each command that is one of the engine's operations.
Exit operation_command(const Arguments& arguments);

}  // namespace gaintune
