#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/posix/channel.hpp"
#include "core/posix/process.hpp"

namespace gaintune {

/// The work did not finish: its process died, or ran out of time.
struct JobLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Work done in a fork of this process. A plugin that crashes or hangs there takes nothing else
/// with it, the caller stays free to answer, and the work can leave no trace but its result.
class Job {
 public:
  using Work = std::function<std::string()>;

  /// `what` names the work in messages, as in "the search".
  Job(std::string what, const Work& work, double seconds)
      : Job(std::move(what), work, seconds, make_pipe()) {}

  /// Readable when `done` is worth asking.
  int descriptor() const { return channel_.input(); }
  bool done();
  /// Waits for the work's result. Throws what it threw, as InputError or std::runtime_error, or
  /// else JobLost.
  std::string result();

 private:
  Job(std::string what, const Work& work, double seconds, DescriptorPair pipe);

  std::string what_;
  double seconds_, deadline_;
  Child child_;
  Channel channel_;
  std::optional<std::string> answer_;
};

}  // namespace gaintune
