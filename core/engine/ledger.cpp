#include "core/engine/ledger.hpp"

#include <fmt/core.h>

#include "gaintune/value.hpp"

namespace gaintune {

Ledger::Ledger(Store& store)
    : store_(store), history_(store.history()), paused_(store.fact(fact::paused).has_value()) {
  recount();
}

const Trial& Ledger::trial(int64_t number) const {
  if (number < 1 || number > std::ssize(history_)) {
    throw InputError(
        fmt::format("there is no trial {}; the campaign has {}", number, history_.size()));
  }
  return history_[number - 1];
}

void Ledger::require_free() const {
  if (held_) throw StoreBusy("an import is being stored");
}

void Ledger::begin_run(const RunStart& start) {
  store_.begin_run(start);
  if (start.rescored.empty()) return;
  history_ = read(1, INT64_MAX);
  recount();
  ++version_;
}

void Ledger::begin(const Proposal& proposal) {
  require_free();
  store_.begin_attempt(proposal);
  read_back(proposal.trial, proposal.trial);
  ++version_;
}

void Ledger::hand_out(const std::vector<Proposal>& proposals, const std::string& worker) {
  require_free();
  store_.hand_out(proposals, worker);
  read_back(proposals.front().trial, proposals.back().trial);
  ++version_;
}

void Ledger::finish(int64_t number, const Outcome& outcome, const Recording& recording) {
  require_free();
  store_.finish_attempt(trial(number).attempt, outcome, recording);
  read_back(number, number);
  if (!trial(number).done()) ++version_;
}

void Ledger::import(const Hold& /*hold*/, History trials, const SignalsFor& signals_for,
                    const std::function<void()>& meanwhile) {
  constexpr int64_t at_once = 128;
  int64_t end = next_number();
  for (Trial& trial : trials) trial.proposal.trial = end++;
  store_.import(trials, [&](const Trial& trial) {
    if (trial.proposal.trial % at_once == 0) meanwhile();
    return signals_for(trial);
  });
  while (next_number() < end) {
    read_back(next_number(), next_number() + at_once - 1);
    ++version_;
    meanwhile();
  }
}

void Ledger::exclude(int64_t number, const std::optional<std::string>& reason) {
  require_free();
  store_.exclude(trial(number).proposal.trial, reason);
  read_back(number, number);
  ++version_;
}

void Ledger::pause(bool paused) {
  require_free();
  store_.set_fact(fact::paused, paused ? std::optional("") : std::nullopt);
  paused_ = paused;
}

History Ledger::read(int64_t first, int64_t last) const {
  try {
    History stored = store_.trials(first, last);
    if (stored.empty()) throw StoreError(fmt::format("trial {} has gone from the database", first));
    return stored;
  } catch (const StoreError& error) {
    // The change is made, so this must not look like a failure that calls for making it again.
    throw std::runtime_error(error.what());
  }
}

void Ledger::read_back(int64_t first, int64_t last) {
  for (Trial& stored : read(first, last)) {
    const int64_t number = stored.proposal.trial;
    if (number < next_number()) {
      add_to_tally(history_[number - 1], -1);
      outstanding_.erase(number);
      repeats_.erase(number);
    } else {
      history_.emplace_back();
    }
    count_in(history_[number - 1] = std::move(stored));
    if (trial(number).excluded && lowest_ == number) {
      const Trial* lowest = lowest_reading(history_);
      lowest_ = lowest != nullptr ? lowest->proposal.trial : 0;
    }
  }
}

void Ledger::recount() {
  tally_ = {};
  outstanding_.clear();
  repeats_.clear();
  lowest_ = latest_ = searched_ = 0;
  for (const Trial& trial : history_) count_in(trial);
}

void Ledger::count_in(const Trial& trial) {
  const int64_t number = trial.proposal.trial;
  add_to_tally(trial, 1);
  if (trial.outstanding() && !trial.excluded) outstanding_.insert(number);
  if (trial.open() && !trial.outstanding()) repeats_.insert(number);
  if (latest_ == 0 || trial.attempt > latest()->attempt) latest_ = number;
  if (trial.proposed() && !trial.proposal.twin.empty()) searched_ = std::max(searched_, number);
  if (!trial.outcome.feasible || trial.excluded) return;
  if (lowest_ == 0 ||
      std::pair(*trial.outcome.cost, number) < std::pair(*lowest()->outcome.cost, lowest_)) {
    lowest_ = number;
  }
}

void Ledger::add_to_tally(const Trial& trial, int64_t weight) {
  const auto add = [weight](int64_t& count, bool counts) { count += counts ? weight : 0; };
  add(tally_.done, trial.done() && trial.proposed());
  add(tally_.blamed, trial.failed() && trial.proposed() && !trial.excluded);
  add(tally_.unbudgeted, !trial.proposed());
  add(tally_.completed, trial.outcome.cost.has_value());
  add(tally_.failed, trial.failed());
  add(tally_.excluded, trial.excluded.has_value());
  if (trial.proposed()) tally_.seconds += static_cast<double>(weight) * trial.seconds;
}

}  // namespace gaintune
