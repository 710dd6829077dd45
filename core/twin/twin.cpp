#include "core/twin/twin.hpp"

#include <algorithm>

#include "gaintune/random.hpp"

namespace gaintune {

Twin::Twin(const Campaign& campaign, const std::vector<Lesson>& lessons, uint64_t seed)
    : wiring_(campaign, lessons[0].trace->names) {
  read(campaign, lessons);
  model_ = identify(wiring_, records_);

  // A nonlinear plant is replayed best from episodes like those that are sought. Yet to take only
  // the very cheapest would be to replay only lucky noise.
  Index good = 1;
  while (good < std::ssize(costs_) && costs_[good] - costs_[0] < 5 * std::abs(costs_[0])) ++good;
  Random random(seed);
  Matrix means(model_.sensors[0].mean.size(), model_.sensors.size());
  Matrix draws = means;
  constexpr Index count = 8;
  for (Index member = 0; member < count; ++member) {
    for (Index i = 0; i < means.cols(); ++i) {
      const Coefficients& sensor = model_.sensors[i];
      means.col(i) = sensor.mean;
      // In opposed pairs, whose errors cancel in the mean.
      if (member % 2 == 1) {
        draws.col(i) *= -1;
      } else {
        Vector normal(means.rows());
        for (double& z : normal) z = random.normal();
        draws.col(i) = sensor.root.transpose() * normal;
      }
    }
    replays_.emplace_back(wiring_, model_, records_[member % good], means + draws);
  }
  // Where one episode is much like the next, half as many replays do as well.
  Vector costs(count);
  for (Index i = 0; i < count; ++i)
    costs(i) = replays_[i].run({&lessons[0].trial->proposal, 1}).cost(0);
  if (costs.maxCoeff() - costs.minCoeff() < 0.4 * std::abs(costs.mean())) economise();
}

void Twin::economise() {
  while (replays_.size() > 4) replays_.pop_back();
}

/// A flaw in a few episodes only loses those. In half of the completed ones, it is the rig's.
void Twin::read(const Campaign& campaign, const std::vector<Lesson>& lessons) {
  std::string flaw;
  Index flawed = 0;
  for (const auto& [trial, trace] : lessons) {
    try {
      Record record = make_record(campaign, wiring_, *trial, *trace);
      if (!records_.empty() && std::abs(record.interval / records_[0].interval - 1) > 0.03)
        throw NoTwin("the time between samples differs from one episode to the next");
      if (record.completed) costs_.push_back(*trial->outcome.cost);
      records_.push_back(std::move(record));
    } catch (const NoTwin& refusal) {
      if (trial->outcome.cost || flawed == 0) flaw = refusal.what();
      flawed += trial->outcome.cost ? 1 : 0;
    }
  }
  if (records_.empty() || flawed >= std::max<Index>(std::ssize(costs_), 1)) throw NoTwin(flaw);
}

std::optional<size_t> Twin::metric_place(const std::string& name) const {
  const auto& metrics = wiring_.plan.metrics;
  const auto found = std::ranges::find(metrics, name, &Plan::Variable::name);
  return found == metrics.end() ? std::nullopt : std::optional<size_t>(found - metrics.begin());
}

std::vector<Replayed> Twin::run(std::span<const Proposal> proposals) const {
  std::vector<Replayed> results;
  results.reserve(replays_.size());
  for (const Replay& replay : replays_) results.push_back(replay.run(proposals));
  return results;
}

}  // namespace gaintune
