#include "core/campaign/controller.hpp"

#include <fmt/core.h>

namespace gaintune {
namespace {

constexpr size_t most_states = 100;

template <class Read>
auto read_table(Value value, size_t rows, size_t columns, Read read) {
  Table<decltype(read(value))> table;
  for (const Value row : value.list()) {
    table.emplace_back();
    for (const Value entry : row.list()) table.back().push_back(read(entry));
    if (table.back().size() != columns) {
      row.fail(fmt::format("has {} entries, but \"gains\" calls for a {} x {} matrix here",
                           table.back().size(), rows, columns));
    }
  }
  if (table.size() != rows) {
    value.fail(fmt::format("has {} rows, but \"gains\" calls for a {} x {} matrix here",
                           table.size(), rows, columns));
  }
  return table;
}

Table<Expression> read_weights(Value value, size_t size) {
  const auto items = value.list();
  if (!items.empty() && items[0].is(GT_LIST)) return read_table(value, size, size, read_expression);
  if (items.size() != size) {
    value.fail(fmt::format("has {} entries, but \"gains\" calls for {}", items.size(), size));
  }
  Table<Expression> table(size, std::vector<Expression>(size));
  for (size_t i = 0; i < size; ++i) table[i][i] = read_expression(items[i]);
  return table;
}

Lqr read_lqr(Value value) {
  value.allow({"A", "B", "plant", "continuous", "Q", "R", "gains"});
  const auto rows = value["gains"].list();
  const size_t inputs = rows.size();
  const size_t states = rows.empty() || !rows[0].is(GT_LIST) ? 0 : rows[0].list().size();
  if (states == 0 || std::max(states, inputs) > most_states) {
    value["gains"].fail(
        fmt::format("give a row of names for each input, with a name for each state (up to {}), "
                    "such as [[\"f1\", \"f2\"]]",
                    most_states));
  }
  Lqr lqr;
  lqr.gains = read_table(value["gains"], inputs, states, [](Value name) {
    check_name(name.text(), name.path());
    return name.text();
  });
  lqr.q = read_weights(value["Q"], states);
  lqr.r = read_weights(value["R"], inputs);
  if (const auto continuous = value.find("continuous")) lqr.continuous = continuous->boolean();
  lqr.plant = value.find("plant");
  if (!lqr.plant) {
    const auto number = [](Value entry) { return entry.number(); };
    lqr.a = read_table(value["A"], states, states, number);
    lqr.b = read_table(value["B"], states, inputs, number);
  } else if (value.find("A") || value.find("B")) {
    value.fail(R"(give either "plant", or "A" and "B")");
  }
  return lqr;
}

/// Parallel form. The derivative is of the measurement, filtered by backward differences, and the
/// integral holds still while it would push the output further into saturation.
void expand_pid(Value value, const std::vector<Parameter>& parameters, Controller& controller) {
  value.allow({"measurement", "reference", "output", "kp", "ki", "kd", "filter", "min", "max"});
  const auto term = [&](const char* key, const std::string& fallback) {
    const auto given = value.find(key);
    return "(" + (given ? read_expression(*given).text : fallback) + ")";
  };
  const auto gain = [&](const char* key) {
    for (const Parameter& parameter : parameters) {
      if (lower_case(parameter.name) == key) return term(key, parameter.name);
    }
    return term(key, "0");
  };
  if (gain("kp") + gain("ki") + gain("kd") == "(0)(0)(0)") {
    value.fail(R"(no gains: name parameters kp, ki or kd, or give "kp", "ki" or "kd" here)");
  }
  const auto low = value.find("min");
  const auto high = value.find("max");
  if (low && high && low->is(GT_NUMBER) && high->is(GT_NUMBER) && low->number() >= high->number()) {
    value.fail(R"("min" must be below "max")");
  }
  const std::string y = term("measurement", "y");
  const std::string u = value.find("output") ? value["output"].text() : "u";
  check_name(u, value.path() + ".output");
  std::string limited = "pid_wanted";
  if (low) limited = fmt::format("max({}, {})", limited, term("min", ""));
  if (high) limited = fmt::format("min({}, {})", limited, term("max", ""));

  for (const std::string& line : {
           fmt::format("pid_error = {} - {}", term("reference", "r"), y),
           fmt::format("pid_smooth = if(pid_begun, pid_smooth, {})", y),
           fmt::format("pid_begun = 1"),
           fmt::format("pid_rate = ({} - pid_smooth)/({} + dt)", y, term("filter", "4*dt")),
           fmt::format("pid_smooth = pid_smooth + dt*pid_rate"),
           fmt::format("pid_more = dt*{}*pid_error", gain("ki")),
           fmt::format("pid_wanted = {}*pid_error + pid_integral + pid_more - {}*pid_rate",
                       gain("kp"), gain("kd")),
           fmt::format("{} = {}", u, limited),
           fmt::format("pid_integral = pid_integral + pid_more*((pid_wanted - {})*pid_more <= 0)",
                       u),
       }) {
    controller.law.push_back(parse_assignment(line, value.path()));
  }
  controller.outputs = {u};
}

}  // namespace

Names Controller::gain_names() const {
  Names names;
  if (!lqr) return names;
  for (const auto& row : lqr->gains) names.insert(names.end(), row.begin(), row.end());
  return names;
}

Controller read_controller(Value value, const std::vector<Parameter>& parameters) {
  value.allow({"law", "outputs", "pid", "lqr", "runs_on"});
  Controller controller;
  if (const auto pid = value.find("pid")) expand_pid(*pid, parameters, controller);
  if (const auto law = value.find("law")) {
    for (const Value line : law->list()) {
      controller.law.push_back(parse_assignment(line.text(), line.path()));
    }
  }
  if (const auto outputs = value.find("outputs")) controller.outputs = outputs->texts();
  if (const auto lqr = value.find("lqr")) controller.lqr = read_lqr(*lqr);
  if (const auto place = value.find("runs_on"))
    controller.on_host = place->one_of({"device", "host"}) == "host";
  return controller;
}

}  // namespace gaintune
