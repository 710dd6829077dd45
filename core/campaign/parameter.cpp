#include "core/campaign/parameter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/expression/expression.hpp"

namespace gaintune {
namespace {

constexpr size_t most_words = 50;
constexpr size_t most_choices = 1000;
constexpr int64_t largest_integer = 1'000'000'000'000;

void read_choices(Value value, Parameter& parameter) {
  value.allow({"choices", "start"});
  const auto items = value["choices"].list();
  const bool words = !items.empty() && items[0].is(GT_TEXT);
  const size_t most = words ? most_words : most_choices;
  if (items.size() < 2 || items.size() > most) {
    value["choices"].fail(fmt::format("give from 2 to {} choices, not {}", most, items.size()));
  }
  Values& choices = parameter.choices;
  for (const Value item : items) {
    Named choice{parameter.name};
    choice.label = words ? item.text() : "";
    choice.value = words ? static_cast<double>(choices.size()) : item.number();
    if (words && choice.label.empty()) item.fail("a choice cannot be empty");
    if (std::ranges::any_of(choices, [&](const Named& other) {
          return words ? other.label == choice.label : other.value == choice.value;
        })) {
      item.fail("this choice is given twice");
    }
    choices.push_back(choice);
  }
  std::ranges::sort(choices, {}, &Named::value);
  parameter.min = choices.front().value;
  parameter.max = choices.back().value;
  parameter.integer = std::ranges::all_of(choices, [](const Named& choice) {
    return choice.value == std::floor(choice.value) && std::abs(choice.value) <= largest_integer;
  });
  if (const auto start = value.find("start")) parameter.start = parameter.value_of(*start);
}

void read_range(Value value, Parameter& parameter) {
  value.allow({"min", "max", "start", "scale", "type", "step", "choices"});
  if (const auto type = value.find("type")) {
    parameter.integer = type->one_of({"real", "integer"}) == "integer";
  }
  if (const auto scale = value.find("scale")) {
    parameter.log = scale->one_of({"linear", "log"}) == "log";
  }
  const auto number = [&](Value given) {
    return parameter.integer ? static_cast<double>(given.integer(-largest_integer, largest_integer))
                             : given.number();
  };
  parameter.min = number(value["min"]);
  parameter.max = number(value["max"]);
  const double range = parameter.max - parameter.min;
  if (range <= 0 || std::isinf(range)) {
    value.fail(fmt::format("\"min\" ({}) must be below \"max\" ({}), by a finite amount",
                           parameter.min, parameter.max));
  }
  if (parameter.log && parameter.min <= 0) {
    value["min"].refuse("above 0 on a log scale (or use \"scale\": \"linear\")");
  }
  parameter.step = parameter.integer ? 1 : 0;
  if (const auto step = value.find("step")) {
    parameter.step = number(*step);
    if (step->positive() > range * (1 + 1e-9) || range / parameter.step > 2 * largest_integer) {
      step->refuse("no more than the range, and no less than 1e-12 of it");
    }
  }
  if (const auto start = value.find("start")) parameter.start = number(*start);
}

}  // namespace

Names Parameter::labels() const {
  Names names;
  for (const Named& choice : choices) names.push_back(choice.label);
  return names;
}

int64_t Parameter::levels() const {
  if (!choices.empty()) return std::ssize(choices);
  return step > 0 ? static_cast<int64_t>((max - min) / step + 1e-9) + 1 : 0;
}

double Parameter::value_at(int64_t level) const {
  if (!choices.empty()) return choices.at(level).value;
  // Through decimals, so that the third step of 0.1 is 0.3, not 0.30000000000000004.
  const int decimals =
      14 - static_cast<int>(std::ceil(std::log10(std::max(std::abs(min), std::abs(max)))));
  const double value = min + static_cast<double>(level) * step;
  return std::clamp(std::stod(fmt::format("{:.{}f}", value, std::max(decimals, 0))) + 0.0, min,
                    max);
}

bool Parameter::allows(double value) const {
  if (!choices.empty()) return std::ranges::count(choices, value, &Named::value) > 0;
  return value >= min && value <= max &&
         (step == 0 || std::abs(std::remainder(value - min, step)) < 1e-6 * step);
}

void Parameter::require_allowed(double value, const std::string& path) const {
  if (allows(value)) return;
  std::string rule = fmt::format("from {} to {}", min, max);
  if (step > 0) rule += fmt::format(" in steps of {}", step);
  throw InputError(fmt::format("{}: must be {}, not {}", path,
                               choices.empty() ? rule : "one of the choices", value));
}

double Parameter::value_of(Value given) const {
  if (!words()) return given.number();
  return static_cast<double>(given.place_among(labels()));
}

Named Parameter::named(double value) const {
  return {name, value, words() ? choices.at(static_cast<size_t>(value)).label : "", integer};
}

Parameter read_parameter(Value value) {
  check_name(value.key(), value.path());
  Parameter parameter{value.key()};
  if (value.find("choices")) {
    read_choices(value, parameter);
  } else {
    read_range(value, parameter);
  }
  return parameter;
}

}  // namespace gaintune
