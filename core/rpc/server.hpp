// JSON-RPC 2.0, one message a line, on a Unix socket that only its owner can open and, if asked, on
// TCP for those who have the token.
#pragma once

#include <filesystem>
#include <memory>

#include "core/events/loop.hpp"
#include "core/rpc/method.hpp"

namespace gaintune {

class Server {
 public:
  /// Throws InputError if the path is in use or cannot be a socket's.
  Server(EventLoop& loop, const std::filesystem::path& path);
  ~Server();

  /// `address` is PORT, on the loopback, or HOST:PORT. Throws InputError.
  void listen_on_tcp(const std::string& address);
  const std::filesystem::path& path() const;
  /// HOST:PORT as bound, or empty.
  const std::string& tcp() const;

  /// Clients are served from now on, whenever the loop runs. On TCP they must give `token`.
  void serve(Methods methods, size_t longest_message, const std::string& token);

  /// `when_idle` passes over the clients that are behind with what they were sent.
  enum class Delivery { always, when_idle };
  /// Notifies those who have subscribed to `topic`. `params` is called only if there are any.
  void publish(const std::string& topic, const std::string& method,
               const std::function<Json()>& params, Delivery delivery = Delivery::always);

  /// A request is in hand, or something is still to be sent.
  bool busy() const;
  /// Drops every client, and takes no more.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A short path, in a folder of the user's own, for the campaign in `database`.
std::filesystem::path default_socket(const std::filesystem::path& database);

}  // namespace gaintune
