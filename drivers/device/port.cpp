#include "drivers/device/port.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>

namespace gaintune {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

struct Port::State {
  asio::io_context context{1};
  asio::posix::stream_descriptor stream{context};
  asio::steady_timer timer{context};
  std::array<char, 1U << 14U> buffer{};

  void wait_for_input(double seconds) {
    timer.expires_after(std::chrono::microseconds(std::lround(seconds * 1e6)));
    timer.async_wait([this](const ErrorCode& /*error*/) { stream.cancel(); });
    stream.async_wait(asio::posix::descriptor_base::wait_read,
                      [this](const ErrorCode& /*error*/) { timer.cancel(); });
    context.restart();
    context.run();
  }
};

Port::Port(Descriptor descriptor, std::string name)
    : state_(std::make_unique<State>()), name_(std::move(name)) {
  state_->stream.assign(descriptor.release());
  state_->stream.non_blocking(true);
}

Port::~Port() = default;

int Port::descriptor() const { return state_->stream.native_handle(); }

std::string_view Port::read(double seconds) {
  ErrorCode error;
  size_t length = state_->stream.read_some(asio::buffer(state_->buffer), error);
  if (error == asio::error::would_block && seconds > 0) {
    state_->wait_for_input(seconds);
    length = state_->stream.read_some(asio::buffer(state_->buffer), error);
  }
  if (error && error != asio::error::would_block && error != asio::error::interrupted) {
    throw std::runtime_error(fmt::format("the link to {} was lost ({})", name_, error.message()));
  }
  return {state_->buffer.data(), length};
}

void Port::write(std::string_view bytes, double seconds, const Alive& alive) {
  const double deadline = now() + seconds;
  while (!bytes.empty()) {
    ErrorCode error;
    bytes.remove_prefix(state_->stream.write_some(asio::buffer(bytes.data(), bytes.size()), error));
    if (!error) continue;
    if (error != asio::error::would_block && error != asio::error::no_buffer_space &&
        error != asio::error::interrupted) {
      throw std::runtime_error(fmt::format("cannot send to {} ({})", name_, error.message()));
    }
    if (now() > deadline) {
      throw std::runtime_error(fmt::format(
          "the transmit queue of {} stayed full for {} s; nothing is taking what we send", name_,
          seconds));
    }
    // A CAN socket with a full queue still counts as writable, so there is nothing to wait on.
    usleep(500);
    alive();
  }
}

Descriptor connect_tcp(const std::string& host, const std::string& service, double seconds,
                       const Alive& alive) {
  using Tcp = asio::ip::tcp;
  asio::io_context context;
  Tcp::resolver resolver(context);
  Tcp::socket socket(context);
  ErrorCode result = asio::error::timed_out;
  resolver.async_resolve(
      host, service, [&](const ErrorCode& error, const Tcp::resolver::results_type& found) {
        if (error) {
          result = error;
          return;
        }
        asio::async_connect(
            socket, found,
            [&](const ErrorCode& outcome, const Tcp::endpoint& /*reached*/) { result = outcome; });
      });
  for (const double deadline = now() + seconds; !context.stopped() && now() < deadline; alive()) {
    context.run_for(std::chrono::milliseconds(20));
  }
  if (result)
    throw std::runtime_error(
        fmt::format("cannot connect to {}:{} ({})", host, service, result.message()));
  socket.set_option(Tcp::no_delay(true));
  return Descriptor(socket.release());
}

}  // namespace gaintune
