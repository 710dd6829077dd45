// Serial ports, through the kernel's own interface: Asio's open is neither exclusive nor safe for
// another owner's settings, and knows only the customary baud rates.
#pragma once

#include <optional>
#include <string>

#include "core/posix/descriptor.hpp"

namespace gaintune {

struct TtySettings {
  enum class Parity { none, even, odd };
  std::string path;
  unsigned baud = 115200;
  int bits = 8;
  Parity parity = Parity::none;
  int stop_bits = 1;
  std::optional<bool> dtr = {}, rts = {};
};

/// Raw, non-blocking and ours alone. Throws std::runtime_error, saying what to do.
Descriptor open_tty(const TtySettings& settings);

/// It has modem lines, so opening it may have reset the device.
bool is_real_tty(int descriptor);
/// Drops what has not yet left. True if there was any.
bool drop_tty_output(int descriptor);

}  // namespace gaintune
