#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/episode/plan.hpp"

namespace gaintune {

/// One run of the rig, sample by sample: it applies the law, watches the limits and works out the
/// metrics and the cost. It refers to the campaign and the plan.
class Episode {
 public:
  enum class Use {
    trial,  ///< Limited, recorded and scored.
    guard,  ///< Only limited, with time standing at 0: for a rig that runs outside a trial.
    watch   ///< None of these.
  };

  Episode(const Campaign& campaign, const Plan& plan, const Proposal& proposal,
          Use use = Use::trial);

  /// Changes a parameter or a gain, by its place among Campaign::gain_names.
  void set(size_t index, double value) { memory_[plan_.settings[index].slot] = value; }

  /// Takes a sample, unless the episode is already over. Without `t` the samples are dt apart.
  void step(std::optional<double> t, std::span<const double> signals);
  /// Holds one signal, by its place among the rig's, to its limits.
  void check_reading(size_t signal, double value);
  /// What the law gave a plant at the last sample.
  void inputs(std::span<double> out) const;
  /// Set once the rig must stop: to `unstable` for a crossed limit, or `error` for bad samples.
  const std::optional<Outcome>& verdict() const { return verdict_; }

  /// Those of variable_names. Before the first sample, a reference that needs a signal is NaN.
  void variables(std::span<double> out) const;
  /// The signals of the last sample.
  Values latest() const;
  /// The campaign's `ready` held at the last sample.
  bool ready() const;
  int64_t samples() const { return samples_; }

  size_t unsent_samples() const { return chunk_[0].size(); }
  Chunk take_chunk();

  /// The result, from what the rig reported and what the samples showed.
  Outcome finish(Outcome reported);

 private:
  bool admit(std::optional<double> t);
  void check_limits();
  void check(const Bound& bound, double value);
  void cross(const std::string& name, const std::string& how);
  std::optional<std::string> flaw() const;
  double last_interval() const;
  void score(Outcome& outcome);

  const Campaign& campaign_;
  const Plan& plan_;
  Use use_;
  Memory memory_;
  std::vector<Accumulator> tallies_;
  Chunk chunk_;
  int64_t samples_ = 0;
  double first_t_ = 0, longest_gap_ = 0;
  bool timed_ = false;  ///< Time is in seconds, not merely a count of samples.
  Instant instant_{0, 0};
  std::optional<Outcome> verdict_;
};

inline constexpr const char* cost_not_finite = "the cost was not finite";

/// Holds a completed episode's cost and metrics to the campaign: it becomes unstable, feasible or
/// neither. Says what it lacks, if it cannot be judged.
std::optional<std::string> judge(const Campaign& campaign, Outcome& outcome);

}  // namespace gaintune
