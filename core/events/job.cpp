#include "core/events/job.hpp"

#include <fmt/core.h>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

// The last byte of an answer.
constexpr char succeeded = 'R';
constexpr char bad_input = 'I';
constexpr char failed = 'F';

void answer(const Job::Work& work, Channel channel) {
  std::string bytes;
  try {
    bytes = work() + succeeded;
  } catch (const InputError& error) {
    bytes = std::string(error.what()) + bad_input;
  } catch (const std::exception& error) {
    bytes = std::string(error.what()) + failed;
  }
  channel.send_frame(bytes);
  while (channel.unsent() > 0 && !channel.ended()) channel.exchange(1);
}

}  // namespace

Job::Job(std::string what, const Work& work, double seconds, DescriptorPair pipe)
    : what_(std::move(what)),
      seconds_(seconds),
      deadline_(now() + seconds),
      child_(
          [&] {
            answer(work, {Descriptor(), std::move(pipe.second)});
          },
          pipe.second.get()),
      channel_(std::move(pipe.first)) {}

Job::Job(std::string what, const std::string& command, std::string_view request, double seconds,
         DescriptorPair sockets)
    : what_(std::move(what)),
      seconds_(seconds),
      deadline_(now() + seconds),
      child_(own_command(command, sockets.second, Child::Launch::Apart::group)),
      channel_(std::move(sockets.first)) {
  channel_.send_frame(request);
}

void Job::serve(Descriptor socket, const std::function<std::string(std::string_view)>& work) {
  Channel channel(std::move(socket));
  while (!channel.has_frame() && !channel.ended()) channel.exchange(1);
  const std::string request(channel.take_frame().value_or(""));
  answer([&] { return work(request); }, std::move(channel));
}

bool Job::done() {
  // A long answer is taken in parts, so that the caller is never away for long.
  for (const double until = now() + 1e-3; !answer_ && channel_.exchange(0) && now() < until;) {
  }
  if (!answer_) answer_ = channel_.take_frame();
  return answer_ || channel_.ended() || now() > deadline_;
}

std::string Job::result() {
  while (!done()) channel_.exchange(deadline_ - now());
  if (!answer_ && channel_.ended() && wait_for(2, [&] { return child_.ending().has_value(); })) {
    throw JobLost(fmt::format("{} {}", what_, *child_.ending()));
  }
  if (!answer_) throw JobLost(fmt::format("{} took longer than {} s", what_, seconds_));
  const char kind = answer_->back();
  answer_->pop_back();
  if (kind == bad_input) throw InputError(*answer_);
  if (kind == failed) throw std::runtime_error(*answer_);
  return std::move(*answer_);
}

}  // namespace gaintune
