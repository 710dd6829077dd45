#pragma once

#include "cli/common/location.hpp"

namespace gaintune {

std::vector<CommandLine> command_lines();

Exit run_command(const Arguments& arguments);
Exit init_command(const Arguments& arguments);
Exit check_command(const Arguments& arguments);
Exit try_command(const Arguments& arguments);
Exit confirm_command(const Arguments& arguments);
Exit apply_command(const Arguments& arguments);
Exit emulate_command(const Arguments& arguments);
Exit plugins_command(const Arguments& arguments);
Exit schema_command(const Arguments& arguments);
Exit manual_command(const Arguments& arguments);
Exit completion_command(const Arguments& arguments);
Exit tell_command(const Arguments& arguments);
Exit import_command(const Arguments& arguments);
Exit query_command(const Arguments& arguments);
Exit backup_command(const Arguments& arguments);
Exit predict_command(const Arguments& arguments);
Exit signals_command(const Arguments& arguments);
Exit abort_command(const Arguments& arguments);

/// For each command whose options are just its operation's params.
Exit operation_command(const Arguments& arguments);

/// The part of `check` that --rig adds.
Exit check_rig(const Location& location, const Setup& setup);

}  // namespace gaintune
