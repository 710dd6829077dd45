// Everything that can be asked of a campaign, written once. The command line and the control
// socket both call this table, and give what it returns.
#pragma once

#include <span>

#include "core/engine/engine.hpp"

namespace gaintune {

/// What an operation works on: a running engine's state, or a database opened for the purpose.
struct Subject {
  const Campaign& campaign;
  Ledger& ledger;
  Observer& observer;
  bool running;
  // For the operations that record trials:
  const Setup* setup = nullptr;
  Proposer* proposer = nullptr;
  Engine* engine = nullptr;  ///< Only within the engine.

  // Of one call:
  bool local = true;               ///< The caller is on this machine, and so may name its files.
  std::string_view prepared = {};  ///< By the operation's `prepare`.
  const Json* signals = nullptr;   ///< Left out of the params, for their size.
  std::function<void()> meanwhile = [] {};  ///< An import calls this every few milliseconds.

  /// Throws InputError unless the caller is local.
  std::filesystem::path path_in(Value value) const;
};

struct Operation {
  enum class Effect {
    reads,     ///< and is quick
    computes,  ///< from the history alone, at length
    models,    ///< from the history and the twin's traces, at length
    scans,     ///< the database, at length
    writes,    ///< and so needs the campaign's lock
    records,   ///< trials, and so needs the Setup too
    imports,   ///< which is to record at length
    steers     ///< and so needs the engine
  };

  const char* name;
  Effect effect;
  Names keys;  ///< Of its params, in the order that a list of them takes.
  /// Gives null if it is to be called again shortly, as also after StoreBusy.
  Json (*perform)(const Subject& subject, Value params);
  /// What comes first, only reads, and may take long.
  std::string (*prepare)(const Subject& subject, Value params) = nullptr;

  bool only_reads() const { return effect <= Effect::scans; }

  // These throw InputError for bad params, and std::runtime_error if there is no answer.
  std::string preparation(const Subject& subject, const Json& params) const;
  Json operator()(Subject subject, const Json& params) const;
};

std::span<const Operation> operations();
const Operation& operation_named(std::string_view name);

}  // namespace gaintune
