#pragma once

#include <filesystem>

#include "drivers/wire/dbc.hpp"
#include "drivers/wire/frame.hpp"
#include "gaintune/value.hpp"

namespace gaintune {

/// A message of the DBC file, with the id that it has on this node.
struct NodeMessage {
  const DbcMessage* layout;
  uint32_t id;

  bool is(const Frame& frame) const {
    return frame.id == id && frame.extended == layout->extended && !frame.remote;
  }
};

struct NodeSignal {
  NodeMessage message;
  const DbcSignal* layout;

  std::string name() const { return message.layout->name + "." + layout->name; }
  /// Nothing if the frame does not carry it.
  std::optional<double> in(const Frame& frame) const;
};

/// The DBC file as the campaign names its parts. All here throws InputError at `place`.
class CanNode {
 public:
  CanNode(Value settings, const std::filesystem::path& folder);

  NodeMessage message(const std::string& name, Value place) const;
  static NodeSignal signal(NodeMessage message, const std::string& name, Value place);
  /// From "Message.Signal".
  NodeSignal signal(const std::string& name, Value place) const;
  /// A number, or one of the signal's value names; nothing for other text.
  static std::optional<double> constant(const NodeSignal& signal, Value value);

 private:
  Dbc dbc_;
  int64_t offset_;
};

/// From {"id": ..., "data": ..., "extended": ...}.
Frame read_raw_frame(Value value);

}  // namespace gaintune
