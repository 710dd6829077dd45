#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/posix/descriptor.hpp"

namespace gaintune {

/// Called often during any wait.
using Alive = std::function<void()>;

/// An open serial port or socket, on Asio. A link that fails throws std::runtime_error.
class Port {
 public:
  Port(Descriptor descriptor, std::string name);
  ~Port();

  const std::string& name() const { return name_; }
  int descriptor() const;

  /// What has come, or comes within `seconds`. Good until the next call.
  std::string_view read(double seconds);
  /// Bears with a full queue for `seconds`.
  void write(std::string_view bytes, double seconds, const Alive& alive);

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string name_;
};

Descriptor connect_tcp(const std::string& host, const std::string& service, double seconds,
                       const Alive& alive);

}  // namespace gaintune
