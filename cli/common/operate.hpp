#pragma once

#include "cli/common/location.hpp"
#include "core/operations/operations.hpp"

namespace gaintune {

/// One of the operations. A reader works on the database. A writer does so if it can have the
/// campaign's lock, and otherwise asks the holder, as one that steers always must.
Json perform(const std::string& name, const Json& params, const Location& location);

/// The operation `abort`, which must stop the rig even if the socket has been removed, or is full.
Json abort_run(const Json& params, const Location& location);

/// For reading more than one operation gives. The database is closed when this returns.
void read_campaign_at(const Location& location, const std::function<void(const Subject&)>& reader);

/// Performs it, and prints the result as --json and --csv ask.
Exit perform_and_show(const Arguments& arguments, const Json& params);
void show_result(const Arguments& arguments, const std::string& operation, const Json& result);

/// Answers a request of a running campaign's; see Service::reader_command.
std::string read_for_socket(std::string_view request);

}  // namespace gaintune
