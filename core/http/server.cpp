#include "core/http/server.hpp"

#include <fmt/core.h>

#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <vector>

#include "core/rpc/token.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using Failure = boost::system::error_code;
using Request = http::request<http::string_body>;

constexpr size_t most_visitors = 64;
constexpr size_t longest_body = size_t{64} << 10U;
/// Browsers send the cookies of every program on this machine.
constexpr size_t longest_header = size_t{64} << 10U;
/// For a request to arrive, or a reply to be taken.
constexpr std::chrono::seconds patience(60);

/// A name that another site has pointed at the loopback is none of these. The port is free, for
/// the sake of tunnels.
bool is_loopback(std::string_view host) {
  const size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return host == "127.0.0.1" || host == "localhost" || host == "[::1]";
}

HttpReply plainly(unsigned status, const char* why) {
  return {status, "text/plain; charset=utf-8", std::string(why) + '\n'};
}

std::optional<HttpReply> refusal_of(const Request& request, const std::string& token) {
  const std::string host(request[http::field::host]);
  if (!is_loopback(host)) return plainly(403, "This is served only to 127.0.0.1 and localhost.");
  if (request.count(http::field::origin) > 0 && request[http::field::origin] != "http://" + host)
    return plainly(403, "Requests from other sites are refused.");
  const bool post = request.method() == http::verb::post;
  if (!post && request.method() != http::verb::get) return plainly(405, "Only GET and POST.");
  const std::string carrier(post ? request[http::field::authorization] : request.target());
  const std::string label = post ? "Bearer " : "?token=";
  const size_t place = carrier.find(label);
  if (place == std::string::npos || !token_matches(token, carrier.substr(place + label.size())))
    return plainly(401,
                   "The token is missing or out of date. Open the address that gaintune printed.");
  return std::nullopt;
}

}  // namespace

struct HttpSite {
  std::string token;
  HttpHandler handler;
};

/// One connection. It is kept alive by what it is waiting for.
class Visitor : public std::enable_shared_from_this<Visitor> {
 public:
  Visitor(Tcp::socket socket, const HttpSite& site)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), site_(site) {}

  bool trusted() const { return trusted_; }

  /// After this, no step of its own will run.
  void hang_up() noexcept {
    Failure ignored;
    socket_.close(ignored);
  }

  void close() {
    hang_up();
    timer_.cancel();
    pending_ = nullptr;
  }

  void read() {
    parser_.emplace();
    parser_->header_limit(longest_header);
    parser_->body_limit(longest_body);
    after(patience, &Visitor::close);
    http::async_read(socket_, buffer_, *parser_,
                     [self = shared_from_this()](const Failure& failure, size_t /*length*/) {
                       self->take(failure);
                     });
  }

 private:
  void after(std::chrono::milliseconds pause, void (Visitor::*step)()) {
    timer_.expires_after(pause);
    timer_.async_wait([self = shared_from_this(), step](const Failure& cancelled) {
      if (!cancelled && self->socket_.is_open()) (*self.*step)();
    });
  }

  void take(const Failure& failure) {
    if (failure == http::error::body_limit || failure == http::error::header_limit)
      return send(plainly(413, "A request may have 64 KiB at most."), false);
    if (failure || !socket_.is_open()) return close();
    const Request& request = parser_->get();
    if (auto refusal = refusal_of(request, site_.token)) return send(std::move(*refusal), false);
    trusted_ = true;
    const std::string target(request.target());
    pending_ = site_.handler(
        {request.method() == http::verb::post, target.substr(0, target.find('?')), request.body()});
    proceed();
  }

  void proceed() {
    auto reply = pending_();
    if (!reply) return after(std::chrono::milliseconds(2), &Visitor::proceed);
    pending_ = nullptr;
    send(std::move(*reply), parser_->get().keep_alive());
  }

  void send(HttpReply reply, bool stay) {
    response_ = {static_cast<http::status>(reply.status), 11, std::move(reply.body)};
    response_.set(http::field::content_type, reply.type);
    response_.set(http::field::cache_control, "no-store");
    response_.set("Content-Security-Policy", "frame-ancestors 'none'");
    response_.set("Referrer-Policy", "no-referrer");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.keep_alive(stay);
    response_.prepare_payload();
    after(patience, &Visitor::close);
    http::async_write(socket_, response_,
                      [self = shared_from_this(), stay](const Failure& failure, size_t /*length*/) {
                        failure || !stay ? self->close() : self->read();
                      });
  }

  Tcp::socket socket_;
  asio::steady_timer timer_;
  const HttpSite& site_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  PendingReply pending_;
  bool trusted_ = false;
};

HttpDoor::HttpDoor(uint16_t port) : token(random_token()) {
  try {
    asio::io_context context;
    Tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), port});
    address = fmt::format("http://127.0.0.1:{}/?token={}", acceptor.local_endpoint().port(), token);
    listener = Descriptor(acceptor.release());
  } catch (const boost::system::system_error& error) {
    throw InputError(fmt::format("cannot listen on port {}: {}", port, error.code().message()));
  }
}

struct HttpServer::State {
  void accept() {
    acceptor.async_accept([this](const Failure& failure, Tcp::socket socket) {
      if (failure == asio::error::operation_aborted) return;
      if (!failure) admit(std::move(socket));
      // After a lack of descriptors, to retry at once would spin.
      pause.expires_after(std::chrono::milliseconds(failure ? 100 : 0));
      pause.async_wait([this](const Failure& cancelled) {
        if (!cancelled) accept();
      });
    });
  }

  /// Those who have not given the token make way, so that they cannot shut the owner out.
  void admit(Tcp::socket socket) {
    std::erase_if(visitors, [](const auto& visitor) { return visitor.expired(); });
    if (visitors.size() >= most_visitors) {
      const auto stranger = std::ranges::find_if(
          visitors, [](const auto& visitor) { return !visitor.lock()->trusted(); });
      if (stranger == visitors.end()) return;
      stranger->lock()->close();
      visitors.erase(stranger);
    }
    Failure ignored;
    socket.set_option(Tcp::no_delay(true), ignored);
    const auto visitor = std::make_shared<Visitor>(std::move(socket), site);
    visitors.push_back(visitor);
    visitor->read();
  }

  HttpSite site;
  Tcp::acceptor acceptor;
  asio::steady_timer pause;
  std::vector<std::weak_ptr<Visitor>> visitors = {};
};

HttpServer::HttpServer(EventLoop& loop, HttpDoor door, HttpHandler handler)
    : state_(std::make_unique<State>(State{{std::move(door.token), std::move(handler)},
                                           {loop.context(), Tcp::v4(), door.listener.release()},
                                           asio::steady_timer(loop.context())})) {
  state_->accept();
}

HttpServer::~HttpServer() {
  for (const auto& weak : state_->visitors) {
    if (const auto visitor = weak.lock()) visitor->hang_up();
  }
}

}  // namespace gaintune
