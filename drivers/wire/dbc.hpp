// DBC files, which say where each signal lies in the frames of a CAN bus, and the packing of
// values by them. Names and units keep the file's bytes, whatever its encoding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gaintune {

constexpr size_t largest_dbc = size_t{16} << 20;

struct DbcValueName {
  double raw = 0;
  std::string name = {};
};

/// value = raw * factor + offset
struct DbcSignal {
  enum class Kind { unsigned_integer, signed_integer, float32, float64 };

  std::string name = {};
  std::string short_name = {};  ///< On the SG_ line, where some tools cut it to 32 characters.
  /// 8 * byte + bit: of the lowest bit if little-endian, of the highest if big-endian.
  uint32_t start = 0;
  uint32_t length = 0;  ///< In bits.
  bool big_endian = false;
  Kind kind = Kind::unsigned_integer;
  double factor = 1;
  double offset = 0;
  double min = 0;  ///< With `max`: both 0 if no range is set.
  double max = 0;
  std::string unit = {};
  std::vector<DbcValueName> value_names = {};
  bool multiplexer = false;
  std::optional<uint64_t> page = {};  ///< Present only when the multiplexer has this raw value.

  bool floating() const { return kind == Kind::float32 || kind == Kind::float64; }
};

struct DbcMessage {
  std::string name = {};
  std::string short_name = {};
  uint32_t id = 0;  ///< As on the bus, without the file's mark in bit 31.
  bool extended = false;
  uint32_t length = 0;  ///< In bytes.
  std::vector<DbcSignal> signals = {};
  /// Why the message cannot be used, as "line N: cause"; empty if it can.
  std::string fault = {};
};

struct Dbc {
  std::vector<DbcMessage> messages = {};
};

/// Throws InputError, "line N: cause", for bad syntax. A message that is well written but
/// unusable (CAN FD, extended multiplexing, overlapping signals) only gets a `fault`.
Dbc parse_dbc(std::string_view text);

// By name or short name; null if there is none.
const DbcMessage* find_message(const Dbc& dbc, std::string_view name);
const DbcSignal* find_signal(const DbcMessage& message, std::string_view name);

/// Throws InputError if the name is unknown or the message has a fault.
const DbcMessage& message_named(const Dbc& dbc, std::string_view name);
/// Throws InputError if the name is unknown.
const DbcSignal& signal_named(const DbcMessage& message, std::string_view name);

/// The physical value of a VAL_ name. Throws InputError if the name stands for several.
std::optional<double> value_named(const DbcSignal& signal, std::string_view name);

using DbcValues = std::vector<std::pair<const DbcSignal*, double>>;

// The rest take signals that point into `message`, and throw std::runtime_error if it has a fault.

/// Nothing if `data` is too short for the signal or holds another page. A float is passed on as
/// it came, so it may be NaN or infinite.
std::optional<double> decode_signal(const DbcMessage& message, const DbcSignal& signal,
                                    std::span<const uint8_t> data);

/// Rounds each value to the nearest raw one, sets the multiplexer to the page of the signals, and
/// leaves the others at raw 0. Throws for a value that is not finite, is outside a set range or
/// does not fit its bits, for a signal given twice, and for signals of different pages.
std::vector<uint8_t> encode_message(const DbcMessage& message, const DbcValues& values);

/// Every signal in the frame that encode_message makes of `values`, in the file's order. Of the
/// numbers, only the multiplexer's counts; if nothing chooses a page, it is page 0.
std::vector<const DbcSignal*> page_of(const DbcMessage& message, const DbcValues& values);

}  // namespace gaintune
