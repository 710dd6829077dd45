#pragma once

#include "core/engine/store.hpp"

namespace gaintune {

/// The history, and the one way to change it. Each change is committed and then read back, so that
/// a running campaign knows just what a resumed one would.
class Ledger {
 public:
  explicit Ledger(Store& store) : store_(store), history_(store.history()) {}

  Store& store() const { return store_; }
  const History& history() const { return history_; }
  /// Goes up with each change.
  int64_t version() const { return version_; }
  /// Throws InputError if there is no such trial.
  const Trial& trial(int64_t number) const;

  void begin(const Proposal& proposal);
  void finish(int64_t number, const Outcome& outcome, const Recording& recording);
  void exclude(int64_t number, const std::optional<std::string>& reason);

 private:
  void read_back(int64_t number);

  Store& store_;
  History history_;
  int64_t version_ = 0;
};

}  // namespace gaintune
