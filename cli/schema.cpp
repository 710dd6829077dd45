// The JSON Schema of a campaign file: schema.json, with the settings of each plugin that is found.
#include <nlohmann/json.hpp>

#include "cli/common/text.hpp"
#include "commands.hpp"
#include "plugins.hpp"

namespace gaintune {

/// schema.json, which the build embeds.
extern const char schema_frame[];

namespace {

Json setting_schema(const Json& setting) {
  Json schema = {{"description", setting["help"]}, {"type", Json::array()}};
  for (const auto& [type, name] : {std::pair{GT_BOOLEAN, "boolean"},
                                   {GT_NUMBER, "number"},
                                   {GT_TEXT, "string"},
                                   {GT_LIST, "array"},
                                   {GT_OBJECT, "object"}}) {
    if (setting["type"].get<std::string>().find(type_name(type)) != std::string::npos)
      schema["type"].push_back(name);
  }
  if (!setting["default"].is_null()) schema["default"] = setting["default"];
  return schema;
}

/// `block` is the definition of the object that names a plugin under `key`.
void add_plugin(Json& block, const char* key, const Json& plugin) {
  Json settings = {
      {"properties", Json::object()}, {"required", Json::array()}, {"additionalProperties", false}};
  settings["properties"][key] = true;
  if (block["properties"].contains("watchdog")) settings["properties"]["watchdog"] = true;
  for (const Json& setting : plugin["settings"]) {
    settings["properties"][setting["name"].get<std::string>()] = setting_schema(setting);
    if (setting["required"]) settings["required"].push_back(setting["name"]);
  }
  Json named = {{"required", {key}}};
  named["properties"][key]["const"] = plugin["name"];
  block["allOf"].push_back({{"if", named}, {"then", settings}});
}

}  // namespace

Exit schema_command(const Arguments& /*arguments*/) {
  Json schema = Json::parse(schema_frame);
  Json& definitions = schema["definitions"];
  for (const Json& plugin : plugin_entries()) {
    const std::string kind = plugin["kind"];
    if (kind == "unusable") continue;
    definitions[kind + "_name"]["examples"].push_back(plugin["name"]);
    const bool rig = kind == "plant" || kind == "driver";
    add_plugin(definitions[rig ? "rig" : kind], rig ? kind.c_str() : "name", plugin);
    if (kind == "plant") add_plugin(definitions["design_plant"], "plant", plugin);
  }
  show(dump_json(schema, 2) + '\n');
  return done;
}

}  // namespace gaintune
