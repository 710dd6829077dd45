// A frame of classic CAN.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gaintune {

constexpr size_t longest_frame = 8;
constexpr uint32_t highest_standard_id = 0x7FF;
constexpr uint32_t highest_extended_id = 0x1FFFFFFF;

constexpr uint32_t highest_id(bool extended) {
  return extended ? highest_extended_id : highest_standard_id;
}

struct Frame {
  uint32_t id = 0;
  bool extended = false;  ///< The id has 29 bits, not 11.
  bool remote = false;    ///< A request for `data.size()` bytes, which carries none itself.
  std::vector<uint8_t> data = {};

  bool operator==(const Frame&) const = default;
};

}  // namespace gaintune
