#include "print.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "gaintune/value.hpp"
#include "text.hpp"

namespace gaintune {
namespace {

std::string cell(const Json& value, int digits = 6) {
  if (value.is_null()) return "-";
  if (value.is_string()) return value;
  return value.is_number_float() ? fmt::format("{:.{}g}", value.get<double>(), digits)
                                 : value.dump();
}

std::string member_cell(const Json& object, const std::string& key) {
  return cell(object.value(key, Json()));
}

std::string remarks(const Json& trial) {
  Names parts;
  if (trial["excluded"]) {
    const std::string reason = trial["exclusion"];
    parts.push_back(reason.empty() ? "excluded" : "excluded: " + reason);
  }
  if (trial["origin"] == "manual") parts.emplace_back("chosen by hand");
  if (trial["origin"] == "start") parts.emplace_back("the start");
  for (const char* key : {"reason", "note"}) {
    if (trial.contains(key)) parts.push_back(trial[key]);
  }
  return listed(parts);
}

std::string one_trial(const Json& trial) {
  Names values;
  for (const auto& item : trial["parameters"].items())
    values.push_back(item.key() + " = " + cell(item.value()));
  const std::string said = remarks(trial);
  return fmt::format(
      "trial {} ({}): {}{}", cell(trial["trial"]), listed(values),
      trial["cost"].is_null() ? cell(trial["status"]) : "cost " + cell(trial["cost"]),
      said.empty() ? "" : "; " + said);
}

std::string status_text(const Json& status) {
  std::string state = status["state"];
  if (state == "new") state = "not started";
  if (state == "interrupted") state += "; `gaintune run` resumes it";
  if (state == "waiting") state += " for `gaintune resume`: " + cell(status["waiting_for"]);
  if (status.contains("message")) state += ": " + cell(status["message"]);
  std::string counts = fmt::format("{} of {}", cell(status["trials"]), cell(status["budget"]));
  for (const char* key : {"unstable", "excluded"}) {
    if (status[key] != 0) counts += fmt::format(", {} {}", cell(status[key]), key);
  }
  Rows rows{{"state", state}, {"trials", counts}};
  if (status.value("seconds_left", Json()).is_number()) {
    rows.push_back({"time left", "about " + duration_text(status["seconds_left"])});
  }
  if (!status["latest"].is_null()) rows.push_back({"latest", one_trial(status["latest"])});
  if (!status["lowest"].is_null()) rows.push_back({"lowest cost", one_trial(status["lowest"])});
  if (status.contains("started")) rows.push_back({"last run began", status["started"]});
  if (status.contains("rig")) rows.push_back({"rig", status["rig"]});
  if (status.contains("socket")) rows.push_back({"socket", status["socket"]});
  return aligned(rows);
}

std::string trials_text(const Json& trials) {
  if (trials.empty()) return "No trials yet.\n";
  std::vector<std::pair<std::string, std::string>> columns;
  Rows rows{{"trial", "status", "cost"}};
  for (const char* group : {"parameters", "metrics"}) {
    Json names = Json::object();
    for (const Json& trial : trials) names.update(trial[group]);
    for (const auto& item : names.items()) {
      columns.emplace_back(group, item.key());
      rows[0].push_back(item.key());
    }
  }
  rows[0].emplace_back();
  for (const Json& trial : trials) {
    auto& row =
        rows.emplace_back(Names{cell(trial["trial"]), cell(trial["status"]), cell(trial["cost"])});
    for (const auto& [group, name] : columns) row.push_back(member_cell(trial[group], name));
    row.push_back(remarks(trial));
  }
  return aligned(rows);
}

std::string verdict(const Json& best, const Json& start) {
  if (start.is_null()) return "";
  if (start["trial"] == best["trial"]) return "No trial has done better than the start.\n";
  if (start["cost"].is_null()) return "These gains are stable, and the start was not.\n";
  const double before = start["cost"]["mean"];
  const double after = best["cost"]["mean"];
  if (after >= before)
    return "The start is cheaper, but misses a constraint or lies outside the ranges.\n";
  const std::string gain = after > 0 ? fmt::format("{:.1f}%", 100 * (1 - after / before))
                                     : fmt::format("{:.4g}", before - after);
  return fmt::format(
      "The cost is {} lower than at the start{}.\n", gain,
      best["cost"]["high"] < start["cost"]["low"] ? "" : ", but the intervals overlap");
}

std::string best_text(const Json& best) {
  const Json& start = best["baseline"];
  Rows rows;
  const auto add = [&](const std::string& label, const auto& text_of) {
    rows.push_back({label, text_of(best)});
    if (!start.is_null() && start["trial"] != best["trial"]) rows.back().push_back(text_of(start));
  };
  add("", [&](const Json& side) {
    return fmt::format("{} (trial {})", &side == &best ? "best" : "start", cell(side["trial"]));
  });
  for (const char* group : {"parameters", "gains", "metrics"}) {
    for (const auto& item : best[group].items()) {
      add(item.key(), [&](const Json& side) {
        const std::string asked = member_cell(side[group], item.key());
        const Json applied = side.value("applied", Json::object()).value(item.key(), Json());
        const bool same = !applied.is_number() ||
                          cell(applied, 4) == cell(side[group].value(item.key(), Json()), 4);
        return same ? asked : fmt::format("{} (applied as {})", asked, cell(applied));
      });
    }
  }
  add("cost", [](const Json& side) {
    return side["cost"].is_null() ? cell(side["status"]) : cell(side["cost"]["mean"], 4);
  });
  add("95% interval", [](const Json& side) {
    const Json& cost = side["cost"];
    return cost.is_null() ? "" : cell(cost["low"], 4) + " to " + cell(cost["high"], 4);
  });
  std::string remarks = verdict(best, start);
  for (const Json& warning : best["warnings"]) remarks += "Note: " + cell(warning) + ".\n";
  return aligned(rows) + (remarks.empty() ? "" : "\n") + remarks;
}

}  // namespace

std::string result_text(const std::string& operation, const Json& result) {
  if (operation == "status") return status_text(result);
  if (operation == "trials") return trials_text(result);
  if (operation == "best") return best_text(result);
  if (operation == "resume")
    return result["resumed"] ? "Going ahead.\n" : "The campaign was not waiting.\n";
  return printable(one_trial(result)) + '\n';
}

}  // namespace gaintune
