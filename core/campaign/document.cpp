#include "core/campaign/document.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/json/json.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr size_t largest_file = size_t{1} << 20U;

void make_change(Json& root, const std::string& change) {
  const size_t equals = change.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("--set {}: expected KEY=VALUE, such as rig.mass=2", change));
  }
  Json* place = &root;
  std::istringstream keys(change.substr(0, equals));
  for (std::string key; std::getline(keys, key, '.');) {
    if (!place->is_object() && !place->is_null()) {
      throw InputError(fmt::format("--set {}: what comes before \"{}\" is no object", change, key));
    }
    place = &(*place)[key];
  }
  const std::string value = change.substr(equals + 1);
  *place = Json::accept(value) ? parse_json(value) : Json(value);
}

void compare(const Json& before, const Json& after, Names& keys, std::vector<Difference>& found) {
  const auto opens = [](const Json& json) { return json.is_object() || json.is_null(); };
  // A whole block that comes or goes is opened too, so that its keys are judged one by one.
  // Not so the states of a plant that is linearised, whose order gives the gains their meaning.
  if (!opens(before) || !opens(after) || keys == Names{"controller", "lqr", "plant", "states"}) {
    const auto show = [](const Json& json) { return json.is_null() ? "nothing" : dump_json(json); };
    if (before != after) found.push_back({keys, show(before), show(after)});
    return;
  }
  const auto member = [](const Json& json, const std::string& key) {
    return json.contains(key) ? json.at(key) : Json();
  };
  Json both = before.is_null() ? Json::object() : before;
  if (after.is_object()) both.update(after);
  for (const auto& item : both.items()) {
    keys.push_back(item.key());
    compare(member(before, item.key()), member(after, item.key()), keys, found);
    keys.pop_back();
  }
}

}  // namespace

Document read_document(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string source(largest_file + 1, '\0');
  stream.read(source.data(), std::ssize(source));
  if (!stream.is_open() || stream.bad()) {
    throw InputError(fmt::format("cannot be read: {}", std::strerror(errno)));
  }
  source.resize(stream.gcount());
  if (source.size() > largest_file) throw InputError("a campaign file may have 1 MiB at most");
  std::string json = dump_json(parse_json(source));
  return {std::move(source), std::move(json),
          std::filesystem::canonical(std::filesystem::absolute(file).parent_path())};
}

Document with_changes(Document document, const std::vector<std::string>& changes) {
  Json root = parse_json(document.json);
  for (const auto& change : changes) make_change(root, change);
  document.json = dump_json(root);
  return document;
}

std::string Difference::path() const { return fmt::format("{}", fmt::join(keys, ".")); }

std::vector<Difference> differences(const Document& before, const Document& after) {
  std::vector<Difference> found;
  Names keys;
  compare(parse_json(before.json), parse_json(after.json), keys, found);
  return found;
}

}  // namespace gaintune
