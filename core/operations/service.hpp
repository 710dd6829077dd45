#pragma once

#include "core/operations/broadcast.hpp"
#include "core/operations/operations.hpp"

namespace gaintune {

/// Serves the operations on the control socket, each in the way that keeps the engine free: what
/// is quick at once, and what is slow in a Job. It refers to its arguments.
class Service {
 public:
  /// `subject` has an engine. `token` is for clients on TCP.
  Service(Server& server, EventLoop& loop, Broadcast& broadcast, Subject subject,
          const std::string& token);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() { server_.close(); }

  /// After the run: tells the subscribers, and gives requests in hand a moment to be answered.
  void finish(const Ending& ending);

  /// The command that a Job starts to scan the database. It is to call `Job::serve`, with a request
  /// that is a JSON object of "database", "method", "params" and "local".
  static constexpr const char* reader_command = "reader";

 private:
  class Call;

  Server& server_;
  EventLoop& loop_;
  Subject subject_;
  Broadcast& broadcast_;
  /// Each Job at work has a copy.
  std::shared_ptr<int> job_places_ = std::make_shared<int>();
  double locked_until_ = 0;  ///< The database was busy, and is not worth trying before this.
};

}  // namespace gaintune
