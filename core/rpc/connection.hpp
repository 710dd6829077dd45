#pragma once

#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <memory>

#include "core/rpc/exchange.hpp"

namespace gaintune {

/// What a server's connections share.
struct Hall {
  Methods methods;
  std::string token;
  size_t longest_message = 0;
  double next_long_message = 0;  ///< When the loop will have been free long enough to parse one.
};

/// One client. Its messages are answered in order, one at a time, so it holds only itself up. It is
/// kept alive by what it is waiting for.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Socket = boost::asio::generic::stream_protocol::socket;

  Connection(Socket socket, std::shared_ptr<Hall> hall, Peer peer);

  void start();
  /// Queues a line. A client that has fallen far behind is dropped.
  void notify(std::string line);
  /// Sends a last line, and takes no more requests.
  void part(std::string line);
  void close();

  const Peer& peer() const { return peer_; }
  bool open() const { return socket_.is_open(); }
  size_t unsent() const { return unsent_; }
  /// It has a request in hand.
  bool engaged() const { return exchange_.has_value(); }

 private:
  void read();
  void look_for_line();
  void take(size_t length);
  void proceed();
  void after(double seconds, void (Connection::*step)());
  void send(std::string line);
  void write();
  void close_unless_within(double seconds);
  bool hung_up();
  size_t longest_message() const;

  Socket socket_;
  boost::asio::steady_timer pause_, deadline_;
  std::shared_ptr<Hall> hall_;
  Peer peer_;
  std::string incoming_;
  size_t searched_ = 0;  ///< Of `incoming_`, known to hold no newline.
  std::optional<Exchange> exchange_;
  double began_ = 0;
  std::deque<std::string> outgoing_;
  size_t sent_ = 0, unsent_ = 0;
  bool skipping_ = false;  ///< The rest of a line that is too long.
  bool ended_ = false;     ///< No more will be read.
  bool replying_ = false;  ///< The next message waits until all is sent.
  bool parting_ = false;
};

}  // namespace gaintune
