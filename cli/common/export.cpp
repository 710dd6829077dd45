#include "cli/common/export.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/common/print.hpp"
#include "cli/common/text.hpp"
#include "core/table/csv.hpp"

namespace gaintune {
namespace {

void add_cell(std::string& text, const Json& value) {
  if (value.is_string()) {
    text += csv_text(value.get_ref<const std::string&>());
  } else if (value.is_boolean()) {
    text += value ? '1' : '0';
  } else if (value.is_number_integer()) {
    text += std::to_string(value.get<int64_t>());
  } else if (value.is_number() && !std::isnan(value.get<double>())) {
    fmt::format_to(std::back_inserter(text), "{}", value.get<double>());
  }
  text += ',';
}

void add_row(std::string& text, const Json& cells) {
  for (const Json& cell : cells) add_cell(text, cell);
  if (!cells.empty()) text.back() = '\n';
}

/// The columns of the database's view.
std::string trials_csv(const Json& trials) {
  const Names fixed{"trial", "status", "cost", "feasible", "excluded", "origin"};
  const auto columns = value_columns(trials);
  Json header = fixed;
  for (const auto& column : columns) header.push_back(column.second);
  std::string text;
  add_row(text, header);
  for (const Json& trial : trials) {
    for (const std::string& key : fixed) add_cell(text, trial[key]);
    for (const auto& [group, name] : columns) add_cell(text, trial[group].value(name, Json()));
    text.back() = '\n';
  }
  return text;
}

}  // namespace

std::string result_csv(const std::string& operation, const Json& result) {
  if (operation == "trials") return trials_csv(result);
  std::string text;
  add_row(text, result["columns"]);
  for (const Json& row : result["rows"]) add_row(text, row);
  return text;
}

void show_csv(const Recording& recording) {
  std::string text;
  add_row(text, recording.names);
  for (size_t part = 0; part < recording.parts; ++part) {
    const Chunk chunk = recording.part(part);
    for (size_t k = 0; k < chunk[0].size(); ++k) {
      for (const auto& column : chunk) fmt::format_to(std::back_inserter(text), "{},", column[k]);
      text.back() = '\n';
    }
    show(std::exchange(text, ""));
  }
}

}  // namespace gaintune
