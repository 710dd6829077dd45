#include "core/worker/rig.hpp"

#include "gaintune/random.hpp"

namespace gaintune {

Instance make_rig_plugin(const Library& library, const Campaign& campaign) {
  return {library, campaign.rig, campaign.document.folder, 0, campaign.dt.value_or(0)};
}

RigShape shape_of(const Instance& plugin) {
  if (plugin.library().plugin().kind == GT_PLANT) {
    return {plugin.names(&gt_plant::sensors), plugin.names(&gt_plant::inputs)};
  }
  return {plugin.names(&gt_driver::signals),
          {},
          plugin.functions<gt_driver>().physical(plugin.self()) != 0};
}

uint64_t noise_seed(const Campaign& campaign, const Order& order) {
  return derive_seed(derive_seed(campaign.seed, 0), order.proposal.trial);
}

void forward_samples(Episode& episode, Link& link, size_t enough) {
  if (episode.unsent_samples() >= enough) link.send(episode.take_chunk());
}

}  // namespace gaintune
