// The first line is a pattern, and the rest is what a device sends.
#include "drivers/wire/lines.hpp"

#include <cmath>
#include <cstdint>

#include "require.hpp"

namespace {

using namespace gaintune;

Names lines_of(std::string_view bytes, size_t piece) {
  LineSplitter splitter;
  Names lines;
  for (size_t at = 0; at < bytes.size(); at += piece) {
    splitter.add(bytes.substr(at, piece));
    while (const auto line = splitter.next()) lines.emplace_back(*line);
  }
  return lines;
}

void check_fields(const std::string& line) {
  std::vector<LineField> fields;
  split_fields(line, fields);
  for (const LineField& field : fields) {
    if (!std::isfinite(field.value)) continue;
    const std::string sent = plain_number(field.value, 17);
    std::string_view rest = sent;
    const auto back = take_number(rest);
    require(back && rest.empty() && sent.find('e') == std::string::npos, "a number sent is plain");
    require(std::abs(*back - field.value) <= 1e-15 * std::abs(field.value) + 1e-20,
            "it reads back");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const Names lines = lines_of(bytes, size + 1);
  require(lines == lines_of(bytes, 1 + size % 61), "lines do not depend on how bytes arrive");
  for (const auto& line : lines) check_fields(line);
  if (lines.empty()) return 0;
  try {
    const Pattern pattern(lines[0].substr(0, 200));
    std::vector<double> numbers;
    for (const auto& line : lines)
      require(!pattern.match(line, numbers) || numbers.size() == pattern.names().size(),
              "a match fills each name");
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
