#include "core/events/job.hpp"

#include <fmt/core.h>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

// The last byte of an answer.
constexpr char succeeded = 'R';
constexpr char bad_input = 'I';
constexpr char failed = 'F';

void answer(const Job::Work& work, Descriptor pipe) {
  std::string bytes;
  try {
    bytes = work() + succeeded;
  } catch (const InputError& error) {
    bytes = std::string(error.what()) + bad_input;
  } catch (const std::exception& error) {
    bytes = std::string(error.what()) + failed;
  }
  Channel channel(Descriptor(), std::move(pipe));
  channel.send_frame(bytes);
  while (channel.unsent() > 0) channel.exchange(1);
}

}  // namespace

Job::Job(std::string what, const Work& work, double seconds, DescriptorPair pipe)
    : what_(std::move(what)),
      seconds_(seconds),
      deadline_(now() + seconds),
      child_([&] { answer(work, std::move(pipe.second)); }, pipe.second.get()),
      channel_(std::move(pipe.first)) {}

bool Job::done() {
  while (!answer_ && channel_.exchange(0)) {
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
