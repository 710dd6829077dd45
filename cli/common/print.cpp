#include "cli/common/print.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/common/text.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

std::string cell(const Json& value, int digits = 6) {
  if (value.is_null()) return "-";
  if (value.is_string()) return value;
  if (value.is_number_integer()) return std::to_string(value.get<int64_t>());
  if (!value.is_number()) return value.dump();
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value.get<double>(),
                                     std::chars_format::general, digits)
                           .ptr};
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
  const auto& origin = trial["origin"].get_ref<const std::string&>();
  if (origin == "manual") parts.emplace_back("chosen by hand");
  if (origin == "start") parts.emplace_back("the start");
  if (trial.contains("worker")) parts.push_back("by " + cell(trial["worker"]));
  for (const char* key : {"reason", "note"}) {
    if (trial.contains(key)) parts.push_back(trial[key]);
  }
  return listed(parts);
}

std::string named_values(const Json& object) {
  Names values;
  for (const auto& item : object.items()) values.push_back(item.key() + " = " + cell(item.value()));
  return listed(values);
}

/// Such as "trials 3, 4".
std::string trial_numbers(const Json& numbers) {
  Names texts;
  for (const Json& number : numbers) texts.push_back(cell(number));
  return (texts.size() == 1 ? "trial " : "trials ") + listed(texts);
}

std::string interval_text(const Json& cost) {
  if (cost.is_null()) return "";
  const double mean = cost["mean"];
  const auto bound = [mean](double value) {
    return mean != 0 && std::abs(value) > 1e6 * std::abs(mean) ? "unbounded" : cell(value, 4);
  };
  return bound(cost["low"]) + " to " + bound(cost["high"]);
}

std::string one_trial(const Json& trial) {
  const std::string said = remarks(trial);
  return fmt::format(
      "trial {} ({}): {}{}", cell(trial["trial"]), named_values(trial["parameters"]),
      trial["cost"].is_null() ? cell(trial["status"]) : "cost " + cell(trial["cost"]),
      said.empty() ? "" : "; " + said);
}

std::string status_text(const Json& status) {
  std::string state = status["state"];
  if (state == "new") state = "not started";
  if (state == "interrupted") state += "; `gaintune run` resumes it";
  if (state == "waiting") state += " for `gaintune resume`: " + cell(status["waiting_for"]);
  if (state == "idle") state = "not running";
  if (state == "paused") state += " until `gaintune resume`";
  if (status.contains("message")) state += ": " + cell(status["message"]);
  std::string counts = fmt::format("{} of {}", cell(status["trials"]), cell(status["budget"]));
  if (status["unbudgeted"] != 0)
    counts += fmt::format(", and {} more outside the budget", cell(status["unbudgeted"]));
  for (const char* key : {"unstable", "excluded"}) {
    if (status[key] != 0) counts += fmt::format("; {} {}", cell(status[key]), key);
  }
  Rows rows{{"state", state}, {"trials", counts}};
  if (status["paused"] && !state.starts_with("paus"))
    rows.push_back({"paused", "a run will wait for `gaintune resume`"});
  if (status["outstanding"].size() > 1)
    rows.push_back({"under way", trial_numbers(status["outstanding"])});
  if (status.value("seconds_left", Json()).is_number()) {
    rows.push_back({"time left", "about " + duration_text(status["seconds_left"])});
  }
  if (!status["latest"].is_null()) rows.push_back({"latest", one_trial(status["latest"])});
  if (!status["lowest"].is_null()) rows.push_back({"lowest cost", one_trial(status["lowest"])});
  const Json& twin = status["twin"];
  rows.push_back(
      {"twin", twin["in_use"] ? "in use" : "not in use: " + twin["reason"].get<std::string>()});
  if (status.contains("started")) rows.push_back({"last run began", status["started"]});
  if (status.contains("rig")) rows.push_back({"rig", status["rig"]});
  if (status.contains("socket")) rows.push_back({"socket", status["socket"]});
  if (status.contains("tcp")) rows.push_back({"TCP", status["tcp"]});
  return aligned(rows);
}

std::string trials_text(const Json& trials) {
  if (trials.empty()) return "No trials yet.\n";
  const auto columns = value_columns(trials);
  Rows rows{{"trial", "status", "cost"}};
  for (const auto& column : columns) rows[0].push_back(column.second);
  rows[0].emplace_back();
  for (const Json& trial : trials) {
    auto& row =
        rows.emplace_back(Names{cell(trial["trial"]), cell(trial["status"]), cell(trial["cost"])});
    for (const auto& [group, name] : columns) row.push_back(member_cell(trial[group], name));
    row.push_back(remarks(trial));
  }
  return aligned(rows);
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
  add("95% interval", [](const Json& side) { return interval_text(side["cost"]); });
  std::string remarks = start.is_null() ? "" : verdict_text(best) + '\n';
  for (const Json& warning : best["warnings"]) remarks += "Note: " + cell(warning) + ".\n";
  return aligned(rows) + (remarks.empty() ? "" : "\n") + remarks;
}

std::string confirmation_verdict(const Json& result) {
  const Json& gain = result["gain"];
  if (result["verdict"] == "unstable")
    return "The best was unstable when repeated. Do not use it.\n";
  std::string text;
  if (result["best"]["infeasible"] != 0) {
    text = fmt::format("The best missed a constraint in {} of its repeats.\n",
                       cell(result["best"]["infeasible"]));
  }
  if (result["start"].is_null() && !result["best"]["cost"].is_null())
    return text +
           "The start was not repeated: there is none, or it is the best, unstable or out of "
           "range.\n";
  if (!result["start"].is_null() && result["start"]["unstable"] != 0)
    text += "The start was unstable when repeated, which ended the confirmation.\n";
  if (gain.is_null()) return text + "There are too few fresh readings to compare.\n";

  const double before = result["start"]["cost"]["mean"];
  const bool shares = before > 0 && result["best"]["cost"]["mean"] >= 0;
  text += fmt::format(
      "The gain over the start is {}{}, with a 95% interval of {}.\n", cell(gain["mean"], 4),
      shares ? fmt::format(" ({:.1f}%)", 100 * gain["mean"].get<double>() / before) : "",
      interval_text(gain));
  if (result["verdict"] == "better") {
    return text + (result["best"]["infeasible"] == 0 ? "The best is better than the start.\n"
                                                     : "The best is cheaper than the start, but "
                                                       "does not always meet the constraints.\n");
  }
  if (result["verdict"] == "worse") return text + "The start is the cheaper of the two.\n";
  return text + "That could be noise; more --repeats would narrow it.\n";
}

std::string confirmation_text(const Json& result) {
  Rows rows{{""}};
  for (const auto& item : result["best"]["parameters"].items()) rows.push_back({item.key()});
  for (const char* label : {"fresh readings", "mean cost", "95% interval"}) rows.push_back({label});
  for (const char* name : {"best", "start"}) {
    const Json& side = result[name];
    if (side.is_null()) continue;
    Names cells{name};
    for (const Json& value : side["parameters"]) cells.push_back(cell(value));
    cells.push_back(std::to_string(side["costs"].size()));
    cells.push_back(side["cost"].is_null() ? "-" : cell(side["cost"]["mean"], 4));
    cells.push_back(interval_text(side["cost"]));
    for (size_t i = 0; i < rows.size(); ++i) rows[i].push_back(cells.at(i));
  }
  return aligned(rows) + '\n' + confirmation_verdict(result);
}

/// In full, since they are to be typed into a rig.
std::string ask_text(const Json& asked) {
  if (asked.contains("outstanding"))
    return "Done, but for the results of " + trial_numbers(asked["outstanding"]) + ".\n";
  if (asked.contains("done")) return "Done: the budget is spent. `gaintune best` has the answer.\n";
  Rows rows{{"trial", cell(asked["trial"])}};
  for (const char* group : {"parameters", "gains"}) {
    for (const auto& item : asked[group].items())
      rows.push_back(
          {item.key(), item.value().is_string() ? cell(item.value()) : item.value().dump()});
  }
  return aligned(rows);
}

std::string predict_text(const Json& points) {
  const Json& point = points.at(0);
  return aligned(
      {{"at", named_values(point["parameters"])},
       {"cost, if stable", cell(point["cost"]["mean"], 4)},
       {"95% interval", interval_text(point["cost"])},
       {"chance of instability", fmt::format("{:.1f}%", 100 * point["unstable"].get<double>())}});
}

std::string query_text(const Json& answer) {
  Rows rows{answer["columns"].get<Names>()};
  for (const Json& row : answer["rows"]) {
    rows.emplace_back();
    for (const Json& value : row) rows.back().push_back(cell(value, 15));
  }
  return aligned(rows);
}

std::string import_text(const Json& result) {
  std::string text;
  for (const Json& note : result["notes"]) text += printable(note) + '\n';
  text += fmt::format("Imported {} result(s)", cell(result["imported"]));
  if (!result["first"].is_null()) text += ", from trial " + cell(result["first"]) + " on";
  if (result["duplicates"] != 0) text += "; " + cell(result["duplicates"]) + " were here already";
  if (result["skipped"] != 0) text += "; " + cell(result["skipped"]) + " were passed over";
  return text + ".\n";
}

std::string pause_text(const Json& result) {
  return result["state"] == "pausing" ? fmt::format("Pausing after {}; the rig is still running.\n",
                                                    trial_numbers(result["outstanding"]))
                                      : "Paused: no trial starts until `gaintune resume`.\n";
}

std::string resume_text(const Json& result) {
  if (!result["resumed"]) return "The campaign was not waiting.\n";
  if (result["state"] == "waiting")
    return "The pause is over, but the campaign waits for a go-ahead; `gaintune status` says "
           "why.\n";
  return result["state"] == "running" ? "Going ahead.\n" : "The pause is over.\n";
}

std::string stop_text(const Json& /*result*/) {
  return "Stopping, once any episode on the rig has ended.\n";
}

std::string backup_text(const Json& result) {
  return printable(
             fmt::format("Wrote {}, of {} bytes.", cell(result["file"]), cell(result["bytes"]))) +
         '\n';
}

}  // namespace

std::vector<std::pair<std::string, std::string>> value_columns(const Json& trials) {
  std::vector<std::pair<std::string, std::string>> columns;
  for (const char* group : {"parameters", "metrics"}) {
    std::set<std::string> seen;
    for (const Json& trial : trials) {
      for (const auto& member : trial[group].get_ref<const Json::object_t&>()) {
        if (seen.insert(member.first).second) columns.emplace_back(group, member.first);
      }
    }
  }
  return columns;
}

std::string verdict_text(const Json& best) {
  const Json& start = best["baseline"];
  if (start.is_null()) return "";
  if (start["cost"].is_null()) return "These gains are stable, and the start was not.";
  const Json& gain = best["gain"];
  if (gain.is_null() || start["parameters"] == best["parameters"])
    return "No trial has done better than the start.";
  if (gain["mean"] <= 0)
    return "The start is cheaper, but misses a constraint or lies outside the ranges.";
  const auto figure = [&](const char* key) {
    return gain["percent"].is_null() ? cell(gain[key], 4)
                                     : fmt::format("{:.1f}%", gain["percent"][key].get<double>());
  };
  return fmt::format(
      "The cost is {} lower than at the start (95% interval: {}){}.", figure("mean"),
      gain["percent"].is_null() ? interval_text(gain) : figure("low") + " to " + figure("high"),
      gain["low"] > 0 ? "" : ", which could be noise");
}

std::string result_text(const std::string& operation, const Json& result) {
  static const std::map<std::string, std::string (*)(const Json&)> texts{
      {"status", status_text}, {"trials", trials_text},   {"best", best_text},
      {"ask", ask_text},       {"predict", predict_text}, {"query", query_text},
      {"import", import_text}, {"pause", pause_text},     {"resume", resume_text},
      {"stop", stop_text},     {"backup", backup_text},   {"confirmation", confirmation_text}};
  const auto text = texts.find(operation);
  return text != texts.end() ? text->second(result) : printable(one_trial(result)) + '\n';
}

}  // namespace gaintune
