#include "core/loader/instance.hpp"

#include <cstring>
#include <deque>
#include <nlohmann/json.hpp>
#include <span>

namespace gaintune {

Library load(const Catalogue& catalogue, const PluginChoice& choice) {
  try {
    return catalogue.load(choice.kind, choice.name);
  } catch (const InputError& error) {
    throw InputError(choice.path + ": " + error.what());
  }
}

Instance::Instance(Library library, const PluginChoice& choice, const std::filesystem::path& folder,
                   size_t dimensions)
    : Instance(std::move(library), choice, {0, folder.c_str(), dimensions, 0, 0, {}, {}, 0}) {}

Instance::Instance(Library library, const PluginChoice& choice, gt_context context)
    : library_(std::move(library)), self_(nullptr, library_.plugin().destroy) {
  const gt_plugin& plugin = library_.plugin();
  const std::span declared(plugin.settings, plugin.setting_count);
  gt_value settings{GT_OBJECT, "", choice.path.c_str(), 0, "", nullptr, 0};
  const Value block = choice.block.value_or(Value(settings));

  Names keys = choice.own_keys;
  for (const gt_setting& setting : declared) keys.emplace_back(setting.name);
  block.allow(keys);

  std::deque<Tree> defaults;
  std::vector<gt_value> members;
  for (const gt_setting& setting : declared) {
    if (setting.fallback == nullptr || block.find(setting.name)) {
      block[setting.name].expect(setting.types);
      members.push_back(block[setting.name].raw());
    } else {
      defaults.emplace_back(parse_json(setting.fallback), choice.path + "." + setting.name);
      members.push_back(defaults.back().root().raw());
      members.back().key = setting.name;
    }
  }
  settings.items = members.data();
  settings.count = members.size();

  context.size = sizeof context;
  gt_error error{};
  self_.reset(plugin.create(&settings, &context, &error));
  if (!self_) {
    const std::string why(error.text, strnlen(error.text, sizeof error.text));
    throw InputError(why.starts_with(choice.path) ? why : choice.path + ": " + why);
  }
}

}  // namespace gaintune
