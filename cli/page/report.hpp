#pragma once

#include "cli/common/arguments.hpp"

namespace gaintune {

Exit report_command(const Arguments& arguments);

}  // namespace gaintune
