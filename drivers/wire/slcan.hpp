// The text that serial CAN adapters speak (slcan, or Lawicel).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "drivers/wire/frame.hpp"

namespace gaintune {

/// With the closing CR. Throws std::invalid_argument for an id or a length that CAN cannot carry.
std::string slcan_text(const Frame& frame);

/// From one line without its ending. Nothing for acknowledgements, commands and damaged lines.
/// A timestamp is dropped.
std::optional<Frame> parse_slcan(std::string_view line);

/// The character after "S" that sets this rate, in bit/s, on every adapter. There is none for
/// 750000 or 800000: S7 means one or the other by make, and a node at the wrong rate jams the bus.
std::optional<char> slcan_rate_code(int64_t bitrate);

}  // namespace gaintune
