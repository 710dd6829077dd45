#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "commands.hpp"
#include "core/worker/worker.hpp"
#include "text.hpp"

namespace gaintune {
namespace {

std::vector<CommandLine> command_lines() {
  const Option db{"db", "PATH", "the database; by default FILE with the ending .db"};
  const Option json{"json", nullptr, "print JSON"};
  const Option trials{"trials", "N", "the budget, in total over all runs"};
  const Option seed{"seed", "N", "the seed of the search and of simulated noise"};
  const Option set{"set", "KEY=VALUE", "change the campaign, as in rig.mass=2; may be repeated",
                   true};
  const Option socket{"socket", "PATH", "where to serve the control socket"};
  const Option reason{"reason", "TEXT", "why, for the record"};
  const Option undo{"undo", nullptr, "count the trial again"};
  const Option rig{"rig", nullptr, "also connect, stop the rig, and show its gains and signals"};
  const Option force{"force", nullptr, "even if few trials stand behind them"};
  const Option can{"can", nullptr, "be a CAN node behind an slcan adapter, not a serial device"};
  const Option speed{"speed", "FACTOR", "run this much faster than real time"};
  const Option watchdog{"watchdog", "SECONDS",
                        "stop after this long with no keep-alive; 1, or 0 for never"};
  return {
      {"init", {"[EXAMPLE]"}, "Write an example here, or list them", {}, init_command},
      {"check",
       {"FILE"},
       "Check a campaign, and move nothing",
       {rig, trials, seed, set, db},
       check_command},
      {"run",
       {"FILE"},
       "Start a campaign, or resume it",
       {trials, seed, set, db, socket, json},
       run_command},
      {"resume", {"FILE"}, "Give a waiting campaign the go-ahead", {db, json}, operation_command},
      {"try",
       {"FILE", "[NAME=VALUE...]"},
       "Run one trial of chosen values",
       {seed, set, db, json},
       try_command},
      {"apply",
       {"FILE"},
       "Write the best gains to the rig",
       {force, seed, set, db, json},
       apply_command},
      {"emulate",
       {"FILE"},
       "Serve a campaign's plant as a device",
       {can, speed, watchdog, set},
       emulate_command},
      {"status", {"FILE"}, "Show how far a campaign has come", {db, json}, operation_command},
      {"best", {"FILE"}, "Show the gains to use", {db, json}, operation_command},
      {"trials", {"FILE"}, "List the trials", {db, json}, operation_command},
      {"exclude",
       {"FILE", "TRIAL"},
       "Withdraw a bad reading",
       {reason, undo, db, json},
       operation_command},
      {"plugins", {"[NAME]"}, "List the plugins, or show one's settings", {json}, plugins_command},
  };
}

std::string overview() {
  Rows rows;
  for (const CommandLine& line : command_lines()) rows.push_back({line.synopsis(), line.summary});
  return "gaintune tunes a controller's gains by Bayesian optimisation.\n\n"
         "usage: gaintune COMMAND ...\n\n" +
         aligned(rows, "  ") +
         "\nFILE is a campaign file or its database. `gaintune COMMAND --help` lists the options.\n"
         "Exit status: 0 done, 1 failed, 2 bad usage or input, 3 stopped early.\n";
}

Exit be_worker() {
  struct stat input {};
  if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    throw InputError("`worker` is started by `run`, not by hand");
  }
  prctl(PR_SET_NAME, "gaintune");  // and not "exe"
  Descriptor socket(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
  dup2(Descriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  run_worker(std::move(socket));
  return done;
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
  if (words[0] == "worker") return be_worker();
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
