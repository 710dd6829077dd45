#include "core/engine/setup.hpp"

#include <span>

#include "core/events/job.hpp"
#include "core/posix/pack.hpp"
#include "core/worker/rig.hpp"

namespace gaintune {
namespace {

constexpr double slowest_check = 60;

template <class Work>
std::string check_apart(const Work& work) {
  try {
    return Job("a plugin, while being checked,", work, slowest_check).result();
  } catch (const std::system_error&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
}

PluginUse use_of(const Library& library) {
  return {kind_name(library.plugin().kind), library.name(), library.plugin().version,
          library.file()};
}

}  // namespace

Setup::Setup(Document document)
    : campaign_(read_campaign(std::move(document))),
      catalogue_(campaign_.plugin_path),
      findings_(unpack<Findings>(check_apart([this] { return pack(examine()); }))),
      plan_(make_plan(campaign_, findings_.shape)),
      search_(campaign_, catalogue_, findings_.shape.physical) {}

Setup::Findings Setup::examine() const {
  Findings findings;
  const Library rig = load(catalogue_, campaign_.rig);
  findings.shape = shape_of(make_rig_plugin(rig, campaign_));
  make_plan(campaign_, findings.shape);
  if (const auto safety = campaign_.tree->root().find("safety"); safety && findings.shape.external)
    safety->fail("gaintune does not drive this rig, so it cannot see to this");
  for (const gt_setting& setting : std::span(rig.plugin().settings, rig.plugin().setting_count)) {
    if (setting.connection != 0) findings.connection_settings.emplace_back(setting.name);
  }
  findings.model = nominal_model(campaign_, catalogue_);
  Values lowest;
  for (const Parameter& parameter : campaign_.parameters)
    lowest.push_back(parameter.named(parameter.min));
  try {
    design_gains(campaign_, findings.model, lowest);
  } catch (const NoGains&) {
    // The weights' expressions are sound, which is all that is asked here.
  }
  const Search search(campaign_, catalogue_, findings.shape.physical);
  findings.plugins = {use_of(rig), use_of(search.kernel()), use_of(search.acquisition())};
  return findings;
}

void Setup::require_external() const {
  if (shape().external) return;
  throw InputError(
      R"(gaintune runs this rig itself; `ask` and `tell` need "rig": {"driver": "external"})");
}

Values Setup::gains_for(const Values& parameters) const {
  return design_gains(campaign_, findings_.model, parameters);
}

Proposal Setup::proposal_of(const Values& parameters, Origin origin) const {
  return {0, origin, parameters, gains_for(parameters), {}, {}};
}

Proposal Setup::propose(const History& history, int64_t trial, const Traces& traces) const {
  return search_.propose(
      history, trial, [this](const Values& parameters) { return gains_for(parameters); }, traces);
}

void Setup::check_first_trial() const {
  for (const Parameter& parameter : campaign_.parameters) {
    if (parameter.start)
      parameter.require_allowed(*parameter.start, "parameters." + parameter.name + ".start");
  }
  if (campaign_.controller.lqr) check_apart([this] { return pack(propose({}, 1, {})); });
}

}  // namespace gaintune
