#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/json/json.hpp"
#include "gaintune/value.hpp"

namespace gaintune {

/// Owns a JSON document in the form that Value and the plugins read.
class Tree {
 public:
  /// `path` is what messages call the root.
  explicit Tree(const Json& json, const std::string& path = "");
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  Value root() const { return Value(root_); }

 private:
  gt_value convert(const Json& json, const std::string& key, const std::string& path);
  const char* keep(const std::string& text) { return texts_.emplace_back(text).c_str(); }

  std::deque<std::string> texts_;
  std::deque<std::vector<gt_value>> lists_;
  gt_value root_;
};

/// The way back. Whole numbers become integers.
Json json_of(Value value);

}  // namespace gaintune
