#pragma once

#include <memory>

#include "core/episode/episode.hpp"
#include "core/loader/instance.hpp"
#include "core/worker/link.hpp"

namespace gaintune {

/// Makes the campaign's plant or driver, which touches no device yet. Throws InputError.
Instance make_rig_plugin(const Library& library, const Campaign& campaign);
RigShape shape_of(const Instance& plugin);

/// A plant or a driver at work. It refers to the campaign and the link.
class Rig {
 public:
  virtual ~Rig() = default;
  /// Opens the rig, and stops it, whatever state an earlier worker left it in.
  virtual Stop connect() = 0;
  /// Runs an episode and leaves the rig stopped. The result is what the rig itself says.
  virtual Outcome run(const Order& order, Episode& episode) = 0;
};

std::unique_ptr<Rig> make_plant_rig(Instance plant, const Campaign& campaign, Link& link);
std::unique_ptr<Rig> make_driver_rig(Instance driver, const Campaign& campaign, Link& link);

/// The seed of a trial's simulated noise.
uint64_t noise_seed(const Campaign& campaign, const Order& order);
/// Passes the episode's samples to the engine, once there are enough of them.
void forward_samples(Episode& episode, Link& link, size_t enough = 8192);

}  // namespace gaintune
