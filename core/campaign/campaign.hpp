// The campaign file, read into types. What depends on the rig's signals is checked by Episode.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "core/campaign/controller.hpp"
#include "core/campaign/document.hpp"
#include "core/campaign/parameter.hpp"
#include "core/json/tree.hpp"

namespace gaintune {

/// A limit on a signal, or a constraint on a metric.
struct Bound {
  std::string name;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();

  /// False for NaN.
  bool holds(double value) const { return value >= min && value <= max; }
};

struct PluginChoice {
  gt_kind kind = GT_KERNEL;
  std::string name;
  std::string path;                 ///< Of the block, for messages.
  std::optional<Value> block = {};  ///< Its settings, among `own_keys`.
  Names own_keys = {};              ///< The keys in the block that are not the plugin's.
};

struct SearchOptions {
  PluginChoice kernel{GT_KERNEL, "matern52", "search.kernel"};
  PluginChoice acquisition{GT_ACQUISITION, "ei", "search.acquisition"};
  bool whole_box = false;  ///< An acquisition was named, which asks for the textbook method.
  std::shared_ptr<const Tree> defaults;  ///< Owns the settings of a kernel that was not named.
  bool twin = true;
  std::optional<Value> noise;        ///< For sdk::read_prior, in the cost's units.
  std::optional<double> cost_scale;  ///< The model's unit, for costs that are not to be warped.
  std::optional<double> max_step;
  std::optional<int64_t> initial;  ///< Trials before the model takes over, the start included.
  double timeout = 300;
};

struct Safety {
  enum class Confirm { never, after_unstable, always };
  bool hold = false;  ///< Between episodes the rig runs under its start gains.
  std::optional<Expression> ready;
  double ready_timeout = 3600;
  double rest = 0;
  Confirm confirm = Confirm::never;
  bool auto_resume = false;
  double reconnect = 60;
};

struct Campaign {
  Document document;
  std::shared_ptr<const Tree> tree;  ///< Owns what every Value here points to.

  std::vector<Parameter> parameters;
  PluginChoice rig;
  /// Seconds that the worker and the engine wait for a sign of life from each other.
  double watchdog = 0;
  std::optional<double> duration, dt;
  std::vector<Assignment> references;
  Controller controller;
  std::vector<Assignment> metrics;
  std::optional<Expression> cost;
  std::vector<Bound> constraints, limits;
  SearchOptions search;
  Safety safety;
  int64_t trials = 0;
  std::optional<double> hours;
  std::optional<int64_t> most_unstable;
  std::optional<double> min_gain_percent;
  uint64_t seed = 1;
  std::vector<std::filesystem::path> plugin_path;

  bool simulated() const { return rig.kind == GT_PLANT; }
  bool has_start() const { return parameters.front().start.has_value(); }
  Values start() const;
  /// From an object of values by name; those not given are the start's. Throws InputError.
  Values choose(Value given) const;
  /// Whether it names a parameter that is a choice among words.
  bool in_words(const std::string& name) const;
  Names parameter_names() const;
  /// The parameters', then the LQR gains'.
  Names gain_names() const;
  /// Whether these are values of our parameters, within their ranges.
  bool allows(const Values& values) const;
};

/// The most numbers that one episode may record, over all of its signals.
inline constexpr int64_t most_recorded = 1'000'000'000;

/// Throws InputError.
Campaign read_campaign(Document document);

/// The plant that an LQR design names.
PluginChoice design_plant(Value block);

}  // namespace gaintune
