#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/posix/descriptor.hpp"

namespace gaintune {

/// A child process, killed and reaped by the destructor. Until then its number stays ours, so no
/// signal can reach a stranger.
class Child {
 public:
  struct Launch {
    std::filesystem::path program;
    std::vector<std::string> arguments;  ///< From the program's name on.
    std::filesystem::path folder;        ///< Empty for ours.
    int input, output;
    /// `session`: apart from the terminal, and left alive at our death to tidy up.
    /// `group`: a process group of its own, and SIGTERM at our death.
    enum class Apart { session, group } apart;
  };

  /// Runs a program. Throws std::system_error if it cannot start.
  explicit Child(const Launch& launch);
  /// Runs `work` in a copy of this process, which must have one thread. The copy keeps only the
  /// standard descriptors and `kept`, is deaf to the terminal, and dies with us.
  Child(const std::function<void()>& work, int kept);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Signals the child, and its process group if it has its own.
  void signal(int number) const;
  /// How it ended, such as "exited with status 1"; nothing while it runs.
  std::optional<std::string> ending() const;
  /// The living processes in the child's session, the child included.
  std::vector<pid_t> session() const;

 private:
  pid_t pid_;
};

/// Starts `gaintune COMMAND` with `socket` as its standard input. It is this very build, even if
/// the program's file has been replaced.
Child::Launch own_command(const std::string& command, const Descriptor& socket,
                          Child::Launch::Apart apart);

/// Asks `done` again and again for up to `seconds`, and gives its last answer.
bool wait_for(double seconds, const std::function<bool()>& done);

}  // namespace gaintune
