#pragma once

#include <memory>
#include <string>
#include <vector>

namespace boost::asio {
class io_context;
}

namespace gaintune {

/// The engine has one thread. Whenever it has to wait it waits here, and meanwhile signals are
/// heard and the control socket is served.
class EventLoop {
 public:
  /// Takes over the signals that ask a program to end or suspend, but for a SIGHUP that is ignored,
  /// as under nohup.
  EventLoop();
  ~EventLoop();

  /// Returns when one of `descriptors` is readable, something else has happened, or `seconds` are
  /// up. A descriptor below 0 is passed over.
  void wait(double seconds, const std::vector<int>& descriptors = {});

  /// Acts as a signal does, unless the program is already ending. `cause` reads like "a command".
  void interrupt(const std::string& cause);
  /// The program is to end.
  bool interrupted() const { return interruptions() > 0; }
  int interruptions() const;
  /// Of the first interruption.
  const std::string& cause() const;

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gaintune
