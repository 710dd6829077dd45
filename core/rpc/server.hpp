// JSON-RPC 2.0, one message a line, on a Unix socket that only its owner can open.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/events/loop.hpp"
#include "core/json/json.hpp"

namespace gaintune {

/// The error code for an InputError. Any other failure is -32000.
inline constexpr int invalid_params = -32602;

struct Method {
  std::function<Json(const Json& params)> call;
  bool slow;  ///< It only reads, and is run as a Job, so that the loop goes on.
};

class Server {
 public:
  /// Throws InputError if the path is in use or cannot be a socket's.
  Server(EventLoop& loop, const std::filesystem::path& path);
  ~Server();

  const std::filesystem::path& path() const;
  /// Clients are served from now on, whenever the loop runs.
  void serve(std::map<std::string, Method> methods);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A short path, in a folder of the user's own, for the campaign in `database`.
std::filesystem::path default_socket(const std::filesystem::path& database);

}  // namespace gaintune
