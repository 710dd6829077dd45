#include "core/rpc/connection.hpp"

#include <fmt/core.h>
#include <poll.h>

#include "core/posix/descriptor.hpp"

namespace gaintune {
namespace {

namespace asio = boost::asio;
using Failure = boost::system::error_code;

/// For a client to take any of what we send, or to give its token.
constexpr double patience = 10;
constexpr size_t most_unsent = size_t{16} << 20U;
/// From a client that has not given its token.
constexpr size_t longest_greeting = size_t{64} << 10U;
/// Those longer take a noticeable time to parse, and get a fifth of the loop's at most.
constexpr size_t longest_quick_message = size_t{16} << 10U;

auto duration_of(double seconds) { return std::chrono::microseconds(std::lround(seconds * 1e6)); }

}  // namespace

Connection::Connection(Socket socket, std::shared_ptr<Hall> hall, Peer peer)
    : socket_(std::move(socket)),
      pause_(socket_.get_executor()),
      deadline_(socket_.get_executor()),
      hall_(std::move(hall)),
      peer_(std::move(peer)) {}

void Connection::start() {
  Failure ignored;
  socket_.non_blocking(true, ignored);
  if (!peer_.trusted) close_unless_within(patience);
  read();
}

void Connection::close() {
  Failure ignored;
  socket_.close(ignored);
  pause_.cancel();
  deadline_.cancel();
}

size_t Connection::longest_message() const {
  return peer_.trusted ? hall_->longest_message : longest_greeting;
}

void Connection::after(double seconds, void (Connection::*step)()) {
  pause_.expires_after(duration_of(seconds));
  pause_.async_wait([self = shared_from_this(), step](const Failure& cancelled) {
    if (!cancelled && !self->parting_) (*self.*step)();
  });
}

void Connection::close_unless_within(double seconds) {
  deadline_.expires_after(duration_of(seconds));
  deadline_.async_wait([weak = weak_from_this()](const Failure& cancelled) {
    if (const auto self = weak.lock(); self && !cancelled) self->close();
  });
}

bool Connection::hung_up() {
  pollfd state{socket_.native_handle(), 0, 0};
  return !open() || poll(&state, 1, 0) > 0;
}

// ---- Reading ----

void Connection::read() {
  constexpr size_t at_once = 16384;
  const size_t had = incoming_.size();
  incoming_.resize(had + at_once);
  socket_.async_read_some(asio::buffer(&incoming_[had], at_once),
                          [self = shared_from_this(), had](const Failure& end, size_t length) {
                            self->incoming_.resize(had + length);
                            self->ended_ = end.failed();
                            if (end == asio::error::eof) self->incoming_ += '\n';
                            if (self->open() && !self->parting_) self->look_for_line();
                          });
}

void Connection::look_for_line() {
  const size_t end = incoming_.find('\n', searched_);
  const size_t length = std::min(end, incoming_.size());
  searched_ = length;
  if (length > longest_message() && !std::exchange(skipping_, true)) {
    const size_t kibibytes = longest_message() >> 10U;
    const std::string refusal =
        error_reply(nullptr, ErrorCode::invalid_request,
                    fmt::format("{}a message may have {} at most",
                                peer_.trusted ? "" : "until the token is given, ",
                                kibibytes < 1024 ? fmt::format("{} KiB", kibibytes)
                                                 : fmt::format("{} MiB", kibibytes >> 10U)));
    if (!peer_.trusted) return part(refusal);
    notify(refusal);
  }
  if (skipping_) {
    incoming_ = incoming_.substr(std::min(length + 1, incoming_.size()));
    searched_ = 0;
    skipping_ = end == std::string::npos;
  } else if (end != std::string::npos) {
    return take(length);
  }
  if (end != std::string::npos) return after(0, &Connection::look_for_line);
  if (!ended_) return read();
  // One that has sent its last request may still be listening.
  if (!peer_.topics.empty() && !hung_up()) after(1, &Connection::look_for_line);
}

void Connection::take(size_t length) {
  began_ = now();
  const bool lengthy = length > longest_quick_message;
  if (lengthy && began_ < hall_->next_long_message)
    return after(hall_->next_long_message - began_, &Connection::look_for_line);
  const std::string_view message = std::string_view(incoming_).substr(0, length);
  if (message.find_first_not_of(" \t\r") != std::string_view::npos)
    exchange_.emplace(hall_->methods, hall_->token, peer_, message);
  incoming_ = incoming_.substr(length + 1);
  searched_ = 0;
  if (!exchange_) return after(0, &Connection::look_for_line);
  const double began = began_;
  proceed();
  if (lengthy) hall_->next_long_message = now() + 4 * (now() - began);
}

/// One request of a batch at a time, with the loop free in between.
void Connection::proceed() {
  const bool stranger = !peer_.trusted;
  const bool waiting = exchange_->advance();
  if (stranger && peer_.trusted) deadline_.cancel();
  if (waiting && exchange_->dispensable() && hung_up()) return close();
  if (!exchange_->finished())
    return after(waiting ? std::clamp((now() - began_) / 20, 5e-4, 0.02) : 0, &Connection::proceed);
  std::string reply = exchange_->take_reply();
  if (!peer_.trusted) {
    part(std::move(reply));
  } else if (reply.empty() || !open()) {
    after(0, &Connection::look_for_line);
  } else {
    replying_ = true;
    send(std::move(reply));
  }
  exchange_.reset();
}

// ---- Writing ----

void Connection::notify(std::string line) {
  if (!open() || parting_) return;
  // A long reply that is on its way is no sign of neglect.
  const size_t behind = outgoing_.empty() ? 0 : unsent_ + sent_ - outgoing_.front().size();
  if (behind > most_unsent) return close();
  send(std::move(line));
}

void Connection::part(std::string line) {
  parting_ = true;
  line.empty() ? close() : send(std::move(line));
}

void Connection::send(std::string line) {
  line += '\n';
  unsent_ += line.size();
  outgoing_.push_back(std::move(line));
  if (outgoing_.size() == 1) write();
}

/// What fits goes at once, even if the loop never runs again.
void Connection::write() {
  while (!outgoing_.empty()) {
    Failure failure;
    const size_t length = socket_.write_some(asio::buffer(outgoing_.front()) + sent_, failure);
    if (failure && failure != asio::error::would_block) return close();
    unsent_ -= length;
    if ((sent_ += length) < outgoing_.front().size()) {
      close_unless_within(patience);
      return socket_.async_wait(Socket::wait_write, [self = shared_from_this()](const Failure&) {
        self->deadline_.cancel();
        self->write();
      });
    }
    sent_ = 0;
    outgoing_.pop_front();
  }
  if (parting_) return close();
  if (!std::exchange(replying_, false)) return;
  incoming_.empty() && !ended_ ? read() : after(0, &Connection::look_for_line);
}

}  // namespace gaintune
