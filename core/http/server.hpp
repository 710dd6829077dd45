// HTTP for a browser on this machine. Whoever lacks the token, and any other site that the browser
// has open, is refused before the handler hears of them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/events/loop.hpp"
#include "core/posix/descriptor.hpp"

namespace gaintune {

struct HttpRequest {
  bool post;  ///< Or else it is a GET.
  std::string path, body;
};

struct HttpReply {
  unsigned status;
  std::string type, body;
};

/// It is asked at once, and then every few milliseconds until it has the reply. It must never take
/// long.
using PendingReply = std::function<std::optional<HttpReply>()>;
using HttpHandler = std::function<PendingReply(const HttpRequest&)>;

/// Where a server is to be found, and the token that opens it.
struct HttpDoor {
  /// Listens on the loopback; on any free port if `port` is 0. Throws InputError.
  explicit HttpDoor(uint16_t port);

  Descriptor listener;
  std::string token;
  std::string address;  ///< For the browser, with the token.
};

/// Serves whenever the loop runs. A GET gives the token as `?token=`, and a POST as a bearer's.
class HttpServer {
 public:
  HttpServer(EventLoop& loop, HttpDoor door, HttpHandler handler);
  ~HttpServer();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gaintune
