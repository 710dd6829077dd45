#include "node.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstring>
#include <fstream>

namespace gaintune {
namespace {

template <class Action>
auto at(Value place, const Action& action, const std::string& prefix = "") -> decltype(action()) {
  try {
    return action();
  } catch (const InputError& error) {
    place.fail(prefix + error.what());
  }
}

Dbc load_dbc(Value setting, const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / setting.text();
  std::error_code error;
  std::string text(std::min<size_t>(file_size(path, error), largest_dbc + 1), '\0');
  if (error || !std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) {
    setting.fail(fmt::format("cannot read {}: {}", path.string(),
                             error ? error.message() : std::strerror(errno)));
  }
  return at(
      setting, [&] { return parse_dbc(text); }, setting.text() + ": ");
}

std::optional<uint32_t> from_hex(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<double> NodeSignal::in(const Frame& frame) const {
  return message.is(frame) ? decode_signal(*message.layout, *layout, frame.data) : std::nullopt;
}

CanNode::CanNode(Value settings, const std::filesystem::path& folder)
    : dbc_(load_dbc(settings["dbc"], folder)),
      offset_(settings["node_offset"].integer(-int64_t{highest_extended_id}, highest_extended_id)) {
}

NodeMessage CanNode::message(const std::string& name, Value place) const {
  const DbcMessage* layout = at(place, [&] { return &message_named(dbc_, name); });
  const int64_t id = layout->id + offset_;
  if (id < 0 || id > highest_id(layout->extended)) {
    place.fail(fmt::format(
        R"(with this "node_offset", the id of {} would be {:#x}, which CAN cannot carry)", name,
        id));
  }
  return {layout, static_cast<uint32_t>(id)};
}

NodeSignal CanNode::signal(NodeMessage message, const std::string& name, Value place) {
  return {message, at(place, [&] { return &signal_named(*message.layout, name); })};
}

NodeSignal CanNode::signal(const std::string& name, Value place) const {
  const size_t dot = name.find('.');
  if (dot == std::string::npos)
    place.fail(fmt::format(R"("{}" must have the form "Message.Signal")", name));
  return signal(message(name.substr(0, dot), place), name.substr(dot + 1), place);
}

std::optional<double> CanNode::constant(const NodeSignal& signal, Value value) {
  value.expect(GT_NUMBER | GT_TEXT);
  return value.is(GT_NUMBER) ? value.number()
                             : at(value, [&] { return value_named(*signal.layout, value.text()); });
}

Frame read_raw_frame(Value value) {
  Frame frame;
  frame.extended = value.find("extended") && value["extended"].boolean();
  frame.remote = value.find("remote") && value["remote"].boolean();
  const Value id = value["id"];
  const auto number = !id.is(GT_TEXT) ? static_cast<uint32_t>(id.integer(0, highest_extended_id))
                      : id.text().starts_with("0x") ? from_hex(id.text().substr(2))
                                                    : std::nullopt;
  if (!number || *number > highest_id(frame.extended)) {
    id.refuse(R"(a number, or hex such as "0x7FF", of 11 bits, or 29 with "extended")");
  }
  frame.id = *number;
  std::string digits = value.find("data") ? value["data"].text() : "";
  std::erase(digits, ' ');
  for (size_t i = 0; i < digits.size(); i += 2) {
    const auto byte = from_hex(std::string_view(digits).substr(i, 2));
    if (!byte || digits.size() % 2 != 0 || digits.size() > 2 * longest_frame)
      value["data"].refuse("up to 8 bytes in hex");
    frame.data.push_back(static_cast<uint8_t>(*byte));
  }
  return frame;
}

}  // namespace gaintune
