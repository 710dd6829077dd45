#include "core/episode/namespace.hpp"

#include <fmt/core.h>

#include "core/expression/expression.hpp"

namespace gaintune {

Namespace::Namespace() {
  claim("t", "the time", "");
  claim("dt", "the sample time", "");
  for (const char* column : {"trial", "status", "cost", "feasible", "excluded", "origin"}) {
    claim(column, "a column of the trials table", "");
  }
}

void Namespace::claim(const std::string& name, const std::string& what, const std::string& path) {
  check_name(name, path);
  const auto [entry, fresh] = owners_.emplace(lower_case(name), Owner{name, what});
  if (fresh) return;
  const Owner& owner = entry->second;
  throw InputError(fmt::format("{}: \"{}\" cannot be {}, since \"{}\" is {}{}", path, name, what,
                               owner.name, owner.what,
                               owner.name == name ? "" : " and names ignore case"));
}

}  // namespace gaintune
