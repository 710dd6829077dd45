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
  /// In a fresh process, for work that a fork cannot do: SQLite must not be used in one on a file
  /// that its parent has open. This program is started as `gaintune COMMAND`, and calls `serve`.
  Job(std::string what, const std::string& command, std::string_view request, double seconds)
      : Job(std::move(what), command, request, seconds, make_socket_pair()) {}
  static void serve(Descriptor socket, const std::function<std::string(std::string_view)>& work);

  /// Readable when `done` is worth asking.
  int descriptor() const { return channel_.input(); }
  bool done();
  /// Waits for the work's result. Throws what it threw, as InputError or std::runtime_error, or
  /// else JobLost.
  std::string result();

 private:
  Job(std::string what, const Work& work, double seconds, DescriptorPair pipe);
  Job(std::string what, const std::string& command, std::string_view request, double seconds,
      DescriptorPair sockets);

  std::string what_;
  double seconds_, deadline_;
  Child child_;
  Channel channel_;
  std::optional<std::string> answer_;
};

}  // namespace gaintune
