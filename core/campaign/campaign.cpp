#include "core/campaign/campaign.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "gaintune/prior.hpp"

namespace gaintune {
namespace {

constexpr size_t most_parameters = 200;
constexpr int64_t most_dimensions = 1000;
constexpr size_t most_metrics = 200;
constexpr int64_t most_trials = 1'000'000;

std::vector<Parameter> read_parameters(Value value) {
  const auto members = value.members();
  if (members.empty() || members.size() > most_parameters) {
    value.fail(
        fmt::format("give from 1 to {} parameters, not {}", most_parameters, members.size()));
  }
  std::vector<Parameter> parameters;
  int64_t dimensions = 0;
  for (const Value member : members) {
    const Parameter& parameter = parameters.emplace_back(read_parameter(member));
    dimensions += parameter.coordinates();
    if (parameter.start.has_value() != parameters[0].start.has_value()) {
      value.fail(fmt::format(R"(give "start" for all parameters or for none; "{}" lacks it)",
                             parameter.start ? parameters[0].name : parameter.name));
    }
  }
  if (dimensions > most_dimensions) {
    value.fail(fmt::format("more than {} parameters and choices among words", most_dimensions));
  }
  return parameters;
}

void read_rig(Value value, Campaign& campaign) {
  const bool plant = value.find("plant").has_value();
  if (plant == value.find("driver").has_value()) {
    value.fail(R"(give either "plant", for a simulation, or "driver")");
  }
  const char* key = plant ? "plant" : "driver";
  campaign.rig = {plant ? GT_PLANT : GT_DRIVER, value[key].text(), "rig", value, {key, "watchdog"}};
  campaign.watchdog = plant ? 5 : 1.5;
  if (const auto watchdog = value.find("watchdog")) {
    campaign.watchdog = watchdog->number();
    if (campaign.watchdog < 0.5 || campaign.watchdog > 86400) watchdog->refuse("from 0.5 to 86400");
  }
}

void read_episode(Value value, Campaign& campaign) {
  value.allow({"duration", "dt", "references"});
  if (const auto duration = value.find("duration")) campaign.duration = duration->positive();
  if (const auto dt = value.find("dt")) campaign.dt = dt->positive();
  if (campaign.duration && campaign.dt && *campaign.dt > *campaign.duration) {
    value["dt"].refuse("no more than the duration");
  }
  if (const auto references = value.find("references")) {
    campaign.references = read_assignments(*references);
  }
}

std::vector<Bound> read_bounds(Value value) {
  std::vector<Bound> bounds;
  for (const Value member : value.members()) {
    member.allow({"min", "max"});
    Bound bound{member.key()};
    if (const auto min = member.find("min")) bound.min = min->number();
    if (const auto max = member.find("max")) bound.max = max->number();
    if (std::isinf(bound.min) && std::isinf(bound.max)) member.fail(R"(give "min", "max" or both)");
    if (bound.min > bound.max) member.fail(R"("min" must not be above "max")");
    bounds.push_back(bound);
  }
  return bounds;
}

PluginChoice read_choice(gt_kind kind, Value value, const char* key) {
  if (value.is(GT_TEXT)) return {kind, value.text(), value.path()};
  if (!value.is(GT_OBJECT)) value.refuse(fmt::format("a name, or an object with \"{}\"", key));
  return {kind, value[key].text(), value.path(), value, {key}};
}

SearchOptions read_search(Value value) {
  value.allow(
      {"kernel", "acquisition", "noise", "cost_scale", "twin", "max_step", "initial", "timeout"});
  SearchOptions search;
  if (const auto kernel = value.find("kernel")) {
    search.kernel = read_choice(GT_KERNEL, *kernel, "name");
  }
  if (const auto acquisition = value.find("acquisition")) {
    search.acquisition = read_choice(GT_ACQUISITION, *acquisition, "name");
    search.whole_box = true;
  }
  if (const auto twin = value.find("twin")) {
    search.twin = twin->boolean();
    if (search.twin && search.whole_box)
      twin->fail(R"(the twin is part of the default search, so leave out "acquisition")");
  }
  search.noise = value.find("noise");
  if (search.noise) sdk::read_prior(*search.noise, {});
  if (const auto scale = value.find("cost_scale")) {
    search.cost_scale = std::exp(sdk::logarithm_of(*scale));
    if (!search.whole_box)
      scale->fail(R"(the default search needs its warp, so name an "acquisition")");
  }
  if (const auto step = value.find("max_step")) {
    search.max_step = step->positive();
    if (*search.max_step > 1) step->refuse("a fraction of the range, 1 at most");
  }
  if (const auto initial = value.find("initial")) search.initial = initial->integer(1, most_trials);
  if (const auto timeout = value.find("timeout")) search.timeout = timeout->positive();
  return search;
}

/// The default search's process has only to add detail to a bowl or a twin, so it expects
/// lengthscales of half the kernel's own.
void shorten_lengthscales(Campaign& campaign) {
  double dimensions = 0;
  for (const Parameter& parameter : campaign.parameters)
    dimensions += static_cast<double>(parameter.coordinates());
  const double usual = 0.21 * std::sqrt(dimensions);
  const Json settings{
      {"lengthscale", {{"mean", usual}, {"std", 1.1 * usual}, {"min", 0.02}, {"max", 50}}}};
  campaign.search.defaults = std::make_shared<const Tree>(settings, "search.kernel");
  campaign.search.kernel.block = campaign.search.defaults->root();
}

Safety read_safety(Value value, const Campaign& campaign) {
  value.allow({"between", "ready", "ready_timeout", "rest", "confirm", "auto_resume", "reconnect"});
  Safety safety;
  if (const auto between = value.find("between"))
    safety.hold = between->one_of({"stop", "hold"}) == "hold";
  if (safety.hold && !campaign.has_start()) value["between"].fail(R"(holding needs "start" gains)");
  if (const auto ready = value.find("ready")) safety.ready = read_expression(*ready);
  if (const auto timeout = value.find("ready_timeout")) safety.ready_timeout = timeout->positive();
  if (const auto rest = value.find("rest")) safety.rest = rest->non_negative();
  if (const auto confirm = value.find("confirm")) {
    safety.confirm =
        static_cast<Safety::Confirm>(confirm->place_among({"never", "after_unstable", "always"}));
  }
  if (const auto automatic = value.find("auto_resume")) safety.auto_resume = automatic->boolean();
  if (const auto reconnect = value.find("reconnect")) safety.reconnect = reconnect->non_negative();
  return safety;
}

void read_budget(Value value, Campaign& campaign) {
  value.allow({"trials", "hours", "unstable", "min_gain_percent"});
  if (const auto gain = value.find("min_gain_percent")) {
    campaign.min_gain_percent = gain->positive();
    if (*campaign.min_gain_percent >= 100) gain->refuse("a percentage below 100");
  }
  if (const auto hours = value.find("hours")) {
    campaign.hours = hours->positive();
    campaign.trials = most_trials;
  }
  if (const auto trials = value.find("trials")) campaign.trials = trials->integer(1, most_trials);
  if (const auto unstable = value.find("unstable"))
    campaign.most_unstable = unstable->integer(1, most_trials);
}

}  // namespace

Values Campaign::choose(Value given) const {
  given.allow(parameter_names());
  Values values;
  for (const Parameter& parameter : parameters) {
    const bool chosen = given.find(parameter.name) || !parameter.start;
    const double value = chosen ? parameter.value_of(given[parameter.name]) : *parameter.start;
    parameter.require_allowed(value,
                              given.path() + (given.path().empty() ? "" : ".") + parameter.name);
    values.push_back(parameter.named(value));
  }
  return values;
}

bool Campaign::in_words(const std::string& name) const {
  const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
  return parameter != parameters.end() && parameter->words();
}

Names Campaign::parameter_names() const {
  Names names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return names;
}

Names Campaign::gain_names() const {
  Names names = parameter_names();
  for (const auto& name : controller.gain_names()) names.push_back(name);
  return names;
}

Values Campaign::start() const {
  Values values;
  for (const Parameter& parameter : parameters) values.push_back(parameter.named(*parameter.start));
  return values;
}

bool Campaign::allows(const Values& values) const {
  return std::ranges::all_of(parameters, [&](const Parameter& parameter) {
    const Named* given = find_named(values, parameter.name);
    return given != nullptr && parameter.allows(given->value);
  });
}

PluginChoice design_plant(Value block) { return read_choice(GT_PLANT, block, "plant"); }

Campaign read_campaign(Document document) {
  Campaign campaign;
  campaign.tree = std::make_shared<Tree>(parse_json(document.json));
  campaign.document = std::move(document);
  const Value root = campaign.tree->root();
  root.allow({"parameters", "rig", "episode", "controller", "metrics", "cost", "constraints",
              "limits", "search", "safety", "budget", "seed", "plugin_path", "$schema"});

  campaign.parameters = read_parameters(root["parameters"]);
  read_rig(root["rig"], campaign);
  if (const auto episode = root.find("episode")) read_episode(*episode, campaign);
  if (const auto controller = root.find("controller")) {
    campaign.controller = read_controller(*controller, campaign.parameters);
  }
  if (const auto metrics = root.find("metrics")) {
    campaign.metrics = read_assignments(*metrics);
    if (campaign.metrics.size() > most_metrics) {
      metrics->fail(fmt::format("give {} metrics at most", most_metrics));
    }
  }
  if (const auto cost = root.find("cost")) campaign.cost = read_expression(*cost);
  if (const auto bounds = root.find("constraints")) campaign.constraints = read_bounds(*bounds);
  if (const auto bounds = root.find("limits")) campaign.limits = read_bounds(*bounds);
  if (const auto search = root.find("search")) campaign.search = read_search(*search);
  if (!campaign.search.whole_box && !(root.find("search") && root["search"].find("kernel")))
    shorten_lengthscales(campaign);

  campaign.trials = std::max<int64_t>(30, 10 * std::ssize(campaign.parameters));
  if (const auto budget = root.find("budget")) read_budget(*budget, campaign);
  if (const auto safety = root.find("safety")) campaign.safety = read_safety(*safety, campaign);
  if (const auto seed = root.find("seed")) campaign.seed = seed->integer(0, (1LL << 53U) - 1);
  if (const auto path = root.find("plugin_path")) {
    for (const auto& folder : path->is(GT_TEXT) ? Names{path->text()} : path->texts()) {
      campaign.plugin_path.push_back(campaign.document.folder / folder);
    }
  }
  return campaign;
}

}  // namespace gaintune
