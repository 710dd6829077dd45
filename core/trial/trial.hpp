// The record of a campaign, as every part of the program sees it.
#pragma once

#include <cstdint>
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

enum class Status { running, completed, unstable, error, interrupted, abandoned };
enum class Origin { start, design, search, fallback };
/// What is known of the stop that ended an episode.
enum class Stop { unknown, sent, confirmed };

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

  void serialize(auto& archive) { archive(trial, origin, parameters, gains, state, note); }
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

  void serialize(auto& archive) {
    archive(status, reason, cost, feasible, metrics, applied, stop, mid_episode, samples);
  }
};

/// Consecutive samples of an episode: a column for each recorded signal.
using Chunk = std::vector<std::vector<double>>;

struct Recording {
  std::vector<std::string> names;
  std::vector<Chunk> chunks;
};

struct Trial {
  Proposal proposal;
  Outcome outcome;      ///< Of the latest attempt.
  int64_t attempt = 0;  ///< The latest one's number.
  int64_t revision = 0;
  int64_t attempts = 0;
  int64_t mishaps = 0;  ///< Attempts at this proposal that ended in mid-episode.
  double seconds = 0;   ///< That the latest attempt took, with the search before it.
  std::optional<std::string> excluded = {};  ///< The reason.

  /// It has its one counted result.
  bool done() const;
  /// The search must keep away from it.
  bool failed() const;
  /// It is still to be run, or run again.
  bool open() const { return !done() && !excluded; }
};

/// In the order of their numbers, which run from 1.
using History = std::vector<Trial>;

int64_t count_done(const History& history);
/// The feasible trial with the lowest measured cost, or null.
const Trial* lowest_reading(const History& history);

}  // namespace gaintune
