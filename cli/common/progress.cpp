#include "cli/common/progress.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "cli/common/text.hpp"
#include "core/engine/budget.hpp"

namespace gaintune {
namespace {

/// A job in the background that read its terminal would be suspended.
bool has_keyboard() { return tcgetpgrp(STDIN_FILENO) == getpgrp(); }

}  // namespace

std::string values_text(const Values& values, bool padded) {
  std::string text;
  for (const Named& named : values) {
    const std::string value = !named.label.empty() ? printable(named.label)
                              : named.integer      ? fmt::format("{:.0f}", named.value)
                                                   : fmt::format("{:.4g}", named.value);
    text += fmt::format("{}={:<{}} ", named.name, value, padded ? 9 : 1);
  }
  if (!padded && !text.empty()) text.pop_back();
  return text;
}

Progress::Progress(const Setup& setup, const Ledger& ledger, std::filesystem::path file)
    : campaign_(setup.campaign()),
      ledger_(ledger),
      file_(std::move(file)),
      has_rig_(!campaign_.simulated() && !setup.shape().external),
      terminal_(isatty(STDERR_FILENO) != 0) {}

std::string Progress::heading(const Trial& trial) const {
  if (campaign_.hours || !trial.proposed()) {
    return fmt::format("trial {}  {}", trial.proposal.trial,
                       values_text(trial.proposal.parameters));
  }
  const std::string budget = std::to_string(campaign_.trials + ledger_.tally().unbudgeted);
  return fmt::format("trial {:>{}}/{}  {}", trial.proposal.trial, budget.size(), budget,
                     values_text(trial.proposal.parameters));
}

std::string Progress::time_left() const {
  const auto seconds = seconds_left(campaign_, ledger_);
  return seconds && *seconds > 0 ? fmt::format("{} left", duration_text(*seconds)) : "";
}

void Progress::began(const Trial& trial) {
  if (!trial.proposal.note.empty())
    note(fmt::format("trial {} {}", trial.proposal.trial, trial.proposal.note));
  if (!terminal_) return;
  // With wrapping off, so that it stays one line to erase.
  say_if_heard(
      fmt::format("\r\033[K\033[?7l{}running...  {}\033[?7h", heading(trial), time_left()));
  drawn_ = true;
}

void Progress::ended(const Trial& trial) {
  const Outcome& outcome = trial.outcome;
  const Trial* lowest = ledger_.lowest();
  std::string line = fmt::format(
      "{}{:<15} best {:<10} {}", heading(trial),
      outcome.cost ? fmt::format("cost {:.5g}", *outcome.cost) : name_of(outcome.status),
      lowest != nullptr ? fmt::format("{:.5g}", *lowest->outcome.cost) : "-",
      terminal_ || !trial.proposed() ? "" : time_left());
  line.resize(line.find_last_not_of(' ') + 1);
  if (!outcome.reason.empty()) line += fmt::format("  ({})", outcome.reason);
  if (!outcome.cost && outcome.stop == Stop::sent) line += "  [stop sent, not confirmed]";
  if (outcome.stop == Stop::unknown && trial.seconds > 0 && has_rig_)
    line += "  [STOP NOT CONFIRMED]";
  note(line);
  if (campaign_.simulated() && trial.proposal.origin == Origin::start && trial.failed())
    note(
        "If the start should be stable: a plant with time constants below dt needs more "
        "rig.substeps.");
}

void Progress::imported(int64_t first, int64_t last) {
  note(fmt::format("Trials {} to {} have been imported.", first, last));
}

/// A terminal held by Ctrl-S, or a pipe that nobody reads, must not stall a night's trials. The
/// line is dropped; `gaintune trials` has it all.
void Progress::say_if_heard(const std::string& text) {
  pollfd output{STDERR_FILENO, POLLOUT, 0};
  heard_ = poll(&output, 1, heard_ ? 50 : 0) > 0;
  if (heard_) say(text);
}

void Progress::note(const std::string& text) {
  clear();
  say_if_heard(printable(text) + '\n');
}

void Progress::waits(const std::string& reason) {
  if (has_keyboard()) tcflush(STDIN_FILENO, TCIFLUSH);  // an old Enter is no go-ahead
  note(fmt::format("Waiting for a go-ahead, since {}.", reason));
  note(fmt::format("See that the rig is safe, then {}run: gaintune resume {}",
                   has_keyboard() ? "press Enter, or " : "", file_.string()));
}

bool Progress::goes_ahead() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  std::array<char, 256> typed{};
  return has_keyboard() && poll(&input, 1, 0) > 0 &&
         read(STDIN_FILENO, typed.data(), typed.size()) > 0;
}

void Progress::clear() {
  if (std::exchange(drawn_, false)) say_if_heard("\r\033[K");
}

}  // namespace gaintune
