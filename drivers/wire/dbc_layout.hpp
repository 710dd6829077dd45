// Where a signal's bits lie. A frame is held as one word, with its first byte lowest.
#pragma once

#include <cstdint>
#include <string>

#include "drivers/wire/dbc.hpp"

namespace gaintune {

/// How long a frame must be to hold the signal.
uint64_t bytes_needed(const DbcSignal& signal);

// These need a signal of 1 to 64 bits that lies within eight bytes.
uint64_t extract_bits(const DbcSignal& signal, uint64_t frame);
/// The frame that has the lowest bits of `bits` in the signal's place, and 0 elsewhere.
uint64_t place_bits(const DbcSignal& signal, uint64_t bits);

/// Why the message cannot be packed into a classic frame without doubt; empty if it can.
std::string layout_fault(const DbcMessage& message);

}  // namespace gaintune
