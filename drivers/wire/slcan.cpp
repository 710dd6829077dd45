#include "drivers/wire/slcan.hpp"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>

namespace gaintune {
namespace {

constexpr size_t slcan_timestamp_digits = 4;

size_t slcan_id_digits(const Frame& frame) { return frame.extended ? 8 : 3; }

bool fits_classic_can(const Frame& frame) {
  return frame.id <= highest_id(frame.extended) && frame.data.size() <= longest_frame;
}

std::optional<uint32_t> take_hex_digits(std::string_view& rest, size_t count) {
  if (rest.size() < count) return std::nullopt;
  uint32_t value = 0;
  const char* const end = rest.data() + count;
  if (std::from_chars(rest.data(), end, value, 16).ptr != end) return std::nullopt;
  rest.remove_prefix(count);
  return value;
}

}  // namespace

std::string slcan_text(const Frame& frame) {
  if (!fits_classic_can(frame)) {
    throw std::invalid_argument(
        fmt::format("CAN has no frame with the {}-bit id {:#x} and {} bytes",
                    frame.extended ? 29 : 11, frame.id, frame.data.size()));
  }
  const char type = frame.remote ? (frame.extended ? 'R' : 'r') : (frame.extended ? 'T' : 't');
  std::string text =
      fmt::format("{}{:0{}X}{}", type, frame.id, slcan_id_digits(frame), frame.data.size());
  if (!frame.remote) {
    for (const uint8_t byte : frame.data) text += fmt::format("{:02X}", byte);
  }
  return text + '\r';
}

std::optional<Frame> parse_slcan(std::string_view line) {
  if (line.find_first_of("tTrR") != 0) return std::nullopt;
  Frame frame{.extended = line[0] == 'T' || line[0] == 'R',
              .remote = line[0] == 'r' || line[0] == 'R'};
  line.remove_prefix(1);
  const auto id = take_hex_digits(line, slcan_id_digits(frame));
  const auto length = take_hex_digits(line, 1);
  if (!id || !length) return std::nullopt;
  frame.id = *id;
  frame.data.resize(*length);
  if (!fits_classic_can(frame)) return std::nullopt;
  if (!frame.remote) {
    for (uint8_t& byte : frame.data) {
      const auto value = take_hex_digits(line, 2);
      if (!value) return std::nullopt;
      byte = static_cast<uint8_t>(*value);
    }
  }
  take_hex_digits(line, slcan_timestamp_digits);
  if (!line.empty()) return std::nullopt;
  return frame;
}

std::optional<char> slcan_rate_code(int64_t bitrate) {
  switch (bitrate) {
    case 10'000: return '0';
    case 20'000: return '1';
    case 50'000: return '2';
    case 100'000: return '3';
    case 125'000: return '4';
    case 250'000: return '5';
    case 500'000: return '6';
    case 1'000'000: return '8';
    default: return std::nullopt;
  }
}

}  // namespace gaintune
