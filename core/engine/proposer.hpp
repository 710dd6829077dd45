#pragma once

#include "core/engine/ledger.hpp"
#include "core/engine/setup.hpp"
#include "core/events/job.hpp"

namespace gaintune {

/// Errors, or failed searches, in a row that halt a campaign.
inline constexpr int most_in_a_row = 3;

/// Where every proposed trial comes from, whether for a worker or for `ask`.
class Proposer {
 public:
  Proposer(const Setup& setup, const Ledger& ledger) : setup_(setup), ledger_(ledger) {}

  /// The trial to repeat, or else the search's next; the same until it is begun. Nothing while the
  /// search is at work. Throws JobLost, after which it may be asked again, or the search's error.
  std::optional<Proposal> next();
  /// It is still reading signals, and `next` is worth asking again at once.
  bool reading() const { return reading_; }
  /// Readable when `next` is worth asking again.
  int descriptor() const { return job_ ? job_->descriptor() : -1; }

 private:
  void begin();
  void search(int64_t trial);
  void accept(Proposal proposal);

  const Setup& setup_;
  const Ledger& ledger_;
  int64_t version_ = 0;
  bool reading_ = false;
  std::optional<Proposal> found_;
  std::unique_ptr<Job> job_;
};

}  // namespace gaintune
