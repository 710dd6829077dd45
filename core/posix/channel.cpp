#include "core/posix/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>

namespace gaintune {

Channel::Channel(Descriptor input, Descriptor output)
    : input_(std::move(input)), output_(std::move(output)) {
  fcntl(input_.get(), F_SETFL, O_NONBLOCK);
  if (output_) fcntl(output_.get(), F_SETFL, O_NONBLOCK);
}

void Channel::send(std::string_view bytes) {
  outgoing_ += bytes;
  flush();
}

void Channel::send_frame(std::string_view bytes) {
  const size_t length = bytes.size();
  outgoing_.append(reinterpret_cast<const char*>(&length), sizeof length);
  send(bytes);
}

void Channel::finish() {
  outgoing_.clear();
  sent_ = 0;
  output_ = Descriptor();
  shutdown(input(), SHUT_WR);
}

void Channel::flush() {
  if (unsent() == 0) return;
  const ssize_t written = write(output(), outgoing_.data() + sent_, unsent());
  if (written >= 0) {
    sent_ += written;
  } else if (errno != EAGAIN && errno != EINTR) {
    sent_ = outgoing_.size();  // nobody is reading; the end of input will tell
  }
  if (sent_ >= unsent()) outgoing_.erase(0, std::exchange(sent_, 0));
}

bool Channel::exchange(double seconds) {
  if (ended_) return false;
  std::array<pollfd, 2> ends{{{input(), POLLIN, 0}, {unsent() > 0 ? output() : -1, POLLOUT, 0}}};
  poll(ends.data(), ends.size(), static_cast<int>(std::ceil(std::clamp(seconds, 0.0, 60.0) * 1e3)));
  if (ends[1].revents != 0) flush();
  if (ends[0].revents == 0) return false;

  incoming_.erase(0, std::exchange(taken_, 0));
  std::array<char, 1U << 16U> buffer;
  const ssize_t got = read(input(), buffer.data(), buffer.size());
  if (got > 0) incoming_.append(buffer.data(), got);
  ended_ = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
  return got > 0;
}

std::optional<std::string_view> Channel::take_line() {
  const std::string_view rest = std::string_view(incoming_).substr(taken_);
  const size_t end = rest.find('\n', searched_);
  if (end == std::string_view::npos && (!ended_ || rest.empty())) {
    searched_ = rest.size();
    return std::nullopt;
  }
  searched_ = 0;
  taken_ += end == std::string_view::npos ? rest.size() : end + 1;
  return rest.substr(0, end);
}

std::string_view Channel::take_all() {
  searched_ = 0;
  return std::string_view(incoming_).substr(std::exchange(taken_, incoming_.size()));
}

size_t Channel::frame_length() const {
  size_t length = 0;
  std::memcpy(&length, incoming_.data() + taken_, sizeof length);
  return length;
}

bool Channel::has_frame() const {
  return untaken() >= sizeof(size_t) && untaken() - sizeof(size_t) >= frame_length();
}

std::optional<std::string_view> Channel::take_frame() {
  if (!has_frame()) return std::nullopt;
  const size_t length = frame_length();
  taken_ += sizeof length + length;
  return std::string_view(incoming_).substr(taken_ - length, length);
}

}  // namespace gaintune
