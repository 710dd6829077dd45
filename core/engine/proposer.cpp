#include "core/engine/proposer.hpp"

#include <fmt/core.h>

#include "core/engine/edits.hpp"
#include "core/posix/pack.hpp"

namespace gaintune {

std::optional<Proposal> Proposer::next() {
  if (std::exchange(version_, ledger_.version()) != ledger_.version()) {
    found_.reset();
    job_.reset();
  }
  reading_ = false;
  if (!found_ && !job_) begin();
  reading_ = !found_ && !job_;
  if (job_ && job_->done()) {
    const std::unique_ptr<Job> job = std::move(job_);
    accept(unpack<Proposal>(job->result()));
  }
  return found_;
}

void Proposer::begin() {
  const Trial* open = ledger_.to_repeat();
  if (open != nullptr && proposals_stand(setup_, ledger_.store().revision(open->revision))) {
    found_ = open->proposal;
  } else if (ledger_.stock_traces(setup_.campaign())) {
    search(open != nullptr ? open->proposal.trial : ledger_.next_number());
  }
}

void Proposer::search(int64_t trial) {
  const auto propose = [&] {
    return setup_.propose(ledger_.history(), trial, ledger_.traces(setup_.campaign()));
  };
  // A draw is over sooner than a fork, and with no rig of ours a crash in it harms nothing.
  if (setup_.shape().external && setup_.search().draws()) return accept(propose());
  job_ = std::make_unique<Job>(
      "the search", [&] { return pack(propose()); }, setup_.campaign().search.timeout);
}

/// Repeating the best trial is safe, but a search that does nothing else only wears the rig.
void Proposer::accept(Proposal proposal) {
  const History& history = ledger_.history();
  const auto fell_back = [](const Trial& trial) {
    return trial.proposal.origin == Origin::fallback;
  };
  const auto before =
      std::find_if_not(history.rbegin(), history.rend(), fell_back) - history.rbegin();
  if (proposal.origin == Origin::fallback && before + 1 >= most_in_a_row) {
    throw std::runtime_error(fmt::format("the search failed {} times in a row; it only {}",
                                         most_in_a_row, proposal.note));
  }
  found_ = std::move(proposal);
}

}  // namespace gaintune
