#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "drivers/wire/dbc.hpp"
#include "drivers/wire/dbc_layout.hpp"
#include "drivers/wire/frame.hpp"

namespace gaintune {
namespace {

using SignalKind = DbcSignal::Kind;

void require_usable(const DbcMessage& message) {
  if (message.fault.empty()) return;
  throw std::runtime_error(
      fmt::format("message {} cannot be used: {}", message.name, message.fault));
}

const DbcSignal* multiplexer_of(const DbcMessage& message) {
  const auto found = std::ranges::find(message.signals, true, &DbcSignal::multiplexer);
  return found == message.signals.end() ? nullptr : &*found;
}

double raw_of_bits(const DbcSignal& signal, uint64_t bits) {
  switch (signal.kind) {
    case SignalKind::float32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case SignalKind::float64: return std::bit_cast<double>(bits);
    case SignalKind::signed_integer: {
      const uint32_t spare = 64 - signal.length;
      return static_cast<double>(static_cast<int64_t>(bits << spare) >> spare);
    }
    default: return static_cast<double>(bits);
  }
}

/// The least and the greatest raw value that both the signal and a double can hold.
std::pair<double, double> raw_limits(const DbcSignal& signal) {
  const auto both_signs = [](double most) { return std::pair(-most, most); };
  if (signal.kind == SignalKind::float32) return both_signs(std::numeric_limits<float>::max());
  if (signal.kind == SignalKind::float64) return both_signs(std::numeric_limits<double>::max());
  const bool is_signed = signal.kind == SignalKind::signed_integer;
  const double beyond = std::ldexp(1.0, static_cast<int>(signal.length) - (is_signed ? 1 : 0));
  // Past 53 bits, beyond - 1 would round back up to beyond.
  return {is_signed ? -beyond : 0, std::floor(std::nextafter(beyond, 0.0))};
}

bool has_set_range(const DbcSignal& signal) { return signal.min != 0 || signal.max != 0; }

bool within_set_range(const DbcSignal& signal, double value) {
  // In doubles 3 * 0.1 is above 0.3, yet a range that ends at 0.3 is meant to hold that step.
  const auto slack = [&](double bound) {
    return 4 * std::numeric_limits<double>::epsilon() *
           std::max(std::abs(bound), std::abs(signal.offset));
  };
  return value >= signal.min - slack(signal.min) && value <= signal.max + slack(signal.max);
}

std::string range_of_bits(const DbcSignal& signal) {
  const auto [least, most] = raw_limits(signal);
  const double one_end = least * signal.factor + signal.offset;
  const double other_end = most * signal.factor + signal.offset;
  return fmt::format("its {} bits hold {:.15g} to {:.15g}", signal.length,
                     std::min(one_end, other_end), std::max(one_end, other_end));
}

std::string range_in_file(const DbcSignal& signal) {
  return fmt::format("the DBC file allows {} to {}", signal.min, signal.max);
}

uint64_t bits_of_value(const DbcMessage& message, const DbcSignal& signal, double value) {
  const auto refusal = [&](const std::string& why) {
    return std::runtime_error(
        fmt::format("{}.{} cannot be {}: {}", message.name, signal.name, value, why));
  };
  if (!std::isfinite(value)) {
    throw refusal("it must be finite, and " +
                  (has_set_range(signal) ? range_in_file(signal) : range_of_bits(signal)));
  }
  if (has_set_range(signal) && !within_set_range(signal, value)) {
    throw refusal(range_in_file(signal));
  }
  if (signal.factor == 0) throw refusal("the DBC file gives it a factor of 0");

  const double exact = (value - signal.offset) / signal.factor;
  const double raw = signal.floating() ? exact : std::round(exact);
  const auto [least, most] = raw_limits(signal);
  if (raw < least || raw > most) throw refusal(range_of_bits(signal));
  switch (signal.kind) {
    case SignalKind::float32: return std::bit_cast<uint32_t>(static_cast<float>(raw));
    case SignalKind::float64: return std::bit_cast<uint64_t>(raw);
    case SignalKind::signed_integer:
      // Through its place and back, to drop the copies of the sign above the signal's width.
      return extract_bits(signal, place_bits(signal, static_cast<int64_t>(raw)));
    default: return static_cast<uint64_t>(raw);
  }
}

uint64_t chosen_page(const DbcMessage& message, const DbcValues& values) {
  const DbcSignal* chooser = nullptr;
  uint64_t chosen = 0;
  for (const auto& [signal, value] : values) {
    if (!signal->multiplexer && !signal->page) continue;
    const uint64_t page = signal->page ? *signal->page : bits_of_value(message, *signal, value);
    if (chooser != nullptr && page != chosen) {
      throw std::runtime_error(
          fmt::format("{} (page {}) and {} (page {}) cannot travel in one frame of {}",
                      chooser->name, chosen, signal->name, page, message.name));
    }
    chooser = signal;
    chosen = page;
  }
  return chosen;
}

}  // namespace

std::optional<double> decode_signal(const DbcMessage& message, const DbcSignal& signal,
                                    std::span<const uint8_t> data) {
  require_usable(message);
  if (bytes_needed(signal) > data.size()) return std::nullopt;
  uint64_t frame = 0;
  for (size_t i = 0; i < std::min(data.size(), longest_frame); ++i) {
    frame |= uint64_t{data[i]} << (8 * i);
  }
  if (signal.page) {
    const DbcSignal& multiplexer = *multiplexer_of(message);
    if (bytes_needed(multiplexer) > data.size()) return std::nullopt;
    if (extract_bits(multiplexer, frame) != *signal.page) return std::nullopt;
  }
  return raw_of_bits(signal, extract_bits(signal, frame)) * signal.factor + signal.offset;
}

std::vector<uint8_t> encode_message(const DbcMessage& message, const DbcValues& values) {
  require_usable(message);
  const uint64_t page = chosen_page(message, values);
  const DbcSignal* multiplexer = multiplexer_of(message);
  uint64_t frame = multiplexer != nullptr ? place_bits(*multiplexer, page) : 0;
  uint64_t written = 0;
  for (const auto& [signal, value] : values) {
    const uint64_t lowest_bit = place_bits(*signal, 1);
    if ((written & lowest_bit) != 0) {
      throw std::runtime_error(fmt::format("{}.{} is given twice", message.name, signal->name));
    }
    written |= lowest_bit;
    frame |= place_bits(*signal, bits_of_value(message, *signal, value));
  }
  std::vector<uint8_t> data(message.length);
  for (size_t i = 0; i < data.size(); ++i) data[i] = static_cast<uint8_t>(frame >> (8 * i));
  return data;
}

std::vector<const DbcSignal*> page_of(const DbcMessage& message, const DbcValues& values) {
  require_usable(message);
  const uint64_t page = chosen_page(message, values);
  std::vector<const DbcSignal*> signals;
  for (const DbcSignal& signal : message.signals) {
    if (!signal.page || *signal.page == page) signals.push_back(&signal);
  }
  return signals;
}

}  // namespace gaintune
