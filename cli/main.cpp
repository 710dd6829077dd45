#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "cli/common/operate.hpp"
#include "cli/common/text.hpp"
#include "commands.hpp"
#include "core/operations/service.hpp"
#include "core/worker/worker.hpp"

namespace gaintune {
namespace {

std::string overview() {
  Rows rows;
  for (const CommandLine& line : command_lines()) rows.push_back({line.synopsis(), line.summary});
  return "gaintune tunes a controller's gains by Bayesian optimisation.\n\n"
         "usage: gaintune COMMAND ...\n\n" +
         aligned(rows, "  ") +
         "\nFILE is a campaign file or its database. `gaintune COMMAND --help` lists the options.\n"
         "Exit status: 0 done, 1 failed, 2 bad usage or input, 3 stopped early.\n";
}

/// For a process that `run` has started, whose standard input is its line to the engine.
Descriptor socket_to_engine(const std::string& command) {
  struct stat input {};
  if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    throw InputError(fmt::format("`{}` is started by `run`, not by hand", command));
  }
  prctl(PR_SET_NAME, "gaintune");  // and not "exe"
  Descriptor socket(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
  dup2(Descriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  return socket;
}

Exit dispatch(Names words) {
  if (words.empty()) {
    say(overview());
    return bad_input;
  }
  const bool help = std::erase(words, "--help") + std::erase(words, "-h") > 0 || words[0] == "help";
  if (!words.empty() && words[0] == "help") words.erase(words.begin());
  if (words.empty() || words[0] == "--version") {
    show(words.empty() ? overview() : "gaintune " GAINTUNE_VERSION "\n");
    return done;
  }
  if (words[0] == "worker") {
    run_worker(socket_to_engine(words[0]));
    return done;
  }
  if (words[0] == Service::reader_command) {
    Job::serve(socket_to_engine(words[0]), read_for_socket);
    return done;
  }
  Names names;
  for (const CommandLine& line : command_lines()) {
    names.emplace_back(line.name);
    if (words[0] != line.name) continue;
    if (!help) return line.perform(Arguments(line, {words.begin() + 1, words.end()}));
    show(line.help());
    return done;
  }
  throw InputError(fmt::format("no command named \"{}\"{}", words[0], suggestion(words[0], names)));
}

}  // namespace
}  // namespace gaintune

int main(int argc, char** argv) {
  using namespace gaintune;
  // A closed pipe or a full quota must be an error that we handle, with the rig stopped.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  // Were a standard descriptor closed, the next file opened would receive our messages.
  for (int number = 0; number <= STDERR_FILENO; ++number) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const InputError& error) {
    complain(error.what());
    return bad_input;
  } catch (const std::exception& error) {
    complain(error.what());
    return failed;
  }
}
