#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "drivers/wire/dbc.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

template <class Item>
const Item* find_dbc_item(const std::vector<Item>& items, std::string_view name) {
  auto found = std::ranges::find(items, name, &Item::name);
  if (found == items.end()) found = std::ranges::find(items, name, &Item::short_name);
  return found == items.end() ? nullptr : &*found;
}

template <class Item>
std::string suggest_dbc_item(const std::vector<Item>& items, std::string_view name) {
  Names known;
  for (const Item& item : items) known.push_back(item.name);
  return suggestion(std::string(name), known);
}

/// Some tools list a signed signal's names by bit pattern: 255 for -1 in eight bits.
double raw_of_value_name(const DbcSignal& signal, double listed_raw) {
  if (signal.kind != DbcSignal::Kind::signed_integer) return listed_raw;
  const double patterns = std::exp2(signal.length);
  return listed_raw >= patterns / 2 && listed_raw < patterns ? listed_raw - patterns : listed_raw;
}

}  // namespace

const DbcMessage* find_message(const Dbc& dbc, std::string_view name) {
  return find_dbc_item(dbc.messages, name);
}

const DbcSignal* find_signal(const DbcMessage& message, std::string_view name) {
  return find_dbc_item(message.signals, name);
}

const DbcMessage& message_named(const Dbc& dbc, std::string_view name) {
  const DbcMessage* message = find_message(dbc, name);
  if (message == nullptr) {
    throw InputError(fmt::format("the DBC file has no message \"{}\"{}", name,
                                 suggest_dbc_item(dbc.messages, name)));
  }
  if (!message->fault.empty()) {
    throw InputError(fmt::format("message {} cannot be used: {}", name, message->fault));
  }
  return *message;
}

const DbcSignal& signal_named(const DbcMessage& message, std::string_view name) {
  if (const DbcSignal* signal = find_signal(message, name)) return *signal;
  throw InputError(fmt::format("message {} has no signal \"{}\"{}", message.name, name,
                               suggest_dbc_item(message.signals, name)));
}

std::optional<double> value_named(const DbcSignal& signal, std::string_view name) {
  std::optional<double> found;
  for (const DbcValueName& entry : signal.value_names) {
    if (entry.name != name) continue;
    const double value = raw_of_value_name(signal, entry.raw) * signal.factor + signal.offset;
    if (found && *found != value) {
      throw InputError(fmt::format("\"{}\" stands for both {} and {} in {}; give the number", name,
                                   *found, value, signal.name));
    }
    found = value;
  }
  return found;
}

}  // namespace gaintune
