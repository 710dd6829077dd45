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
  while (!(lock = CampaignLock::try_take_rig(hello.database, hello.place))) {
    link.pulse(0.01);  // an earlier worker is still stopping the rig
    if (link.halt() || now() > patience)
      throw std::runtime_error("an earlier worker still has the rig");
  }

  link.pulse();
  Instance plugin = make_rig_plugin(Library(hello.plugin), campaign);
  const Plan plan = make_plan(campaign, shape_of(plugin));
  const auto rig = (campaign.simulated() ? make_plant_rig : make_driver_rig)(
      std::move(plugin), {campaign, plan, link, hello.resting});
  link.send(rig->connect());

  while (!link.leaving()) {
    if (const auto command = link.take()) {
      link.engage(true);
      link.send(rig->perform(std::get<Order>(*command)));
    } else {
      rig->idle();
    }
  }
  link.engage(true);
  link.send(rig->part());
}

}  // namespace

void run_worker(Descriptor socket) {
  Link link(std::move(socket));
  try {
    std::optional<Command> command;
    while (!link.leaving() && !(command = link.take())) link.pulse(0.2);
    link.engage(true);
    if (command) serve(std::get<Hello>(*command), link);
  } catch (const std::exception& failure) {
    link.send(Refusal{failure.what()});
  }
  link.flush();
}

}  // namespace gaintune
