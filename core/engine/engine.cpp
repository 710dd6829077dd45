#include "core/engine/engine.hpp"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "core/engine/budget.hpp"
#include "core/engine/edits.hpp"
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

std::optional<Proposal> resting_gains(const Setup& setup) {
  if (!setup.campaign().has_start() || setup.campaign().simulated()) return std::nullopt;
  return setup.proposal_of(setup.campaign().start(), Origin::start);
}

}  // namespace

Engine::Engine(const Setup& setup, Ledger& ledger, Observer& observer, EventLoop& loop,
               Server& server, const std::filesystem::path& database, bool restore)
    : setup_(setup),
      ledger_(ledger),
      observer_(observer),
      socket_(server.path()),
      database_(database),
      loop_(loop),
      supervisor_(loop, setup, database, restore ? resting_gains(setup) : std::nullopt),
      gate_(setup, ledger.store(), supervisor_, loop, observer,
            [this](const auto& change) { commit(change); }) {
  server.serve(methods_for({setup.campaign(), ledger, true, this}));
}

Ending Engine::run() {
  if (!gate_.inherited_risk() && setup_.shape().physical) {
    // The rig is left alone, with whatever `apply` wrote to it.
    if (const auto spent = spent_budget(setup_.campaign(), ledger_.history()))
      return {Ending::Kind::finished, *spent};
  }
  return session([this] { return work(true); });
}

Ending Engine::run_queue() {
  return session([this] { return work(false); });
}

Ending Engine::apply(const Proposal& proposal, Values& read_back) {
  return session(
      [&]() -> Ending {
        const Outcome outcome = supervisor_.perform({Task::write, 0, proposal});
        if (loop_.signal() != 0) return signalled();
        if (outcome.status != Status::completed) throw std::runtime_error(outcome.reason);
        read_back = outcome.applied;
        return {Ending::Kind::finished,
                fmt::format("the gains of trial {} were applied", proposal.trial)};
      },
      fmt::format("the gains of trial {}", proposal.trial));
}

int64_t Engine::enqueue(const Values& parameters) {
  try {
    queue_.push_back(setup_.proposal_of(parameters, Origin::manual));
  } catch (const NoGains& refusal) {
    throw InputError(refusal.what());
  }
  return queue_.back().trial = std::ssize(ledger_.history()) + std::ssize(queue_);
}

Ending Engine::session(const std::function<Ending()>& work, const std::string& gains_left) {
  Ending ending{Ending::Kind::failed};
  bool begun = false;
  try {
    if (gate_.inherited_risk()) supervisor_.connect();  // the stop does not wait for the disk
    commit([&] { ledger_.store().begin_run(start_of(setup_, socket_)); });
    begun = true;
    gate_.open();
    recover();
    if (setup_.shape().physical) gate_.reach();
    ending = work();
  } catch (const StoreBusy& error) {
    ending = {Ending::Kind::stopped, fmt::format("stopped while waiting: {}", error.what())};
  } catch (const std::exception& error) {
    ending.message = error.what();
  }
  supervisor_.retire();
  try {
    if (!begun) return ending;
    gate_.close(ending.kind == Ending::Kind::finished ? gains_left : "");
    const bool spent = spent_budget(setup_.campaign(), ledger_.history()).has_value();
    const char* name = ending.kind == Ending::Kind::failed ? "failed"
                       : spent                             ? "finished"
                                                           : "stopped";
    commit([&] { ledger_.store().end_run(name, ending.message); });
  } catch (const StoreError&) {
    // No result is at stake. The run will read as one that was killed between trials.
  }
  return ending;
}

Ending Engine::signalled() const {
  return {Ending::Kind::stopped,
          fmt::format("stopped by a signal ({})", strsignal(loop_.signal()))};
}

Ending Engine::work(bool searching) {
  bool cleared = false;  // by a person, for the next proposed trial
  while (true) {
    supervisor_.wait(0);
    if (const auto lapse = supervisor_.take_lapse()) {
      cleared = false;
      handle_lapse(*lapse);
    }
    const auto spent = searching ? spent_budget(setup_.campaign(), ledger_.history()) : "";
    if (spent && queue_.empty() && (searching || loop_.signal() == 0))
      return {Ending::Kind::finished, *spent};
    if (loop_.signal() != 0) return signalled();

    // Whoever asks for a trial by hand is there to watch it.
    const bool by_hand = !queue_.empty();
    if (!by_hand && !cleared && !(cleared = gate_.await_person([this] { return !queue_.empty(); })))
      continue;
    const int64_t version = ledger_.version();
    const auto proposal = by_hand ? queue_.front() : next_proposal();
    if (!proposal) continue;
    gate_.reach();
    if (const auto failure = gate_.await_rig()) {
      cleared = false;
      handle_lapse(*failure);
      continue;
    }
    supervisor_.wait(0);
    const bool overtaken = !by_hand && (!queue_.empty() || ledger_.version() != version);
    if (loop_.signal() != 0 || supervisor_.lapsed() || overtaken) continue;
    cleared = false;
    attempt(*proposal);
  }
}

void Engine::handle_lapse(const Outcome& outcome) {
  if (loop_.signal() != 0) return;
  observer_.note("Between trials: " + outcome.reason);
  gate_.react(outcome);
  gate_.reach();
  count_mishap(outcome.reason);
}

void Engine::recover() {
  for (const Trial& trial : ledger_.history()) {
    if (trial.outcome.status != Status::running) continue;
    Outcome outcome{Status::interrupted, "the program died during this attempt"};
    outcome.mid_episode = true;
    outcome.stop = supervisor_.left().stop;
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
  Job job(
      "the search", [&] { return pack(setup_.propose(ledger_.history(), trial)); },
      setup_.campaign().search.timeout);
  while (!job.done() && loop_.signal() == 0) supervisor_.wait(0.1, job.descriptor());
  if (loop_.signal() != 0) return std::nullopt;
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

void Engine::attempt(const Proposal& proposal) {
  const int64_t number = proposal.trial;
  const bool by_hand = proposal.origin == Origin::manual;
  bool overtaken = false;
  commit([&] {
    // While the database was locked, a trial chosen by hand may have been given this number.
    overtaken = !by_hand && !queue_.empty();
    if (!overtaken) ledger_.begin(proposal);
  });
  if (overtaken) return;
  if (by_hand) queue_.pop_front();
  observer_.began(ledger_.trial(number));

  Spool spool(setup_.recorded(), database_);
  Outcome outcome;
  try {
    outcome = supervisor_.perform({Task::trial, ledger_.trial(number).attempt, proposal}, &spool);
  } catch (const StoreError& failure) {
    outcome = {Status::interrupted, failure.what()};
    outcome.stop = supervisor_.left().stop;
    record(number, outcome, {});
    throw;
  }
  if (outcome.status == Status::error && loop_.signal() != 0) {
    // A service manager signals the rig's own program along with us.
    outcome.status = Status::interrupted;
    outcome.mid_episode = false;
  }
  // A rig that has never shown a sign of working is badly set up, whatever the gains.
  if (outcome.samples == 0 && std::ranges::none_of(ledger_.history(), &Trial::done))
    outcome.mid_episode = false;
  record(number, outcome, spool.recording([this] { supervisor_.tend(); }));

  if (outcome.stop == Stop::unknown && setup_.shape().physical) gate_.reach();
  if (outcome.status == Status::completed || outcome.status == Status::unstable) {
    mishaps_in_a_row_ = 0;
  } else if (loop_.signal() == 0 && !by_hand) {
    count_mishap(outcome.reason);
  }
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
    if (recording.parts == 0) throw;
    outcome.reason +=
        (outcome.reason.empty() ? "" : "; ") + std::string("the signals could not be stored");
    ledger_.finish(trial, outcome, {});
    observer_.ended(ledger_.trial(trial));
    throw;
  }
  observer_.ended(ledger_.trial(trial));
  gate_.react(outcome);
}

void Engine::count_mishap(const std::string& reason) {
  if (++mishaps_in_a_row_ == most_in_a_row) {
    throw std::runtime_error(
        fmt::format("halted after {} errors in a row: {}", most_in_a_row, reason));
  }
  const double first_pause = setup_.shape().physical ? 1 : 0.1;
  supervisor_.sleep(first_pause * mishaps_in_a_row_ * mishaps_in_a_row_);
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
      supervisor_.wait(0.05);
    }
  }
}

}  // namespace gaintune
