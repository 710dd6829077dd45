#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/posix/descriptor.hpp"

namespace gaintune {

/// A two-way stream to another process that never blocks its owner. SIGPIPE must be ignored.
class Channel {
 public:
  explicit Channel(Descriptor socket) : Channel(std::move(socket), Descriptor()) {}
  Channel(Descriptor input, Descriptor output);

  int input() const { return input_.get(); }

  /// Writes what fits now, and queues the rest for `exchange`.
  void send(std::string_view bytes);
  /// Sends with the length in front, for `take_frame`.
  void send_frame(std::string_view bytes);
  /// Gives the other side its end of input. What is unsent is dropped.
  void finish();
  /// Reads and writes what it can, waiting up to `seconds` for either. True if bytes came.
  bool exchange(double seconds);

  // What these return is good until the next `exchange`.
  std::optional<std::string_view> take_line();
  std::optional<std::string_view> take_frame();
  std::string_view take_all();
  bool has_frame() const;

  /// The other side has closed, and all that it sent is here.
  bool ended() const { return ended_; }
  size_t unsent() const { return outgoing_.size() - sent_; }
  size_t untaken() const { return incoming_.size() - taken_; }

 private:
  int output() const { return output_ ? output_.get() : input_.get(); }
  void flush();
  size_t frame_length() const;

  Descriptor input_, output_;
  std::string incoming_, outgoing_;
  size_t taken_ = 0, sent_ = 0;
  size_t searched_ = 0;  ///< Untaken bytes known to hold no newline.
  bool ended_ = false;
};

}  // namespace gaintune
