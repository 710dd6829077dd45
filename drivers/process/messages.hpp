// The lines that the process driver and a rig's program exchange.
#pragma once

#include <string>
#include <string_view>

#include "gaintune/value.hpp"

namespace gaintune {

inline constexpr std::string_view stop_line = "{\"stop\": true}\n";

std::string request_line(const gt_episode& episode);

/// Reads the program's lines into a sink. It refers to both of its arguments.
class ReplyReader {
 public:
  ReplyReader(const Names& signals, const gt_sink& sink) : signals_(signals), sink_(sink) {}

  /// Throws std::runtime_error for a breach of the protocol.
  void read(std::string_view line);

  /// The line with the status has come, well formed or not.
  bool ended() const { return ended_; }
  /// The host wants the episode stopped.
  bool refused() const { return refused_; }
  size_t samples() const { return samples_; }

 private:
  const Names& signals_;
  const gt_sink& sink_;
  bool ended_ = false, refused_ = false;
  size_t samples_ = 0;
};

}  // namespace gaintune
