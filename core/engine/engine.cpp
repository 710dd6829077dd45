#include "core/engine/engine.hpp"

#include <fmt/core.h>

#include "core/engine/budget.hpp"

namespace gaintune {
namespace {

/// After the last `tell`, for its sender to ask once more and hear that the campaign is done.
constexpr double parting_seconds = 2;

std::optional<Proposal> resting_gains(const Setup& setup) {
  if (!setup.campaign().has_start() || setup.campaign().simulated()) return std::nullopt;
  return setup.proposal_of(setup.campaign().start(), Origin::start);
}

}  // namespace

Engine::Engine(const Setup& setup, Ledger& ledger, Observer& observer, EventLoop& loop,
               CampaignLock& lock, RunStart start, const EngineOptions& options)
    : setup_(setup),
      ledger_(ledger),
      observer_(observer),
      loop_(loop),
      start_(std::move(start)),
      lock_(lock),
      crew_(loop, setup, ledger.store().file(),
            options.restore ? resting_gains(setup) : std::nullopt, options.workers),
      gate_(setup, ledger.store(), crew_, loop, observer,
            [this](const auto& change) { commit(change); }),
      proposer_(setup, ledger) {
  for (Supervisor& supervisor : crew_.all()) lanes_.push_back({supervisor});
}

Ending Engine::run() {
  const auto spent = spent_budget(setup_.campaign(), ledger_);
  if (!spent || gate_.inherited_risk() || !setup_.shape().physical)
    return session([this] { return work(true); });
  // The rig is left alone, with whatever `apply` wrote to it, but an edit is recorded.
  start_.socket.clear();
  const auto last = ledger_.store().last_run();
  if (!last || ledger_.store().revision(last->revision).json != start_.document.json)
    commit([&] { ledger_.begin_run(start_); });
  return {Ending::Kind::finished, *spent};
}

Ending Engine::run_queue() {
  return session([this] { return work(false); });
}

Ending Engine::apply(const Proposal& proposal, Values& read_back) {
  return session(
      [&]() -> Ending {
        const Outcome outcome = crew_.first().perform({Task::write, 0, proposal});
        if (loop_.interrupted()) return interruption();
        if (outcome.status != Status::completed) throw std::runtime_error(outcome.reason);
        read_back = outcome.applied;
        return {Ending::Kind::finished,
                fmt::format("the gains of trial {} were applied", proposal.trial)};
      },
      fmt::format("the gains of trial {}", proposal.trial));
}

// ---- Steering ----

int64_t Engine::enqueue(std::vector<Proposal> proposals) {
  ledger_.require_free();
  // A round of confirming trials may be cut short, so no number after it can be promised.
  if (!queue_.empty() && queue_.back().origin == Origin::confirm)
    throw std::runtime_error("the best is being confirmed; try again when that is over");
  const int64_t first = ledger_.next_number() + std::ssize(queue_);
  for (Proposal& proposal : proposals) {
    proposal.trial = ledger_.next_number() + std::ssize(queue_);
    queue_.push_back(std::move(proposal));
  }
  return first;
}

void Engine::stop() {
  stopping_ = true;
  if (!busy()) loop_.interrupt("the command `stop`");  // which ends any wait for the rig
}

void Engine::abort(bool blame) {
  if (blame) blamed_ = ledger_.outstanding();
  loop_.interrupt("the command `abort`");
  crew_.pulse();
}

void Engine::told(const Outcome& outcome) {
  needed_until_ = now() + parting_seconds;
  try {
    if (outcome.status == Status::error) return count_mishap(lanes_.front(), outcome.reason);
    lanes_.front().mishaps_in_a_row = 0;
  } catch (const std::runtime_error&) {
    halt_ = std::current_exception();
  }
}

// ---- The run ----

Ending Engine::session(const std::function<Ending()>& work, const std::string& gains_left) {
  Ending ending{Ending::Kind::failed};
  bool recorded = false;
  try {
    if (gate_.inherited_risk()) crew_.first().connect();  // the stop does not wait for the disk
    commit([&] { ledger_.begin_run(start_); });
    recorded = true;
    lock_.announce_run();
    gate_.open();
    recover();
    begun_ = true;
    if (setup_.shape().physical) gate_.reach(crew_.first());
    ending = work();
  } catch (const StoreBusy& error) {
    ending = {Ending::Kind::stopped, fmt::format("stopped while waiting: {}", error.what())};
  } catch (const std::exception& error) {
    ending.message = error.what();
  }
  over_ = true;
  wind_down();
  crew_.retire();
  try {
    if (!recorded) return ending;
    gate_.close(ending.kind == Ending::Kind::finished ? gains_left : "");
    const bool spent = spent_budget(setup_.campaign(), ledger_).has_value();
    const char* name = ending.kind == Ending::Kind::failed ? "failed"
                       : spent                             ? "finished"
                                                           : "stopped";
    commit([&] { ledger_.store().end_run(name, ending.message); });
  } catch (const StoreError&) {
    // No result is at stake. The run will read as one that was killed between trials.
  }
  return ending;
}

void Engine::recover() {
  for (const Trial& trial : ledger_.history()) {
    if (trial.outcome.status != Status::running) continue;
    Outcome outcome{Status::interrupted, "the program died during this attempt"};
    outcome.mid_episode = true;
    outcome.stop = crew_.first().left().stop;
    record(trial.proposal.trial, outcome, {});
  }
}

Ending Engine::work(bool searching) {
  for (bool started = true;; started = start_next(searching)) {
    crew_.wait(started ? 0 : 1, std::exchange(awaited_, -1));
    collect();
    if (const auto lapse = crew_.first().take_lapse()) handle_lapse(*lapse);
    observer_.look_round();
    ledger_.store().settle();
    if (busy()) {
      release_idle_workers();
      continue;
    }
    for (; !chores_.empty() && queue_.empty() && open(); chores_.pop_front())
      commit([&] { chores_.front()([this] { crew_.wait(0); }); });
    if (const auto ending = reason_to_end(searching)) return *ending;
  }
}

bool Engine::busy() const {
  return std::ranges::any_of(lanes_, [](const Lane& lane) { return lane.trial != 0; });
}

/// On a cluster, the last trial's job may be queued for the very nodes that they hold.
void Engine::release_idle_workers() {
  if (!queue_.empty() || room_for_trial(setup_.campaign(), ledger_)) return;
  for (Lane& lane : lanes_) {
    if (lane.trial == 0) lane.supervisor.retire();
  }
}

std::optional<Ending> Engine::reason_to_end(bool searching) {
  if (halt_) std::rethrow_exception(halt_);
  if (stopping_) stop();
  for (const int64_t number : std::exchange(blamed_, {})) {
    if (ledger_.trial(number).outcome.status == Status::pending)
      record(number, {Status::unstable, "aborted as unstable"}, {});
  }
  const auto spent = searching ? spent_budget(setup_.campaign(), ledger_) : "";
  const bool owed = !queue_.empty() || !ledger_.outstanding().empty();
  const bool needed = now() < needed_until_ && !loop_.interrupted();
  if (spent && !owed && !needed && (searching || !loop_.interrupted()))
    return Ending{Ending::Kind::finished, *spent};
  return loop_.interrupted() ? std::optional(interruption()) : std::nullopt;
}

bool Engine::start_next(bool searching) {
  const auto lane = std::ranges::find(lanes_, 0, &Lane::trial);
  if (lane == lanes_.end() || setup_.shape().external || !open()) return false;
  const bool queued = !queue_.empty();
  if (!queued && (!searching || !chores_.empty() || !room_for_trial(setup_.campaign(), ledger_)))
    return false;
  // Whoever asks for a trial by hand is there to watch it.
  const bool by_hand = queued && queue_.front().origin == Origin::manual;
  const auto held_back = [&] { return !by_hand && ledger_.paused(); };
  if (held_back() || (!by_hand && !(cleared_ = cleared_ || gate_.person_agrees()))) return false;

  const int64_t version = ledger_.version();
  const auto proposal = queued ? queue_.front() : propose(*lane);
  if (!proposal) return proposer_.reading();
  if (!gate_.rested()) return false;
  gate_.reach(lane->supervisor);
  if (const auto failure = gate_.await_ready()) {
    handle_lapse(*failure);
    return true;
  }
  crew_.wait(0);
  bool overtaken = false;
  commit([&] {
    // The loop has run, and runs again for as long as the database is locked.
    overtaken = !open() || held_back() || crew_.first().lapsed() ||
                (!queued && (!queue_.empty() || ledger_.version() != version));
    if (!overtaken) ledger_.begin(*proposal);
  });
  if (overtaken) return true;
  if (queued) queue_.pop_front();
  cleared_ = false;
  launch(*lane, *proposal);
  return true;
}

std::optional<Proposal> Engine::propose(Lane& lane) {
  try {
    auto proposal = proposer_.next();
    awaited_ = proposer_.descriptor();
    return proposal;
  } catch (const JobLost& loss) {
    observer_.note(loss.what());
    count_mishap(lane, loss.what());
    return std::nullopt;
  }
}

void Engine::launch(Lane& lane, const Proposal& proposal) {
  lane.trial = proposal.trial;
  lane.spool.emplace(setup_.recorded(), ledger_.store().file());
  observer_.began(ledger_.trial(lane.trial));
  const auto keep = [this, &lane](const Chunk& chunk) {
    observer_.sampled(ledger_.trial(lane.trial), lane.spool->samples(), chunk);
    try {
      lane.spool->add(chunk);
    } catch (const StoreError&) {
      lane.spool_failure = std::current_exception();
    }
    return !lane.spool_failure;
  };
  try {
    lane.supervisor.begin({Task::trial, ledger_.trial(lane.trial).attempt, proposal}, keep);
  } catch (...) {
    lane.trial = 0;  // no outcome will come
    throw;
  }
}

void Engine::collect() {
  // To record one takes time, in which another may end.
  for (bool found = true; std::exchange(found, false);) {
    for (Lane& lane : lanes_) {
      auto outcome = lane.supervisor.take_outcome();
      if (outcome) conclude(lane, std::move(*outcome));
      found |= outcome.has_value();
    }
  }
}

void Engine::conclude(Lane& lane, Outcome outcome) {
  const int64_t number = std::exchange(lane.trial, 0);
  const Origin origin = ledger_.trial(number).proposal.origin;
  if (const auto failure = std::exchange(lane.spool_failure, {})) {
    outcome = {Status::interrupted, "the signals could not be kept"};
    outcome.stop = lane.supervisor.left().stop;
    record(number, outcome, {});
    std::rethrow_exception(failure);
  }
  if (blamed_.contains(number) && outcome.status != Status::unstable) {
    outcome.status = Status::unstable;
    outcome.reason = "aborted as unstable";
    outcome.cost.reset();
    outcome.feasible = outcome.mid_episode = false;
  } else if (outcome.status == Status::error && loop_.interrupted()) {
    // A service manager signals the rig's own program along with us.
    outcome.status = Status::interrupted;
    outcome.mid_episode = false;
  }
  // A rig that has never given a result is badly set up, whatever the gains.
  const auto from_rig = [](const Trial& trial) {
    return trial.done() && trial.proposal.origin != Origin::imported;
  };
  if (outcome.mid_episode && std::ranges::none_of(ledger_.history(), from_rig))
    outcome.mid_episode = false;
  record(number, outcome, lane.spool->recording([this] { crew_.pulse(); }));
  lane.spool.reset();

  if (origin == Origin::confirm && outcome.status != Status::completed)
    std::erase_if(queue_, [](const Proposal& next) { return next.origin == Origin::confirm; });
  if (outcome.stop == Stop::unknown && setup_.shape().physical) gate_.reach(lane.supervisor);
  if (outcome.status == Status::completed || outcome.status == Status::unstable) {
    lane.mishaps_in_a_row = 0;
  } else if (!loop_.interrupted() && ledger_.trial(number).proposed() &&
             !lane.supervisor.lapsed()) {
    count_mishap(lane, outcome.reason);
  }
}

/// When the run fails for one worker, the trials of the others are halted and recorded.
void Engine::wind_down() {
  if (busy()) loop_.interrupt("a failure");
  try {
    while (busy()) {
      crew_.wait(1);
      collect();
    }
  } catch (const std::exception&) {
    // The first failure is the one to report. The next run marks what is left.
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

void Engine::handle_lapse(const Outcome& outcome) {
  cleared_ = false;
  if (loop_.interrupted() && outcome.status == Status::interrupted) return;
  observer_.note("Between trials: " + outcome.reason);
  gate_.react(outcome);
  if (loop_.interrupted()) return;
  gate_.reach(crew_.first());
  count_mishap(lanes_.front(), outcome.reason);
}

void Engine::count_mishap(Lane& lane, const std::string& reason) {
  if (++lane.mishaps_in_a_row >= most_in_a_row) {
    throw std::runtime_error(
        fmt::format("halted after {} errors in a row: {}", most_in_a_row, reason));
  }
  const double first_pause = setup_.shape().physical ? 1 : 0.1;
  gate_.hold_off(first_pause * lane.mishaps_in_a_row * lane.mishaps_in_a_row);
}

void Engine::commit(const std::function<void()>& change, bool precious) {
  const double since = now();
  for (bool told = false;;) {
    try {
      return change();
    } catch (const StoreBusy& busy) {
      if (loop_.interruptions() > (precious ? 1 : 0)) throw;
      if (now() - since > 1 && !std::exchange(told, true)) {
        observer_.note(
            fmt::format("{}; waiting{}", busy.what(),
                        precious ? " to store a result (stop twice to give it up)" : ""));
      }
      for (const double until = now() + 0.02; now() < until;) crew_.wait(until - now());
    }
  }
}

}  // namespace gaintune
