// A campaign's references, law, limits, metrics and cost, compiled against its rig's signals.
#pragma once

#include <optional>
#include <vector>

#include "core/campaign/campaign.hpp"
#include "core/episode/reducer.hpp"
#include "core/expression/program.hpp"

namespace gaintune {

struct RigShape {
  Names signals;
  Names inputs = {};  ///< Of a plant.
  bool physical = false;
  bool live = false;      ///< See GT_LIVE.
  bool settable = false;  ///< Gains can be written to it outside an episode.
  bool external = false;  ///< Others run it, by `ask` and `tell`.

  void serialize(auto& archive) { archive(signals, inputs, physical, live, settable, external); }
};

struct Plan {
  struct Variable {
    std::string name;
    Slot slot;
  };
  struct Limit {
    Bound bound;
    Slot slot;
  };
  /// In a plan for replays: a recorded signal that the law also works out.
  struct Output {
    size_t signal;
    Slot asked;  ///< What the law's last line for it gave.
  };
  struct Reduction {
    const ReducerKind* kind;
    std::vector<Slot> arguments;
    Slot result;
  };

  Memory memory;  ///< As at the start of an episode, but for the parameters and gains.
  Slot t = 0, dt = 0;
  std::vector<Variable> settings;    ///< The parameters and gains.
  std::vector<Variable> signals;     ///< In the rig's order.
  std::vector<Variable> inputs;      ///< What drives a plant, in its order, or the host's outputs.
  std::vector<Variable> references;  ///< As worked out, even where the rig's own count.
  std::vector<Variable> recorded;
  std::vector<Limit> limits;
  Program each_sample;
  std::vector<Reduction> reductions;
  Program at_end;
  std::vector<Variable> metrics;
  std::optional<Slot> cost, ready;
  bool needs_time = false;
  std::vector<Output> outputs;
  /// An output is its signal, plus this times what the law asked.
  Slot obey = 0;

  Names recorded_names() const;
  /// For the start of an episode. A parameter or gain that is not given is NaN.
  Memory memory_for(const Proposal& proposal) const;
  /// The law, a limit or a reducer uses it.
  bool reads(Slot slot) const;
};

/// What a driver may send as time passes: the references, then the host's outputs.
Names variable_names(const Campaign& campaign);

/// Throws InputError.
Plan make_plan(const Campaign& campaign, const RigShape& rig);

/// For running a campaign's law and cost over recordings. Its signals are all that was recorded,
/// but for time and the references that follow the gains or the rig.
Plan make_replay_plan(const Campaign& campaign, const Names& recorded);

}  // namespace gaintune
