// The twin: a plant learned from recorded episodes, on which untried gains can be run.
#pragma once

#include "core/twin/replay.hpp"

namespace gaintune {

struct Lesson {
  const Trial* trial;
  const Trace* trace;
};

/// Several replays, each of a good episode on its own draw of the model. Where they disagree, the
/// recordings do not tell what would happen.
class Twin {
 public:
  /// `lessons` come with the best first, and there is one at least. Throws NoTwin or
  /// NumericalError.
  Twin(const Campaign& campaign, const std::vector<Lesson>& lessons, uint64_t seed);
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;

  /// Keeps only four replays, for speed.
  void economise();
  /// What each replay makes of these.
  std::vector<Replayed> run(std::span<const Proposal> proposals) const;
  std::optional<size_t> metric_place(const std::string& name) const;
  Index replays() const { return std::ssize(replays_); }
  /// How many episodes it learned from.
  size_t episodes() const { return records_.size(); }
  /// It has no completed episode, and replays only the starts of failed ones.
  bool partial() const { return !records_[0].completed; }

 private:
  void read(const Campaign& campaign, const std::vector<Lesson>& lessons);

  Wiring wiring_;
  std::vector<Record> records_;
  std::vector<double> costs_;
  PlantModel model_;
  std::vector<Replay> replays_;
};

}  // namespace gaintune
