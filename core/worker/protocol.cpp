#include "core/worker/protocol.hpp"

#include "core/posix/pack.hpp"

namespace gaintune {

std::string encode(const Command& command) { return pack(command); }
std::string encode(const Report& report) { return pack(report); }
Command decode_command(std::string_view bytes) { return unpack<Command>(bytes); }
Report decode_report(std::string_view bytes) { return unpack<Report>(bytes); }

}  // namespace gaintune
