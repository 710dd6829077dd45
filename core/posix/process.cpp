#include "core/posix/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

namespace gaintune {
namespace {

/// Forks with every signal blocked, and leaves them so in the child, where our handlers must not
/// run. The child gets `death_signal`, unless it is 0, when we die.
pid_t fork_quietly(int death_signal) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, death_signal);
    if (getppid() != parent) _exit(1);
    return 0;
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (pid < 0) throw_errno("cannot start a process");
  return pid;
}

void close_all_but(int kept) {
  for (int number = STDERR_FILENO + 1; number < kept; ++number) close(number);
  closefrom(kept + 1);
}

}  // namespace

Child::Child(const Launch& launch) {
  std::vector<char*> arguments;
  arguments.reserve(launch.arguments.size() + 1);
  for (const auto& word : launch.arguments) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  DescriptorPair pipe = make_pipe();
  const Descriptor failure = std::move(pipe.first);
  Descriptor report = std::move(pipe.second);

  const bool session = launch.apart == Launch::Apart::session;
  pid_ = fork_quietly(session ? 0 : SIGTERM);
  if (pid_ == 0) {
    session ? setsid() : setpgid(0, 0);
    dup2(launch.input, STDIN_FILENO);
    dup2(launch.output, STDOUT_FILENO);
    close_all_but(report.get());
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    std::signal(SIGPIPE, SIG_IGN);  // one that loses us in mid-write must live to stop its rig
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (launch.folder.empty() || chdir(launch.folder.c_str()) == 0) {
      execv(launch.program.c_str(), arguments.data());
    }
    const int why = errno;
    _exit(write(report.get(), &why, sizeof why) < 0 ? 126 : 127);
  }

  report = Descriptor();
  int why = 0;
  if (TEMP_FAILURE_RETRY(read(failure.get(), &why, sizeof why)) > 0) {
    TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
    errno = why;
    throw_errno("cannot start " + launch.program.string());
  }
}

Child::Child(const std::function<void()>& work, int kept) : pid_(fork_quietly(SIGKILL)) {
  if (pid_ != 0) return;
  close_all_but(kept);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // what a plugin prints is no result
  try {
    work();
  } catch (...) {
    _exit(1);
  }
  _exit(0);  // no destructors: the database and the locks are the parent's
}

Child::~Child() {
  signal(SIGKILL);
  // A process stuck in the kernel, on a dead device, must not take us with it.
  wait_for(5, [this] { return waitpid(pid_, nullptr, WNOHANG) != 0; });
}

void Child::signal(int number) const {
  if (kill(-pid_, number) != 0) kill(pid_, number);
}

std::optional<std::string> Child::ending() const {
  siginfo_t info{};
  if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return "ended";
  if (info.si_pid == 0) return std::nullopt;
  if (info.si_code == CLD_EXITED) return fmt::format("exited with status {}", info.si_status);
  return fmt::format("died of signal {} ({})", info.si_status, strsignal(info.si_status));
}

std::vector<pid_t> Child::session() const {
  std::vector<pid_t> members;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid <= 0 || getsid(pid) != pid_) continue;
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat);
    const size_t name_end = stat.rfind(") ");
    if (name_end != std::string::npos && stat[name_end + 2] != 'Z') members.push_back(pid);
  }
  return members;
}

Child::Launch own_command(const std::string& command, const Descriptor& socket,
                          Child::Launch::Apart apart) {
  return {"/proc/self/exe", {"gaintune", command}, "", socket.get(), STDERR_FILENO, apart};
}

bool wait_for(double seconds, const std::function<bool()>& done) {
  const double deadline = now() + seconds;
  for (useconds_t pause = 50; !done(); pause = std::min(pause * 3 / 2, 5000U)) {
    if (now() > deadline) return false;
    usleep(pause);
  }
  return true;
}

}  // namespace gaintune
