#include "core/worker/rig.hpp"

#include "gaintune/random.hpp"

namespace gaintune {

Instance make_rig_plugin(const Library& library, const Campaign& campaign) {
  const sdk::NameList gains(campaign.gain_names());
  const sdk::NameList variables(variable_names(campaign));
  return {library, campaign.rig,
          gt_context{0, campaign.document.folder.c_str(), 0, campaign.dt.value_or(0),
                     campaign.duration.value_or(0), gains.view(), variables.view(),
                     campaign.controller.on_host ? 1 : 0}};
}

RigShape shape_of(const Instance& plugin) {
  if (plugin.library().plugin().kind == GT_PLANT) {
    return {plugin.names(&gt_plant::sensors), plugin.names(&gt_plant::inputs)};
  }
  if (plugin.functions<gt_driver>().start == nullptr)
    return {.signals = plugin.names(&gt_driver::signals), .external = true};
  const int traits = plugin.functions<gt_driver>().traits(plugin.self());
  return {plugin.names(&gt_driver::signals),
          {},
          (traits & GT_PHYSICAL) != 0,
          (traits & GT_LIVE) != 0,
          plugin.functions<gt_driver>().set != nullptr};
}

uint64_t noise_seed(const Campaign& campaign, const Order& order) {
  return derive_seed(derive_seed(campaign.seed, 0), order.proposal.trial);
}

void forward_samples(Episode& episode, Link& link, size_t enough) {
  if (episode.unsent_samples() >= enough) link.send(episode.take_chunk());
}

}  // namespace gaintune
