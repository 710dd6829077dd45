#include <fmt/core.h>

#include "cli/common/location.hpp"
#include "cli/common/progress.hpp"
#include "cli/common/text.hpp"
#include "commands.hpp"
#include "core/engine/edits.hpp"
#include "db/sqlite_store.hpp"

namespace gaintune {
namespace {

std::string twin_text(const Setup& setup) {
  try {
    if (const char* obstacle = twin_obstacle(setup.campaign())) throw NoTwin(obstacle);
    const Wiring possible(setup.campaign(), setup.recorded());
    return "will be used while its forecasts hold";
  } catch (const NoTwin& reason) {
    return std::string("will not be used: ") + reason.what();
  }
}

Rows summary(const Setup& setup, const Ledger& ledger) {
  const Campaign& campaign = setup.campaign();

  const PluginUse& rig = setup.plugins().front();
  const double step = setup.search().max_step();
  Rows rows{
      {"parameters", listed(campaign.parameter_names())},
      {"rig",
       fmt::format("the {} {}{}", rig.kind, rig.name, setup.shape().physical ? " (physical)" : "")},
      {"signals", setup.shape().signals.empty() ? "none" : listed(setup.recorded())},
      {"cost", campaign.cost ? campaign.cost->text : "reported by the rig"},
      {"search", fmt::format("{} with the kernel {}, {}",
                             campaign.search.whole_box ? campaign.search.acquisition.name
                                                       : "the default search",
                             campaign.search.kernel.name,
                             step < 1 ? fmt::format("in steps of up to {} of each range", step)
                                      : "over the whole ranges")},
      {"twin", twin_text(setup)},
      {"trials", fmt::format("{} of {} done", ledger.tally().done, campaign.trials)}};
  if (setup.shape().physical && campaign.limits.empty()) {
    rows.push_back(
        {"beware", R"(with no "limits", nothing stops an unstable trial before its end)"});
  }
  if (campaign.has_start() && ledger.history().empty()) {
    rows.push_back({"start", values_text(campaign.start(), false)});
    if (campaign.controller.lqr)
      rows.push_back({"its gains", values_text(setup.gains_for(campaign.start()), false)});
  }
  return rows;
}

}  // namespace

Exit check_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup();
  const Rows rows = location.naming_file([&] {
    const auto store = open_store(location.database, Access::read);
    const Ledger ledger(*store);
    Rows found = summary(*setup, ledger);
    if (const size_t count = check_resume(*setup, ledger).start.rescored.size(); count > 0)
      found.push_back({"edits", fmt::format("{} result(s) will be worked out again", count)});
    return found;
  });
  show(fmt::format("{} is ready to run.\n{}", printable(location.file), aligned(rows, "  ")));
  const bool reachable = !setup->campaign().simulated() && !setup->shape().external;
  return arguments.has("rig") && reachable ? check_rig(location, *setup) : done;
}

}  // namespace gaintune
