#include "core/json/tree.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace gaintune {

Tree::Tree(const Json& json, const std::string& path) : root_(convert(json, "", path)) {}

gt_value Tree::convert(const Json& json, const std::string& key, const std::string& path) {
  gt_value value{GT_NULL, keep(key), keep(path), 0, "", nullptr, 0};
  if (json.is_boolean()) {
    value.type = GT_BOOLEAN;
    value.number = json.get<bool>() ? 1 : 0;
  } else if (json.is_number()) {
    value.type = GT_NUMBER;
    value.number = json.get<double>();
  } else if (json.is_string()) {
    value.type = GT_TEXT;
    value.text = keep(json.get<std::string>());
  } else if (json.is_structured()) {
    value.type = json.is_array() ? GT_LIST : GT_OBJECT;
    std::vector<gt_value>& items = lists_.emplace_back();
    for (auto item = json.begin(); item != json.end(); ++item) {
      const std::string name = json.is_array() ? "" : item.key();
      items.push_back(convert(*item, name,
                              json.is_array()
                                  ? fmt::format("{}[{}]", path, items.size())
                                  : fmt::format("{}{}{}", path, path.empty() ? "" : ".", name)));
    }
    value.items = items.data();
    value.count = items.size();
  }
  return value;
}

Json json_of(Value value) {
  if (value.is(GT_BOOLEAN)) return value.boolean();
  if (value.is(GT_TEXT)) return value.text();
  if (value.is(GT_NUMBER)) {
    const double x = value.number();
    return x == std::floor(x) && std::abs(x) <= 0x1p53 ? Json(static_cast<int64_t>(x)) : Json(x);
  }
  Json json;
  if (value.is(GT_LIST)) {
    json = Json::array();
    for (const Value item : value.list()) json.push_back(json_of(item));
  } else if (value.is(GT_OBJECT)) {
    json = Json::object();
    for (const Value member : value.members()) json[member.key()] = json_of(member);
  }
  return json;
}

}  // namespace gaintune
