#include "core/episode/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/episode/namespace.hpp"

namespace gaintune {
namespace {

bool among(const Names& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

template <class Test>
bool mentions(const Node& node, const Test& test) {
  return (node.kind == Node::Kind::name && test(node.name)) ||
         std::ranges::any_of(node.arguments,
                             [&](const Node& part) { return mentions(part, test); });
}

class Planner {
 public:
  Planner(const Campaign& campaign, const RigShape& rig, bool replay = false)
      : campaign_(campaign),
        rig_(rig),
        replay_(replay),
        outputs_(campaign.controller.outputs.empty() ? rig.inputs : campaign.controller.outputs) {}

  Plan plan() && {
    declare_settings();
    declare_signals();
    compile_references();
    compile_law();
    if (!replay_) connect();
    find_limits();
    compile_figures();
    return std::move(plan_);
  }

 private:
  bool device_runs_law() const {
    return replay_ || (!campaign_.simulated() && !campaign_.controller.on_host);
  }

  void declare_settings() {
    const auto declare = [&](const std::string& name, const char* what, const std::string& path) {
      names_.claim(name, what, path);
      plan_.settings.push_back({name, fixed_.names[name] = plan_.memory.add()});
    };
    for (const Parameter& parameter : campaign_.parameters) {
      declare(parameter.name, "a parameter", "parameters." + parameter.name);
    }
    for (const auto& gain : campaign_.controller.gain_names()) {
      declare(gain, "a gain", "controller.lqr.gains");
    }
    plan_.dt = plan_.memory.add(campaign_.dt.value_or(0));
    if (campaign_.dt) fixed_.names["dt"] = plan_.dt;
    fixed_.barred["dt"] = R"(needs "dt" in "episode")";
    sample_ = fixed_;
    for (const ReducerKind& kind : reducer_kinds()) {
      sample_.barred[kind.name] = "is of a whole episode, and cannot be used for each sample";
    }
    for (const Assignment& metric : campaign_.metrics) {
      sample_.barred[metric.name] = "is a metric, and not known until the episode ends";
      fixed_.barred[metric.name] = "must be defined before the metric that uses it";
    }
  }

  void declare_signals() {
    plan_.t = sample_.names["t"] = plan_.memory.add();
    plan_.recorded.push_back({"t", plan_.t});
    for (const auto& name : rig_.signals) {
      names_.claim(name, "a signal of the rig", "rig");
      plan_.signals.push_back({name, sample_.names[name] = plan_.memory.add()});
      plan_.recorded.push_back(plan_.signals.back());
    }
  }

  Slot compile_for_sample(const Node& node, const Expression& source) {
    plan_.needs_time |= mentions(node, [](const std::string& name) { return name == "t"; });
    return plan_.each_sample.compile(node, source, sample_, plan_.memory);
  }

  void compile_references() {
    for (const auto& [name, value] : campaign_.references) {
      if (replay_ && among(rig_.signals, name)) continue;
      const Slot slot =
          plan_.references.emplace_back(Plan::Variable{name, plan_.memory.add()}).slot;
      plan_.each_sample.copy(compile_for_sample(value.root, value), slot);
      if (among(rig_.signals, name)) continue;  // the recorded one counts
      names_.claim(name, "a reference", value.path);
      plan_.recorded.push_back({name, sample_.names[name] = slot});
    }
  }

  /// The user has never seen the lines of the pid shorthand.
  Slot compile_line(const Assignment& line) {
    try {
      return compile_for_sample(line.value.root, line.value);
    } catch (const InputError& error) {
      if (line.name != "pid_error") throw;
      throw InputError(fmt::format(
          R"(controller.pid: "measurement" is y and "reference" is r, unless you give others; the rig's signals are {}{}{})",
          listed(rig_.signals), '\n', error.what()));
    }
  }

  void compile_law() {
    const auto& law = campaign_.controller.law;
    std::map<std::string, Slot> measured;
    for (const Assignment& line : law) {
      if (!last_line_.insert_or_assign(line.name, &line).second) continue;
      const bool output = among(outputs_, line.name);
      if (output && among(rig_.signals, line.name) && device_runs_law()) {
        measured[line.name] = sample_.names[line.name];
      } else if (among(rig_.signals, line.name) && device_runs_law()) {
        line.value.fail(fmt::format(
            R"("{0}" is a signal of the rig; if it is the controller's output, say so with "outputs": ["{0}"])",
            line.name));
      } else if (output || sample_.names.contains(line.name) || line.name == "dt") {
        names_.claim(line.name, output ? "an output" : "assigned by the law", line.value.path);
      }
      sample_.names[line.name] = plan_.memory.add();
    }
    for (const Assignment& line : law) {
      Slot value = compile_line(line);
      if (measured.contains(line.name) && last_line_[line.name] == &line)
        value =
            replay_ ? replayed_output(line.name, value, measured[line.name]) : measured[line.name];
      plan_.each_sample.copy(value, sample_.names[line.name]);
    }
    for (const auto& name : outputs_) {
      if (last_line_.contains(name) || (device_runs_law() && among(rig_.signals, name))) continue;
      throw InputError(
          fmt::format(R"(controller: no "law" or "pid" assigns the output "{}")", name));
    }
  }

  Slot replayed_output(const std::string& name, Slot asked, Slot signal) {
    if (plan_.outputs.empty()) plan_.obey = plan_.memory.add();
    const auto place = std::ranges::find(rig_.signals, name) - rig_.signals.begin();
    const Slot kept = plan_.memory.add();  // `asked` may be a variable that a later line changes
    plan_.each_sample.copy(asked, kept);
    plan_.outputs.push_back({static_cast<size_t>(place), kept});
    const Scope scope{{{"obey", plan_.obey}, {"asked", kept}, {"signal", signal}}, {}, {}};
    return plan_.each_sample.compile(parse_expression("obey*asked + signal", name), scope,
                                     plan_.memory);
  }

  void connect() {
    if (campaign_.simulated()) {
      connect_plant();
    } else {
      connect_driver();
    }
    if (const auto& ready = campaign_.safety.ready)
      plan_.ready = compile_for_sample(ready->root, *ready);
  }

  /// By name where the names are the plant's, and otherwise in order.
  void connect_plant() {
    if (!campaign_.duration || !campaign_.dt) {
      throw InputError(R"(episode: a plant needs "duration" and "dt")");
    }
    if (!campaign_.cost) throw InputError(R"("cost" is missing, and a plant does not report one)");
    const bool by_name = std::ranges::is_permutation(outputs_, rig_.inputs);
    if (outputs_.size() != rig_.inputs.size() ||
        std::set(outputs_.begin(), outputs_.end()).size() != outputs_.size()) {
      throw InputError(fmt::format("controller.outputs: give one for each input of the plant: {}",
                                   listed(rig_.inputs)));
    }
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const std::string& name = by_name ? rig_.inputs[i] : outputs_[i];
      if (name != rig_.inputs[i] && among(rig_.inputs, name)) {
        throw InputError(fmt::format("controller.outputs: \"{}\" is out of the plant's order: {}",
                                     name, listed(rig_.inputs)));
      }
      plan_.inputs.push_back({name, sample_.names[name]});
      plan_.recorded.push_back(plan_.inputs.back());
    }
    const double numbers =
        *campaign_.duration / *campaign_.dt * static_cast<double>(plan_.recorded.size());
    if (numbers > most_recorded) {
      throw InputError(fmt::format("episode: would record {:.3g} numbers, and the limit is {}",
                                   numbers, most_recorded));
    }
  }

  void connect_driver() {
    const auto need_live = [&](bool asked, const char* path) {
      if (asked && !rig_.live) {
        throw InputError(
            fmt::format("{}: the driver \"{}\" cannot do this", path, campaign_.rig.name));
      }
    };
    need_live(campaign_.safety.hold, "safety.between");
    need_live(campaign_.safety.ready.has_value(), "safety.ready");
    need_live(campaign_.controller.on_host, "controller.runs_on");
    if (rig_.live && !campaign_.cost)
      throw InputError(R"("cost" is missing, and this driver does not report one)");
    if (device_runs_law()) return;
    if (!campaign_.dt || outputs_.empty()) {
      throw InputError(
          R"(controller.runs_on: a law on the host needs "outputs", and "dt" in "episode")");
    }
    for (const auto& name : outputs_) {
      plan_.inputs.push_back({name, sample_.names[name]});
      plan_.recorded.push_back(plan_.inputs.back());
    }
  }

  void find_limits() {
    Names signals;
    for (const auto& [name, slot] : sample_.names) {
      if (!fixed_.names.contains(name) && name != "t") signals.push_back(name);
    }
    for (const Bound& bound : campaign_.limits) {
      if (!among(signals, bound.name)) {
        throw InputError(fmt::format(
            "limits.{}: no such signal{}", bound.name,
            signals.empty() ? "; the rig sends none" : suggestion(bound.name, signals)));
      }
      plan_.limits.push_back({bound, sample_.names[bound.name]});
    }
  }

  Slot compile_reducer(const ReducerKind& kind, const Node& call, const Expression& source) {
    check_arguments(call, source, kind.least, kind.most);
    if (rig_.signals.empty())
      source.fail(R"(the rig sends no signals; list them in "rig.signals")");
    plan_.needs_time |= kind.timed;
    Plan::Reduction reduction{&kind, {}, plan_.memory.add()};
    for (const Node& argument : call.arguments) {
      reduction.arguments.push_back(compile_for_sample(argument, source));
    }
    return plan_.reductions.emplace_back(std::move(reduction)).result;
  }

  void compile_figures() {
    Scope scope = fixed_;
    for (const auto& [name, slot] : sample_.names) {
      scope.barred[name] =
          "changes with each sample; reduce it, as with mean(...) or integral(...)";
    }
    for (const ReducerKind& kind : reducer_kinds()) {
      scope.functions[kind.name] = [this, &kind](const Node& call, const Expression& source) {
        return compile_reducer(kind, call, source);
      };
    }
    Names metrics;
    for (const auto& [name, value] : campaign_.metrics) {
      names_.claim(name, "a metric", value.path);
      plan_.metrics.push_back({name, plan_.at_end.compile(value, scope, plan_.memory)});
      scope.names[name] = plan_.metrics.back().slot;
      metrics.push_back(name);
    }
    if (campaign_.cost) plan_.cost = plan_.at_end.compile(*campaign_.cost, scope, plan_.memory);
    for (const Bound& bound : campaign_.constraints) {
      if (among(metrics, bound.name)) continue;
      const std::string path = "constraints." + bound.name;
      if (campaign_.simulated())
        throw InputError(path + ": no such metric" + suggestion(bound.name, metrics));
      names_.claim(bound.name, "a metric that the rig reports", path);
    }
  }

  const Campaign& campaign_;
  const RigShape& rig_;
  bool replay_;
  Names outputs_;
  Plan plan_;
  Namespace names_;
  Scope fixed_;   ///< What holds for a whole episode.
  Scope sample_;  ///< That, and what changes with each sample.
  std::map<std::string, const Assignment*> last_line_;
};

}  // namespace

Names Plan::recorded_names() const {
  Names names;
  for (const Variable& variable : recorded) names.push_back(variable.name);
  return names;
}

Memory Plan::memory_for(const Proposal& proposal) const {
  Memory filled = memory;
  for (const auto& [name, slot] : settings) {
    const Named* parameter = find_named(proposal.parameters, name);
    const Named* given = parameter != nullptr ? parameter : find_named(proposal.gains, name);
    filled[slot] = given != nullptr ? given->value : std::nan("");
  }
  return filled;
}

bool Plan::reads(Slot slot) const {
  const auto reduces = [slot](const Reduction& reduction) {
    return std::ranges::count(reduction.arguments, slot) > 0;
  };
  return each_sample.reads(slot) || std::ranges::count(limits, slot, &Limit::slot) > 0 ||
         std::ranges::any_of(reductions, reduces);
}

Names variable_names(const Campaign& campaign) {
  Names names;
  for (const Assignment& reference : campaign.references) names.push_back(reference.name);
  const Controller& controller = campaign.controller;
  if (controller.on_host)
    names.insert(names.end(), controller.outputs.begin(), controller.outputs.end());
  return names;
}

Plan make_plan(const Campaign& campaign, const RigShape& rig) {
  return Planner(campaign, rig).plan();
}

Plan make_replay_plan(const Campaign& campaign, const Names& recorded) {
  RigShape recording{recorded};
  for (const Assignment& line : campaign.controller.law) {
    if (among(recorded, line.name)) recording.inputs.push_back(line.name);
  }
  std::erase(recording.signals, "t");
  Names fixed{"t", "dt"};
  for (const auto& [name, value] : campaign.references) {
    if (mentions(value.root, [&](const std::string& used) { return !among(fixed, used); })) {
      std::erase(recording.signals, name);
    } else {
      fixed.push_back(name);
    }
  }
  return Planner(campaign, recording, true).plan();
}

}  // namespace gaintune
