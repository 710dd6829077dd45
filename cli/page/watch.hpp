#pragma once

#include <filesystem>
#include <optional>

#include "core/json/json.hpp"
#include "core/posix/channel.hpp"
#include "core/view/envelope.hpp"
#include "gaintune/value.hpp"

namespace gaintune {

/// Follows a campaign from outside, for as long as a page keeps asking.
class Watch {
 public:
  explicit Watch(std::filesystem::path database) : database_(std::move(database)) {}

  /// A "stamp" that changes when the campaign does, and the "live" episode, if one is arriving.
  Json pulse();
  /// Takes in what the running campaign has sent. It is worth calling when `descriptor` is
  /// readable.
  void listen();
  int descriptor() const { return engine_ ? engine_->input() : -1; }
  /// A page has asked lately.
  bool watched() const;

 private:
  void subscribe(int runner);
  void hear(const Json& message);

  std::filesystem::path database_;
  double asked_ = -HUGE_VAL;
  std::optional<Channel> engine_;
  int64_t news_ = 0;  ///< Notifications other than signals.
  // Of the episode that is arriving:
  int64_t trial_ = 0, attempt_ = 0;
  Names names_;
  std::optional<Envelope> envelope_;
};

}  // namespace gaintune
