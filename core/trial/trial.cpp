#include "core/trial/trial.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace gaintune {
namespace {

// These words are stored, and are part of the database's format.
constexpr std::array status_names{"running",     "completed", "unstable", "error",
                                  "interrupted", "abandoned", "pending"};
constexpr std::array origin_names{"start",  "design",   "search", "fallback",
                                  "manual", "imported", "confirm"};
constexpr std::array stop_names{"unknown", "sent", "confirmed", "held"};

template <class Enum>
Enum enum_named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw std::runtime_error("the database holds the unknown word \"" + std::string(name) + '"');
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string name_of(Status status) { return status_names.at(static_cast<size_t>(status)); }
std::string name_of(Origin origin) { return origin_names.at(static_cast<size_t>(origin)); }
std::string name_of(Stop stop) { return stop_names.at(static_cast<size_t>(stop)); }
Status status_named(std::string_view name) { return enum_named<Status>(status_names, name); }
Origin origin_named(std::string_view name) { return enum_named<Origin>(origin_names, name); }
Stop stop_named(std::string_view name) { return enum_named<Stop>(stop_names, name); }

const Named* find_named(const Values& values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &Named::name);
  return found == values.end() ? nullptr : &*found;
}

void set_named(Values& values, Named named) {
  std::erase_if(values, [&](const Named& old) { return old.name == named.name; });
  values.push_back(std::move(named));
}

bool Trial::failed() const {
  return outcome.status == Status::unstable || outcome.status == Status::abandoned;
}

bool Trial::done() const { return outcome.status == Status::completed || failed(); }

Values as_applied(Values asked, const Outcome& outcome) {
  for (Named& value : asked) {
    const Named* applied = find_named(outcome.applied, value.name);
    if (applied != nullptr && value.label.empty()) value.value = applied->value;
  }
  return asked;
}

const Trial* start_trial(const History& history) {
  const auto first = std::ranges::find_if(history, &Trial::proposed);
  return first != history.end() && first->proposal.origin == Origin::start ? &*first : nullptr;
}

const Trial* lowest_reading(const History& history) {
  const Trial* lowest = nullptr;
  for (const Trial& trial : history) {
    if (!trial.outcome.feasible || trial.excluded) continue;
    if (lowest == nullptr || trial.outcome.cost < lowest->outcome.cost) lowest = &trial;
  }
  return lowest;
}

}  // namespace gaintune
