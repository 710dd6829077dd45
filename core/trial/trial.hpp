// The record of a campaign, as every part of the program sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gaintune {

/// A parameter, a gain or a metric. NaN stands for a value that was not finite.
struct Named {
  std::string name;
  double value = 0;
  std::string label = {};  ///< Of a choice among words, whose value is its place from 0.
  bool integer = false;

  bool operator==(const Named&) const = default;
  void serialize(auto& archive) { archive(name, value, label, integer); }
};

using Values = std::vector<Named>;

const Named* find_named(const Values& values, std::string_view name);
/// Replaces the value of that name, or adds it.
void set_named(Values& values, Named named);

/// `running`: on the rig. `pending`: handed out by `ask`, and not yet told.
enum class Status { running, completed, unstable, error, interrupted, abandoned, pending };
/// The first four are the search's.
enum class Origin { start, design, search, fallback, manual, imported, confirm };
/// What is known of the stop that ended an episode. `held`: the rig went on under its start gains.
enum class Stop { unknown, sent, confirmed, held };

std::string name_of(Status status);
std::string name_of(Origin origin);
std::string name_of(Stop stop);
Status status_named(std::string_view name);
Origin origin_named(std::string_view name);
Stop stop_named(std::string_view name);

/// What to try, and what the search carries to its next step.
struct Proposal {
  int64_t trial = 0;
  Origin origin = Origin::search;
  Values parameters, gains;
  std::vector<double> state;
  std::string note;

  Values forecast = {};   ///< What the search expected of it; see core/search/forecast.hpp.
  std::string twin = {};  ///< Whether the twin had a part in it and, if not, why.

  void serialize(auto& archive) {
    archive(trial, origin, parameters, gains, state, note, forecast, twin);
  }
};

/// How an attempt went.
struct Outcome {
  Status status = Status::running;
  std::string reason = {};
  std::optional<double> cost = {};
  bool feasible = false;
  Values metrics = {}, applied = {};
  Stop stop = Stop::unknown;
  bool mid_episode = false;  ///< It ended in an error or an unclean death with the gains in force.
  int64_t samples = 0;
  bool rebooted = false;  ///< The device did. Not stored.

  void serialize(auto& archive) {
    archive(status, reason, cost, feasible, metrics, applied, stop, mid_episode, samples, rebooted);
  }
};

/// Consecutive samples of an episode: a column for each recorded signal.
using Chunk = std::vector<std::vector<double>>;

struct Recording {
  std::vector<std::string> names;
  size_t parts = 0;
  std::function<Chunk(size_t)> part = {};
};

struct Trial {
  Proposal proposal;
  Outcome outcome;      ///< Of the latest attempt.
  int64_t attempt = 0;  ///< The latest one's number.
  int64_t revision = 0;
  int64_t attempts = 0;
  int64_t mishaps = 0;  ///< Attempts at this proposal that ended in mid-episode.
  double seconds = 0;   ///< That its attempts took, with the searches and waits before them.
  std::optional<std::string> excluded = {};  ///< The reason.
  std::string worker = {};                   ///< The name under which it was asked for, if any.

  /// It has its one counted result.
  bool done() const;
  /// The search must keep away from it.
  bool failed() const;
  /// The search chose it, so it uses up the budget.
  bool proposed() const { return proposal.origin <= Origin::fallback; }
  /// Its result is awaited, from a rig or from `tell`.
  bool outstanding() const {
    return outcome.status == Status::running || outcome.status == Status::pending;
  }
  /// It is still to be run, or run again. Gains chosen by hand are only ever run when asked.
  bool open() const { return !done() && !excluded && proposed(); }
};

/// A trial's parameters or gains, as the rig says that it used them.
Values as_applied(Values asked, const Outcome& outcome);

/// In the order of their numbers, which run from 1.
using History = std::vector<Trial>;

/// The trial of the start's values, or null.
const Trial* start_trial(const History& history);
/// The feasible trial with the lowest measured cost, or null.
const Trial* lowest_reading(const History& history);

}  // namespace gaintune
