#pragma once

#include <set>

#include "core/engine/shelf.hpp"

namespace gaintune {

/// Counts of trials.
struct Tally {
  int64_t done = 0;        ///< They have used up the budget.
  int64_t blamed = 0;      ///< Of those, the failed ones that are not excluded.
  int64_t unbudgeted = 0;  ///< The search did not choose them.
  int64_t completed = 0, failed = 0, excluded = 0;
  double seconds = 0;  ///< That the search's trials took.
};

/// The history, and the one way to change it. Each change is committed and then read back, so that
/// a running campaign knows just what a resumed one would. No question here takes longer for a
/// longer history.
class Ledger {
 public:
  explicit Ledger(Store& store);

  Store& store() const { return store_; }
  const History& history() const { return history_; }
  /// For the twin; see Shelf.
  bool stock_traces(const Campaign& campaign) const { return shelf_.stock(campaign, history_); }
  const Traces& traces(const Campaign& campaign) const { return shelf_.traces(campaign, history_); }
  /// Throws InputError if there is no such trial.
  const Trial& trial(int64_t number) const;
  int64_t next_number() const { return std::ssize(history_) + 1; }
  const Tally& tally() const { return tally_; }
  /// The numbers of the trials that are running or pending, and not excluded.
  const std::set<int64_t>& outstanding() const { return outstanding_; }
  /// The first trial that is to be run again; the lowest reading; the one last attempted. Or null.
  const Trial* to_repeat() const { return find(repeats_.empty() ? 0 : *repeats_.begin()); }
  const Trial* lowest() const { return find(lowest_); }
  const Trial* latest() const { return find(latest_); }
  /// The latest whose proposal speaks of the twin, or null.
  const Trial* last_searched() const { return find(searched_); }
  /// Goes up with each change that overturns a proposal in the making. A result does not.
  int64_t version() const { return version_; }
  bool paused() const { return paused_; }

  /// While there is one, every other change throws StoreBusy.
  class Hold {
   public:
    explicit Hold(Ledger& ledger) : ledger_(ledger) {
      ledger.require_free();
      ledger.held_ = true;
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { ledger_.held_ = false; }

   private:
    Ledger& ledger_;
  };

  void require_free() const;
  void begin_run(const RunStart& start);
  void begin(const Proposal& proposal);
  void hand_out(const std::vector<Proposal>& proposals, const std::string& worker);
  void finish(int64_t number, const Outcome& outcome, const Recording& recording);
  /// Numbers `trials` on from ours. `meanwhile` is called often, and may use this ledger.
  void import(const Hold& hold, History trials, const SignalsFor& signals_for,
              const std::function<void()>& meanwhile);
  void exclude(int64_t number, const std::optional<std::string>& reason);
  void pause(bool paused);

 private:
  const Trial* find(int64_t number) const { return number > 0 ? &history_[number - 1] : nullptr; }
  History read(int64_t first, int64_t last) const;
  void read_back(int64_t first, int64_t last);
  /// Works out all that follows from the history.
  void recount();
  void count_in(const Trial& trial);
  void add_to_tally(const Trial& trial, int64_t weight);

  Store& store_;
  History history_;
  mutable Shelf shelf_{store_};
  Tally tally_;
  std::set<int64_t> outstanding_, repeats_;
  int64_t lowest_ = 0, latest_ = 0, searched_ = 0, version_ = 0;
  bool paused_, held_ = false;
};

}  // namespace gaintune
