#pragma once

#include <memory>

#include "core/episode/episode.hpp"
#include "core/loader/instance.hpp"
#include "core/worker/link.hpp"

namespace gaintune {

/// Makes the campaign's plant or driver, which touches no device yet. Throws InputError.
Instance make_rig_plugin(const Library& library, const Campaign& campaign);
RigShape shape_of(const Instance& plugin);

/// What a rig works with. It must outlast the rig.
struct Workshop {
  const Campaign& campaign;
  const Plan& plan;
  Link& link;
  const std::optional<Proposal>& resting;
};

/// A plant or a driver at work.
class Rig {
 public:
  virtual ~Rig() = default;
  /// Opens the rig, and stops it, whatever state an earlier worker left it in.
  virtual Stop connect() = 0;
  /// Leaves the rig stopped, or held.
  virtual Outcome perform(const Order& order) = 0;
  /// Passes a moment between orders.
  virtual void idle() = 0;
  virtual Parting part() = 0;
};

std::unique_ptr<Rig> make_plant_rig(Instance plant, const Workshop& workshop);
std::unique_ptr<Rig> make_driver_rig(Instance driver, const Workshop& workshop);

/// The seed of a trial's simulated noise.
uint64_t noise_seed(const Campaign& campaign, const Order& order);
/// Passes the episode's samples to the engine, once there are enough of them.
void forward_samples(Episode& episode, Link& link, size_t enough = 8192);

}  // namespace gaintune
