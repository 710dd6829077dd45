#include <fmt/core.h>

#include "core/import/sources.hpp"

namespace gaintune {
namespace {

bool is_among(std::string_view cell, const Names& words) {
  return std::ranges::count(words, lower_case(std::string(cell.substr(0, 40)))) > 0;
}

// Ours, Optuna's, and what people type.
const Names completed_words{"", "completed", "complete", "ok", "stable", "success", "done"};
const Names failed_words{"unstable", "abandoned", "fail", "failed", "failure", "crash", "crashed"};
const Names unfinished_words{"error", "interrupted", "running", "pending", "pruned", "waiting"};

Names metric_names(const Campaign& campaign) {
  Names names;
  for (const Assignment& metric : campaign.metrics) names.push_back(metric.name);
  for (const Bound& bound : campaign.constraints) {
    if (std::ranges::count(names, bound.name) == 0) names.push_back(bound.name);
  }
  return names;
}

/// The headings with a prefix are those of Optuna's trials_dataframe().
std::vector<Column> columns_for(const Campaign& campaign, const ImportSource& source) {
  std::vector<Column> columns;
  for (const Parameter& parameter : campaign.parameters) {
    columns.push_back(
        {parameter.name, {"params_" + parameter.name, parameter.name}, true, !parameter.words()});
  }
  for (const std::string& name : metric_names(campaign))
    columns.push_back({name, {"user_attrs_" + name, name}, false});
  columns.push_back({"cost", {"cost", "value", "value_cost"}});
  columns.push_back({"status", {"status", "state"}, false, false});
  columns.push_back({"excluded", {"excluded"}, false, false});
  Names names;
  for (const Column& column : columns) names.push_back(column.name);
  for (const auto& [name, heading] : source.headings) {
    const auto column = std::ranges::find(columns, name, &Column::name);
    if (column == columns.end())
      throw InputError(fmt::format("no column \"{}\" is wanted{}", name, suggestion(name, names)));
    column->headings = {heading};
    column->required = true;
  }
  return columns;
}

Outcome outcome_in(const Sheet& sheet, size_t row, Intake& intake) {
  const std::string_view status = sheet.text(row, "status");
  const std::string_view cost = sheet.text(row, "cost");
  const bool failed = is_among(status, failed_words) || is_among(cost, failed_words);
  if (!failed && !is_among(status, completed_words)) {
    throw InputError(fmt::format(
        R"(the status "{:.40}" is unknown; write "completed", "unstable" or "error")", status));
  }
  if (failed) {
    if (!is_among(status, {"unstable"}) && !is_among(cost, {"unstable"}))
      intake.remark("it failed, and so counts as unstable");
    return {Status::unstable};
  }
  // pandas writes NaN as an empty cell.
  const double value = is_missing(cost) ? NAN : sheet.number(row, "cost");
  if (!std::isfinite(value)) intake.remark("it has no finite cost, and so counts as unstable");
  return {Status::completed, "", value};
}

void read_row(const Campaign& campaign, const Names& metrics, const Sheet& sheet, size_t row,
              Intake& intake) {
  if (sheet.is_note(row)) return intake.skip("it holds only words");
  sheet.check_width(row);
  const std::string_view status = sheet.text(row, "status");
  if (is_among(status, unfinished_words))
    return intake.skip(fmt::format("its status is {}", status));
  if (is_among(sheet.text(row, "excluded"), {"1", "true", "yes", "x"}))
    return intake.skip("it is excluded");
  const auto blank = [&](const Parameter& parameter) {
    return sheet.text(row, parameter.name).empty();
  };
  if (is_among(status, failed_words) && std::ranges::any_of(campaign.parameters, blank))
    return intake.skip("it failed before it had all its values");

  Values values;
  for (const Parameter& parameter : campaign.parameters) {
    values.push_back(intake.value_of(parameter,
                                     parameter.words() ? 0 : sheet.number(row, parameter.name),
                                     sheet.text(row, parameter.name)));
  }
  Outcome outcome = outcome_in(sheet, row, intake);
  for (const std::string& name : metrics) {
    if (!is_missing(sheet.text(row, name)))
      outcome.metrics.push_back({name, sheet.number(row, name)});
  }
  intake.take(std::move(values), std::move(outcome));
}

}  // namespace

Haul read_table(const Setup& setup, const ImportSource& source) {
  const Campaign& campaign = setup.campaign();
  const std::string text = read_text(source.file);
  // Room for all of a spreadsheet's empty rows. More would take seconds to find too many.
  constexpr int64_t most_lines = 2'000'000;
  if (std::ranges::count(text, '\n') > most_lines)
    throw InputError(fmt::format("a table of results may have {} lines at most", most_lines));
  const Sheet sheet(text, columns_for(campaign, source), source.decimal_mark);
  const auto unmeasured = [&](size_t row) { return sheet.text(row, "cost").empty(); };
  if (!sheet.has("status") && std::ranges::all_of(sheet.rows(), unmeasured))
    throw InputError(R"(no row has a cost; if all were unstable, write "unstable")");
  const Names metrics = metric_names(campaign);
  Intake intake(setup, source, "row");
  for (const size_t row : sheet.rows())
    intake.consider(sheet.line(row), [&] { read_row(campaign, metrics, sheet, row, intake); });
  Names notes;
  if (!sheet.unused().empty())
    notes.push_back(fmt::format("these columns were not used: {:.400}", listed(sheet.unused())));
  return intake.finish(notes);
}

}  // namespace gaintune
