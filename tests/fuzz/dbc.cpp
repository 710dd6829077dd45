// libFuzzer target: the input is a DBC file, whose usable messages are then unpacked and packed.
#include "drivers/wire/dbc.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "drivers/wire/frame.hpp"
#include "gaintune/value.hpp"
#include "require.hpp"

namespace gaintune {
namespace {

/// Whether the scaling loses so little in doubles that a value leads back to its raw number.
bool scales_reversibly(const DbcSignal& signal) {
  if (signal.factor == 1 && signal.offset == 0) return signal.length <= 53;
  const double step = std::abs(signal.factor);
  return signal.kind <= DbcSignal::Kind::signed_integer && signal.length <= 40 && step > 1e-100 &&
         step < 1e100 && std::abs(signal.offset) < step * 1e9;
}

bool must_be_accepted(const DbcSignal& signal, double value) {
  const bool unset = signal.min == 0 && signal.max == 0;
  return scales_reversibly(signal) && std::isfinite(value) &&
         (unset || (value >= signal.min && value <= signal.max));
}

void check_round_trip(const DbcMessage& message, const std::vector<uint8_t>& data) {
  DbcValues values;
  for (const DbcSignal& signal : message.signals) {
    const auto value = decode_signal(message, signal, data);
    require(value || signal.page || data.size() < message.length,
            "a whole frame holds its signals");
    if (value && must_be_accepted(signal, *value)) values.emplace_back(&signal, *value);
  }
  const std::vector<uint8_t> packed = encode_message(message, values);
  require(packed.size() == message.length, "a frame has its message's length");
  for (const auto& [signal, value] : values) {
    require(decode_signal(message, *signal, packed) == value, "a value survives packing");
  }
  const auto page = page_of(message, values);
  for (const DbcSignal& signal : message.signals) {
    require(decode_signal(message, signal, packed).has_value() ==
                (std::count(page.begin(), page.end(), &signal) == 1),
            "page_of lists what the frame holds");
  }
}

void check_any_value(const DbcMessage& message, const DbcSignal& signal, double value) {
  std::vector<uint8_t> packed;
  try {
    packed = encode_message(message, {{&signal, value}});
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).find("cannot be") != std::string_view::npos ||
                (message.name + signal.name).find('\0') != std::string::npos,
            "a refusal is about the value");
    return;
  }
  const auto back = decode_signal(message, signal, packed);
  require(back && std::isfinite(value), "what is accepted is finite and can be read");
  if (scales_reversibly(signal) && signal.kind <= DbcSignal::Kind::signed_integer) {
    require(std::abs(*back - value) <= 0.51 * std::abs(signal.factor), "nothing is clamped");
  }
}

void check_message(const DbcMessage& message, std::mt19937_64& random) {
  require(message.length <= longest_frame &&
              message.id <= (message.extended ? highest_extended_id : highest_standard_id),
          "a usable message fits classic CAN");
  for (const size_t size : {size_t{message.length}, size_t{random() % 10}}) {
    std::vector<uint8_t> data(size);
    for (uint8_t& byte : data) byte = static_cast<uint8_t>(random());
    check_round_trip(message, data);
  }
  for (const DbcSignal& signal : message.signals) {
    require(find_signal(message, signal.name) == &signal, "a name leads to one signal");
    const double raw = std::ldexp(random() % 2 == 1 ? 1 : -1, static_cast<int>(random() % 66));
    check_any_value(
        message, signal,
        (raw - static_cast<double>(random() % 3) * 0.4) * signal.factor + signal.offset);
    check_any_value(message, signal, signal.max);
    if (signal.value_names.empty()) continue;
    try {
      require(value_named(signal, signal.value_names[0].name).has_value(), "a name has a value");
    } catch (const InputError&) {
      require(signal.value_names.size() > 1, "a lone name is not ambiguous");
    }
  }
}

}  // namespace
}  // namespace gaintune

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  gaintune::Dbc dbc;
  try {
    dbc = gaintune::parse_dbc(text);
  } catch (const gaintune::InputError& error) {
    require(std::string_view(error.what()).starts_with("line "), "a refusal names its line");
    return 0;
  }
  std::mt19937_64 random(std::hash<std::string_view>()(text));
  for (const auto& message : dbc.messages) {
    if (message.fault.empty()) gaintune::check_message(message, random);
  }
  return 0;
}
