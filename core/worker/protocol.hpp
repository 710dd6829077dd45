// What the engine and the worker say to each other, over their socket pair.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "core/trial/trial.hpp"

namespace gaintune {

/// A sign of life. While an episode runs, each side takes silence for a failure.
struct Beat {
  void serialize(auto& /*archive*/) {}
};
inline constexpr double beat_interval = 0.1;

/// The first command. The worker connects to the rig, stops it, and answers Ready or Refusal.
struct Hello {
  std::string campaign, folder, plugin, database;
  /// The gains to hold the rig with, and to leave in it at the end.
  std::optional<Proposal> resting;
  int place = 0;  ///< Among the workers of one run.

  void serialize(auto& archive) { archive(campaign, folder, plugin, database, resting, place); }
};

enum class Task {
  trial,  ///< Run an episode.
  ready,  ///< Wait until the campaign's `ready` holds.
  look,   ///< Watch for half a second; the Outcome's metrics are the last signals.
  read,   ///< Read the device's gains, into the Outcome's `applied`.
  write   ///< Write the proposal's gains, and read them back.
};

/// The answer is any number of Chunks, perhaps a Crossing, and one Outcome.
struct Order {
  Task task = Task::trial;
  int64_t attempt = 0;
  Proposal proposal = {};
  /// How many of this worker's Lapses the engine has dealt with. No trial starts past another.
  int64_t lapses = 0;

  void serialize(auto& archive) { archive(task, attempt, proposal, lapses); }
};

/// End the episode now.
struct Halt {
  void serialize(auto& /*archive*/) {}
};

struct Ready {
  Stop stop = Stop::unknown;
  std::optional<std::string> reboot = {};  ///< The device showed that it has just started.

  void serialize(auto& archive) { archive(stop, reboot); }
};

/// The rig cannot be reached, or cannot be stopped. This worker is to be replaced.
struct Refusal {
  std::string reason;

  void serialize(auto& archive) { archive(reason); }
};

/// A limit was crossed. Sent ahead of the stop, so that it counts even if the worker then dies.
struct Crossing {
  std::string reason;

  void serialize(auto& archive) { archive(reason); }
};

/// Something went wrong between orders, and the rig has been stopped.
struct Lapse {
  Outcome outcome;

  void serialize(auto& archive) { archive(outcome); }
};

/// The last report: how the rig is left.
struct Parting {
  Stop stop = Stop::unknown;
  bool restored = false;  ///< It has the resting gains.
  std::string trouble = {};

  void serialize(auto& archive) { archive(stop, restored, trouble); }
};

using Command = std::variant<Beat, Hello, Order, Halt>;
using Report = std::variant<Beat, Ready, Refusal, Chunk, Crossing, Outcome, Lapse, Parting>;

std::string encode(const Command& command);
std::string encode(const Report& report);
Command decode_command(std::string_view bytes);
Report decode_report(std::string_view bytes);

}  // namespace gaintune
