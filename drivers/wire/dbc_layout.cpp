#include "drivers/wire/dbc_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "drivers/wire/frame.hpp"

namespace gaintune {
namespace {

constexpr uint64_t every_bit = ~uint64_t{0};

uint64_t lowest_bits(uint32_t count) { return every_bit >> (64 - count); }

/// The bits up to the signal's far end, counted in its own byte order, in which it is one run.
uint64_t bits_through(const DbcSignal& signal) {
  return uint64_t{signal.big_endian ? signal.start ^ 7 : signal.start} + signal.length;
}

uint32_t float_bits(const DbcSignal& signal) {
  if (signal.kind == DbcSignal::Kind::float32) return 32;
  return signal.kind == DbcSignal::Kind::float64 ? 64 : 0;
}

std::string placement_fault(const DbcMessage& message) {
  for (const DbcSignal& signal : message.signals) {
    if (signal.length == 0) return fmt::format("{} has no bits", signal.name);
    if (bytes_needed(signal) > message.length) {
      return fmt::format("{} needs a frame of {} bytes, and this one has {}", signal.name,
                         bytes_needed(signal), message.length);
    }
    if (signal.floating() && float_bits(signal) != signal.length) {
      return fmt::format("{} has {} bits, but SIG_VALTYPE_ makes it a float of {}", signal.name,
                         signal.length, float_bits(signal));
    }
  }
  return "";
}

std::string multiplexing_fault(const DbcMessage& message) {
  const DbcSignal* multiplexer = nullptr;
  for (const DbcSignal& signal : message.signals) {
    if (!signal.multiplexer) continue;
    if (multiplexer != nullptr || signal.page) {
      return fmt::format("{} is a further multiplexer: extended multiplexing is not supported",
                         signal.name);
    }
    if (signal.floating()) return fmt::format("the multiplexer {} is a float", signal.name);
    multiplexer = &signal;
  }
  for (const DbcSignal& signal : message.signals) {
    if (!signal.page) continue;
    if (multiplexer == nullptr) {
      return fmt::format("{} is on page {}, but no signal is marked M as the multiplexer",
                         signal.name, *signal.page);
    }
    if (*signal.page > lowest_bits(multiplexer->length)) {
      return fmt::format("{} is on page {}, which the {} bits of {} cannot select", signal.name,
                         *signal.page, multiplexer->length, multiplexer->name);
    }
  }
  return "";
}

std::string overlap_fault(const DbcMessage& message) {
  uint64_t on_any_page = 0;
  uint64_t on_every_page = 0;
  std::unordered_map<uint64_t, uint64_t> on_page;
  for (const DbcSignal& signal : message.signals) {
    const uint64_t mask = place_bits(signal, every_bit);
    const uint64_t taken = signal.page ? on_every_page | on_page[*signal.page] : on_any_page;
    if ((mask & taken) != 0) {
      const auto first = std::ranges::find_if(message.signals, [&](const DbcSignal& other) {
        return (place_bits(other, every_bit) & mask) != 0 &&
               (!signal.page || !other.page || signal.page == other.page);
      });
      return fmt::format("{} and {} overlap", first->name, signal.name);
    }
    on_any_page |= mask;
    (signal.page ? on_page[*signal.page] : on_every_page) |= mask;
  }
  return "";
}

}  // namespace

uint64_t bytes_needed(const DbcSignal& signal) { return (bits_through(signal) + 7) / 8; }

uint64_t extract_bits(const DbcSignal& signal, uint64_t frame) {
  const uint64_t shifted = signal.big_endian
                               ? __builtin_bswap64(frame) >> (64 - bits_through(signal))
                               : frame >> signal.start;
  return shifted & lowest_bits(signal.length);
}

uint64_t place_bits(const DbcSignal& signal, uint64_t bits) {
  bits &= lowest_bits(signal.length);
  return signal.big_endian ? __builtin_bswap64(bits << (64 - bits_through(signal)))
                           : bits << signal.start;
}

std::string layout_fault(const DbcMessage& message) {
  if (message.length > longest_frame) {
    return fmt::format("it has {} bytes, and classic CAN carries {} (CAN FD is not supported)",
                       message.length, longest_frame);
  }
  // Each check relies on those before it.
  for (const auto check : {placement_fault, multiplexing_fault, overlap_fault}) {
    if (std::string fault = check(message); !fault.empty()) return fault;
  }
  return "";
}

}  // namespace gaintune
