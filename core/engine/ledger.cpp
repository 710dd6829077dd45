#include "core/engine/ledger.hpp"

#include <fmt/core.h>

#include "gaintune/value.hpp"

namespace gaintune {

const Trial& Ledger::trial(int64_t number) const {
  if (number < 1 || number > std::ssize(history_)) {
    throw InputError(
        fmt::format("there is no trial {}; the campaign has {}", number, history_.size()));
  }
  return history_[number - 1];
}

void Ledger::begin(const Proposal& proposal) {
  store_.begin_attempt(proposal);
  read_back(proposal.trial);
}

void Ledger::finish(int64_t number, const Outcome& outcome, const Recording& recording) {
  store_.finish_attempt(trial(number).attempt, outcome, recording);
  read_back(number);
}

void Ledger::exclude(int64_t number, const std::optional<std::string>& reason) {
  store_.exclude(trial(number).proposal.trial, reason);
  read_back(number);
}

void Ledger::read_back(int64_t number) {
  Trial stored;
  try {
    stored = store_.trial(number);
  } catch (const StoreError& error) {
    // The change is made, so this must not look like a failure that calls for making it again.
    throw std::runtime_error(error.what());
  }
  history_.resize(std::max<size_t>(history_.size(), number));
  history_[number - 1] = std::move(stored);
  ++version_;
}

}  // namespace gaintune
