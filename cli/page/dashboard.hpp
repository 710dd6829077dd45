#pragma once

#include "cli/common/location.hpp"
#include "core/http/server.hpp"
#include "core/posix/process.hpp"

namespace gaintune {

Exit dashboard_command(const Arguments& arguments);

/// The dashboard of `run --dashboard`. It has a process of its own, so that nothing that a browser
/// does can hold the engine up. Make it while no database is open.
class Dashboard {
 public:
  /// Throws InputError.
  Dashboard(const Arguments& arguments, const Location& location);
  Dashboard(const Dashboard&) = delete;
  Dashboard& operator=(const Dashboard&) = delete;
  /// Gives a page that is open a moment to fetch how the run has ended.
  ~Dashboard();

  const std::string& address() const { return address_; }

 private:
  Dashboard(HttpDoor door, const Location& location);

  std::string address_;
  Child child_;
};

}  // namespace gaintune
