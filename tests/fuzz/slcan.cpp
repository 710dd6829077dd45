// libFuzzer target: the input is read as a line, and again as the fields of a frame.
#include "drivers/wire/slcan.hpp"

#include <cstring>

#include "gaintune/value.hpp"
#include "require.hpp"

namespace gaintune {
namespace {

void check_line(const std::string_view line) {
  const auto frame = parse_slcan(line);
  if (!frame) return;
  std::string text = slcan_text(*frame);
  text.pop_back();
  require(line.size() == text.size() || line.size() == text.size() + 4,
          "only a timestamp is dropped");
  require(line[0] == text[0] && lower_case(std::string(line)).starts_with(lower_case(text)),
          "a line that is read is written back the same");
}

void check_frame(const uint8_t* data, size_t size) {
  constexpr size_t header = 5;
  if (size < header || size > header + longest_frame) return;
  Frame frame{0, (data[4] & 1) != 0, (data[4] & 2) != 0, {data + header, data + size}};
  std::memcpy(&frame.id, data, sizeof frame.id);
  frame.id &= frame.extended ? highest_extended_id : highest_standard_id;
  if (frame.remote) frame.data.assign(frame.data.size(), 0);
  const std::string text = slcan_text(frame);
  require(text.back() == '\r' && parse_slcan(text.substr(0, text.size() - 1)) == frame,
          "a frame that is written is read back the same");
}

}  // namespace
}  // namespace gaintune

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  gaintune::check_line({reinterpret_cast<const char*>(data), size});
  gaintune::check_frame(data, size);
  return 0;
}
