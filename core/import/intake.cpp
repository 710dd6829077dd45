#include <fmt/core.h>

#include "core/episode/episode.hpp"
#include "core/import/sources.hpp"

namespace gaintune {
namespace {

constexpr size_t most_imported = 250'000;
/// In widths of its range, beyond which a value is a slip, and would flatten the model.
constexpr double farthest = 100;

}  // namespace

Intake::Intake(const Setup& setup, const ImportSource& source, std::string unit)
    : setup_(setup), file_(source.file.filename()), unit_(std::move(unit)) {}

void Intake::consider(int64_t number, const std::function<void()>& read) {
  number_ = number;
  try {
    read();
  } catch (const InputError& problem) {
    problems_.add(fmt::format("{} {}: {}", unit_, number_, problem.what()));
  }
  if (haul_.entries.size() > most_imported)
    throw InputError(fmt::format("one import may have {} results at most", most_imported));
}

Named Intake::value_of(const Parameter& parameter, double number, std::string_view word) {
  if (parameter.words()) {
    const Names labels = parameter.labels();
    const std::string given(word);
    const auto alike = [&](const std::string& label) {
      return lower_case(label) == lower_case(given) || "'" + label == given;
    };
    auto found = std::ranges::find(labels, given);
    if (found == labels.end() && std::ranges::count_if(labels, alike) == 1)
      found = std::ranges::find_if(labels, alike);
    if (found != labels.end()) return parameter.choices[found - labels.begin()];
    throw InputError(fmt::format("{}: \"{:.40}\" is none of its choices{}", parameter.name, given,
                                 suggestion(given, labels)));
  }
  if (!std::isfinite(number)) throw InputError(parameter.name + " is not finite");
  const double reach = farthest * (parameter.max - parameter.min);
  if (!parameter.log && (number < parameter.min - reach || number > parameter.max + reach)) {
    throw InputError(
        fmt::format("{} = {} is far from its range of {} to {}; is it in another unit?",
                    parameter.name, number, parameter.min, parameter.max));
  }
  try {
    parameter.require_allowed(number, parameter.name);
  } catch (const InputError& outside) {
    remark(fmt::format("{}; so this result {}", outside.what(),
                       parameter.log && number <= 0
                           ? "is kept, but is of no use on a log scale"
                           : "teaches the model, but will not be recommended"));
  }
  Named named = parameter.named(number);
  named.integer &= number == std::floor(number) && std::abs(number) < 0x1p53;
  return named;
}

void Intake::take(Values parameters, Outcome outcome, int64_t attempt) {
  if (outcome.status == Status::completed) {
    outcome.reason.clear();
    if (const auto lack = judge(setup_.campaign(), outcome)) {
      outcome.reason = *lack;
      remark(*lack + "; so this result will not be recommended");
    }
  }
  Proposal proposal{0,
                    Origin::imported,
                    std::move(parameters),
                    {},
                    {},
                    fmt::format("from {} {} of {}", unit_, number_, file_)};
  try {
    proposal.gains = setup_.gains_for(proposal.parameters);
  } catch (const NoGains& refusal) {
    outcome.feasible = false;
    outcome.reason = refusal.what();
    remark(outcome.reason + "; so this result will not be recommended");
  }
  haul_.entries.push_back({std::move(proposal), std::move(outcome), attempt});
}

void Intake::skip(const std::string& why) {
  ++haul_.skipped;
  remark("passed over, since " + why);
}

void Intake::remark(const std::string& text) {
  remarks_.add(fmt::format("{} {}: {}", unit_, number_, text));
}

Haul Intake::finish(Names notes) {
  problems_.refuse_any("nothing was imported, because of:");
  for (std::string& line : remarks_.lines()) notes.push_back(std::move(line));
  haul_.notes = std::move(notes);
  return std::move(haul_);
}

}  // namespace gaintune
