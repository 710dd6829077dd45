#include "core/engine/engine.hpp"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "core/engine/edits.hpp"
#include "core/engine/operations.hpp"
#include "core/events/job.hpp"
#include "core/posix/pack.hpp"

namespace gaintune {
namespace {

constexpr int most_in_a_row = 3;

std::map<std::string, Method> methods_for(const Subject& subject) {
  std::map<std::string, Method> methods;
  for (const Operation& operation : operations()) {
    methods[operation.name] = {[=](const Json& params) { return operation(subject, params); },
                               operation.effect == Operation::Effect::computes};
  }
  return methods;
}

RunStart start_of(const Setup& setup, const std::filesystem::path& socket) {
  const Campaign& campaign = setup.campaign();
  RunStart start{campaign.document, {}, {}, setup.plugins(), socket};
  for (const Parameter& parameter : campaign.parameters) start.parameters.push_back(parameter.name);
  for (const Assignment& metric : campaign.metrics) start.metrics.push_back(metric.name);
  return start;
}

/// Repeating the best trial is safe, but a search that does nothing else only wears the rig.
void refuse_endless_fallback(const History& history, const Proposal& proposal) {
  const auto fell_back = [](const Trial& trial) {
    return trial.proposal.origin == Origin::fallback;
  };
  const auto before =
      std::find_if_not(history.rbegin(), history.rend(), fell_back) - history.rbegin();
  if (proposal.origin == Origin::fallback && before + 1 >= most_in_a_row) {
    throw std::runtime_error(fmt::format("the search failed {} times in a row; it only {}",
                                         most_in_a_row, proposal.note));
  }
}

}  // namespace

Engine::Engine(const Setup& setup, Ledger& ledger, Observer& observer, EventLoop& loop,
               Server& server, const std::filesystem::path& database)
    : setup_(setup),
      ledger_(ledger),
      observer_(observer),
      socket_(server.path()),
      loop_(loop),
      supervisor_(loop, setup, database) {
  server.serve(methods_for({setup.campaign(), ledger, true}));
}

Ending Engine::run() {
  Ending ending{Ending::Kind::failed};
  bool begun = false;
  try {
    // The last run may have left the rig going, and the stop does not wait for the disk.
    const auto running = [](const Trial& trial) { return trial.outcome.status == Status::running; };
    if (std::ranges::any_of(ledger_.history(), running)) supervisor_.connect();
    commit([&] { ledger_.store().begin_run(start_of(setup_, socket_)); });
    begun = true;
    recover();
    ending = work();
  } catch (const StoreBusy& error) {
    ending = {Ending::Kind::stopped, fmt::format("stopped while waiting: {}", error.what())};
  } catch (const std::exception& error) {
    ending.message = error.what();
  }
  supervisor_.retire();
  try {
    const auto name = Names{"finished", "stopped", "failed"}[static_cast<size_t>(ending.kind)];
    if (begun) commit([&] { ledger_.store().end_run(name, ending.message); });
  } catch (const StoreError&) {
    // No result is at stake. The run will read as one that was killed between trials.
  }
  return ending;
}

Ending Engine::work() {
  while (count_done(ledger_.history()) < setup_.campaign().trials) {
    const auto proposal = next_proposal();
    loop_.wait(0);
    if (loop_.signal() != 0) {
      return {Ending::Kind::stopped,
              fmt::format("stopped by a signal ({})", strsignal(loop_.signal()))};
    }
    if (!proposal) continue;
    const Outcome outcome = attempt(*proposal).outcome;
    if (outcome.status == Status::completed || outcome.status == Status::unstable) {
      mishaps_in_a_row_ = 0;
    } else if (loop_.signal() == 0) {
      count_mishap(outcome.reason);
    }
  }
  return {Ending::Kind::finished};
}

void Engine::recover() {
  for (const Trial& trial : ledger_.history()) {
    if (trial.outcome.status != Status::running) continue;
    Outcome outcome{Status::interrupted, "the program died during this attempt"};
    outcome.mid_episode = true;
    record(trial.proposal.trial, outcome, {});
  }
}

/// Nothing if the caller should look round, and ask again.
std::optional<Proposal> Engine::next_proposal() {
  const History& history = ledger_.history();
  const auto open = std::ranges::find_if(history, &Trial::open);
  if (open == history.end()) return search(std::ssize(history) + 1);
  if (proposals_stand(setup_, ledger_.store().revision(open->revision))) return open->proposal;
  return search(open->proposal.trial);
}

std::optional<Proposal> Engine::search(int64_t trial) {
  const int64_t version = ledger_.version();
  Job job(
      "the search", [&] { return pack(setup_.propose(ledger_.history(), trial)); },
      setup_.campaign().search.timeout);
  while (!job.done() && loop_.signal() == 0) loop_.wait(0.1, job.descriptor());
  if (loop_.signal() != 0 || ledger_.version() != version) return std::nullopt;
  try {
    auto proposal = unpack<Proposal>(job.result());
    refuse_endless_fallback(ledger_.history(), proposal);
    return proposal;
  } catch (const JobLost& loss) {
    observer_.note(loss.what());
    count_mishap(loss.what());
    return std::nullopt;
  }
}

const Trial& Engine::attempt(const Proposal& proposal) {
  const int64_t number = proposal.trial;
  commit([&] { ledger_.begin(proposal); });
  observer_.began(ledger_.trial(number));
  auto [outcome, recording] = supervisor_.run({ledger_.trial(number).attempt, proposal});
  if (outcome.status == Status::error && loop_.signal() != 0) {
    // A service manager signals the rig's own program along with us.
    outcome.status = Status::interrupted;
    outcome.mid_episode = false;
  }
  record(number, std::move(outcome), recording);
  return ledger_.trial(number);
}

void Engine::record(int64_t trial, Outcome outcome, const Recording& recording) {
  if (setup_.shape().physical && outcome.mid_episode && ledger_.trial(trial).mishaps > 0) {
    outcome.status = Status::abandoned;
    outcome.reason = "these gains ended badly twice; the second time, " + outcome.reason;
  }
  try {
    commit([&] { ledger_.finish(trial, outcome, recording); }, true);
  } catch (const StoreBusy&) {
    throw;
  } catch (const StoreError&) {
    // The disk may still have room for the result, if not for its signals.
    if (recording.chunks.empty()) throw;
    outcome.reason +=
        (outcome.reason.empty() ? "" : "; ") + std::string("the signals could not be stored");
    ledger_.finish(trial, outcome, {});
    observer_.ended(ledger_.trial(trial));
    throw;
  }
  observer_.ended(ledger_.trial(trial));
}

void Engine::count_mishap(const std::string& reason) {
  if (++mishaps_in_a_row_ == most_in_a_row) {
    throw std::runtime_error(
        fmt::format("halted after {} errors in a row: {}", most_in_a_row, reason));
  }
  const double first_pause = setup_.shape().physical ? 1 : 0.1;
  loop_.sleep(first_pause * mishaps_in_a_row_ * mishaps_in_a_row_);
}

void Engine::commit(const std::function<void()>& change, bool precious) {
  const double since = now();
  for (bool told = false;;) {
    try {
      return change();
    } catch (const StoreBusy& busy) {
      if (loop_.signal_count() > (precious ? 1 : 0)) throw;
      if (now() - since > 1 && !std::exchange(told, true)) {
        observer_.note(
            fmt::format("{}; waiting{}", busy.what(),
                        precious ? " to store a result (stop twice to give it up)" : ""));
      }
      loop_.wait(0.05);
    }
  }
}

}  // namespace gaintune
