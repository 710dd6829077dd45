#include "commands.hpp"

#include "cli/page/dashboard.hpp"
#include "cli/page/report.hpp"

namespace gaintune {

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
  const Option tcp{"tcp", "PORT",
                   "also serve on TCP, with a token; on 127.0.0.1, or give HOST:PORT"};
  const Option token{"token-file", "PATH", "its token, made if absent; by default DATABASE.token"};
  const Option workers{"workers", "N", "run this many simulations at once"};
  const Option csv{"csv", nullptr, "print CSV"};
  const Option from{"from", "TRIAL", "begin with this trial"};
  const Option last{"last", "N", "only the last N"};
  const Option repeats{"repeats", "N", "how often to run each; 5"};
  const Option shown{"show", nullptr, "run nothing, and show the latest confirmation"};
  const Option blame{"unstable", nullptr, "blame the gains, so that the search keeps away"};
  const Option worker{"worker", "NAME", "who asks; each name has a pending trial of its own"};
  const Option another{"another", nullptr, "a further trial, even if one is pending"};
  const Option cost{"cost", "X", "its cost"};
  const Option error{"error", "[TEXT]", "it failed through no fault of the gains; ask repeats it"};
  const Option message{"message", "TEXT", "why it was unstable, for the record"};
  const Option metric{"metric", "NAME=X", "a metric; may be repeated", true};
  const Option applied{"applied", "NAME=X", "a value as the rig used it; may be repeated", true};
  const Option signals{
      "signals", "DATA",
      "a CSV file with a column for each signal; JSON; or - for JSON on standard input"};
  const Option decimal{"decimal", "MARK", R"("." or ",", where the numbers leave it in doubt)"};
  const Option column{"column", "NAME=HEADING", "what DATA calls a column; may be repeated", true};
  const Option output{"output", "PAGE", "where to write it; by default FILE with the ending .html",
                      false, 'o'};
  const Option dashboard{"dashboard", nullptr, "serve the live page while it runs"};
  const Option port{"port", "N", "the page's port on 127.0.0.1; by default any free one"};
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
       {trials, seed, set, workers, db, dashboard, port, socket, tcp, token, json},
       run_command},
      {"pause", {"FILE"}, "Start no further trial", {db, json}, operation_command},
      {"resume", {"FILE"}, "End a pause, or give the go-ahead", {db, json}, operation_command},
      {"stop", {"FILE"}, "End the run after its episode", {db, json}, operation_command},
      {"abort", {"FILE"}, "Stop the rig now, and end the run", {blame, db, json}, abort_command},
      {"ask",
       {"FILE"},
       "Get a trial for a rig that you run yourself",
       {worker, another, trials, seed, set, db, json},
       operation_command},
      {"tell",
       {"FILE", "TRIAL"},
       "Give that trial's result",
       {cost, blame, error, message, metric, applied, signals, decimal, db, json},
       tell_command},
      {"try",
       {"FILE", "[NAME=VALUE...]"},
       "Run one trial of chosen values",
       {seed, set, db, json},
       try_command},
      {"confirm",
       {"FILE"},
       "Repeat the best and the start in turn",
       {repeats, shown, seed, set, db, json},
       confirm_command},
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
      {"trials", {"FILE"}, "List the trials", {from, last, db, csv, json}, operation_command},
      {"signals", {"FILE", "TRIAL"}, "Print an episode as CSV", {db, json}, signals_command},
      {"predict",
       {"FILE", "[NAME=VALUE...]"},
       "Show what the model expects of chosen values",
       {db, json},
       predict_command},
      {"report",
       {"FILE"},
       "Write a page of the results, which works offline",
       {output, db},
       report_command},
      {"dashboard", {"FILE"}, "Serve that page live, with controls", {port, db}, dashboard_command},
      {"query", {"FILE", "SQL"}, "Read the database", {db, csv, json}, query_command},
      {"backup",
       {"FILE", "OUT"},
       "Copy the database, during a run too",
       {db, json},
       backup_command},
      {"import",
       {"FILE", "DATA"},
       "Add results from CSV or another campaign's database",
       {column, decimal, seed, set, db, json},
       import_command},
      {"exclude",
       {"FILE", "TRIAL"},
       "Withdraw a bad reading",
       {reason, undo, db, json},
       operation_command},
      {"plugins", {"[NAME]"}, "List the plugins, or show one's settings", {json}, plugins_command},
      {"schema", {}, "Print the JSON Schema of a campaign file, for an editor", {}, schema_command},
      {"manual", {}, "Print the manual page, for man", {}, manual_command},
      {"completion", {}, "Print the completion script for bash", {}, completion_command},
  };
}

}  // namespace gaintune
