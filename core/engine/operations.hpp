// Everything that can be asked of a campaign, written once. The command line and the control
// socket both call this table, and give what it returns.
#pragma once

#include <optional>
#include <span>

#include "core/campaign/campaign.hpp"
#include "core/engine/ledger.hpp"

namespace gaintune {

/// How a running engine is steered.
class Controls {
 public:
  virtual ~Controls() = default;
  /// False if it was not waiting for one.
  virtual bool go_ahead() = 0;
  /// Puts a trial of these values next in line, and gives its number.
  virtual int64_t enqueue(const Values& parameters) = 0;
};

/// What an operation works on: a running engine's state, or a database opened for the purpose.
struct Subject {
  const Campaign& campaign;
  Ledger& ledger;
  bool running;
  Controls* controls = nullptr;  ///< Only within the engine.
};

struct Operation {
  enum class Effect {
    reads,     ///< and is quick
    computes,  ///< from the history alone, at length
    writes,    ///< and so needs the campaign's lock
    steers     ///< and so needs the engine
  };

  const char* name;
  Effect effect;
  Json (*perform)(const Subject& subject, Value params);

  /// Throws InputError for bad params, and std::runtime_error if there is no answer.
  Json operator()(const Subject& subject, const Json& params) const;
};

std::span<const Operation> operations();
const Operation& operation_named(std::string_view name);

}  // namespace gaintune
