#include "plugins.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <span>

#include "cli/common/text.hpp"
#include "commands.hpp"
#include "core/events/job.hpp"
#include "core/worker/rig.hpp"

namespace gaintune {
namespace {

Json describe_plugin(const std::filesystem::path& file) {
  const Library library(file);
  const gt_plugin& plugin = library.plugin();
  Json json{{"kind", kind_name(plugin.kind)},
            {"version", plugin.version},
            {"summary", plugin.summary},
            {"settings", Json::array()}};
  bool self_contained = true;
  for (const gt_setting& setting : std::span(plugin.settings, plugin.setting_count)) {
    const bool required = setting.fallback == nullptr;
    self_contained &= !required;
    json["settings"].push_back({{"name", setting.name},
                                {"type", type_name(setting.types)},
                                {"required", required},
                                {"default", required ? Json() : parse_json(setting.fallback)},
                                {"help", setting.help}});
  }
  if (self_contained && (plugin.kind == GT_PLANT || plugin.kind == GT_DRIVER)) {
    const RigShape shape = shape_of(Instance(library, {plugin.kind, library.name(), "rig"}, "."));
    json["signals"] = shape.signals;
    json["inputs"] = shape.inputs;
  }
  return json;
}

/// A broken plugin is listed with its fault.
Json plugin_entry(const std::filesystem::path& file) {
  Json entry{{"name", Library::plugin_name(file)}, {"file", file.string()}};
  try {
    entry.update(parse_json(Job(
                                "it", [&] { return dump_json(describe_plugin(file)); }, 20)
                                .result()));
  } catch (const std::runtime_error& fault) {
    entry["kind"] = "unusable";
    entry["summary"] = fault.what();
  }
  return entry;
}

std::string plugin_text(const Json& entry) {
  Rows facts;
  for (const char* key : {"name", "kind", "summary", "version", "file", "inputs", "signals"}) {
    if (!entry.contains(key)) continue;
    facts.push_back({key, entry[key].is_array() ? listed(entry[key].get<Names>())
                                                : entry[key].get<std::string>()});
  }
  Rows settings{{"setting", "default", ""}};
  for (const Json& setting : entry["settings"]) {
    const Json& fallback = setting["default"];
    settings.push_back({setting["name"],
                        setting["required"]  ? "required"
                        : fallback.is_null() ? "none"
                                             : dump_json(fallback),
                        setting["help"]});
  }
  return aligned(facts) + (settings.size() > 1 ? "\n" + aligned(settings) : "");
}

}  // namespace

Json plugin_entries() {
  Json entries = Json::array();
  for (const auto& file : Catalogue().files()) entries.push_back(plugin_entry(file));
  return entries;
}

Exit plugins_command(const Arguments& arguments) {
  if (!arguments.operands.empty()) {
    const auto files = Catalogue().files();
    const std::string& name = arguments.operands[0];
    const auto file = std::ranges::find(files, name, Library::plugin_name);
    if (file == files.end()) {
      Names names;
      std::ranges::transform(files, std::back_inserter(names), Library::plugin_name);
      throw InputError(fmt::format("no plugin named \"{}\" is bundled or on GAINTUNE_PLUGIN_PATH{}",
                                   name, suggestion(name, names)));
    }
    const Json entry = plugin_entry(*file);
    if (entry["kind"] == "unusable") throw InputError(entry["summary"].get<std::string>());
    show(arguments.has("json") ? dump_json(entry) + '\n' : plugin_text(entry));
    return done;
  }
  const Json entries = plugin_entries();
  Rows rows;
  for (const Json& entry : entries)
    rows.push_back({entry["kind"], entry["name"], entry["file"], entry["summary"]});
  std::ranges::sort(rows);
  show(arguments.has("json") ? dump_json(entries) + '\n' : aligned(rows));
  return done;
}

}  // namespace gaintune
