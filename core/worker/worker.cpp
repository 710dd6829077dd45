#include "core/worker/worker.hpp"

#include "core/posix/lock.hpp"
#include "core/worker/rig.hpp"

namespace gaintune {
namespace {

void serve(const Hello& hello, Link& link) {
  const Campaign campaign = read_campaign({"", hello.campaign, hello.folder});
  link.set_watchdog(campaign.watchdog);
  Descriptor lock;
  const double patience = now() + 30;
  while (!(lock = CampaignLock::try_take_rig(hello.database))) {
    link.pulse(0.01);  // an earlier worker is still stopping the rig
    if (link.halt() || now() > patience)
      throw std::runtime_error("an earlier worker still has the rig");
  }

  link.pulse();
  Instance plugin = make_rig_plugin(Library(hello.plugin), campaign);
  const Plan plan = make_plan(campaign, shape_of(plugin));
  const auto rig =
      (campaign.simulated() ? make_plant_rig : make_driver_rig)(std::move(plugin), campaign, link);
  link.send(Ready{rig->connect()});

  while (const auto command = link.next()) {
    const auto& order = std::get<Order>(*command);
    Episode episode(campaign, plan, order.proposal);
    Outcome reported = rig->run(order, episode);
    forward_samples(episode, link, 1);
    link.send(episode.finish(std::move(reported)));
  }
  link.pulse();
}

}  // namespace

void run_worker(Descriptor socket) {
  Link link(std::move(socket));
  try {
    if (const auto command = link.next()) serve(std::get<Hello>(*command), link);
  } catch (const std::exception& failure) {
    link.send(Refusal{failure.what()});
  }
  link.flush();
}

}  // namespace gaintune
