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
  struct Reduction {
    const ReducerKind* kind;
    std::vector<Slot> arguments;
    Slot result;
  };

  Memory memory;  ///< As at the start of an episode, but for the parameters and gains.
  Slot t = 0;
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

  Names recorded_names() const;
};

/// What a driver may send as time passes: the references, then the host's outputs.
Names variable_names(const Campaign& campaign);

/// Throws InputError.
Plan make_plan(const Campaign& campaign, const RigShape& rig);

}  // namespace gaintune
