#include "core/import/import.hpp"

#include <array>
#include <charconv>
#include <unordered_map>

#include "core/import/sources.hpp"

namespace gaintune {
namespace {

/// To ten digits, by way of the fifteen that a spreadsheet keeps, so that a file that has been
/// opened and saved is still the same file.
std::string rounded(double value) {
  std::array<char, 32> text{};
  const auto spell = [&](int digits) {
    return std::to_chars(text.begin(), text.end(), value + 0.0, std::chars_format::scientific,
                         digits - 1)
        .ptr;
  };
  std::from_chars(text.data(), spell(15), value);
  return {text.data(), spell(10)};
}

std::string identity_of(Values parameters, const Outcome& outcome) {
  std::ranges::sort(parameters, {}, &Named::name);
  std::string identity = outcome.cost ? rounded(*outcome.cost) : "failed";
  for (const Named& named : parameters)
    identity += '\n' + (named.label.empty() ? rounded(named.value) : named.label);
  return identity;
}

/// A reading that was taken twice is in the file twice, and is imported twice. Each trial's
/// `attempt` is that of its entry.
History those_lacking(const History& history, const Haul& haul,
                      const std::function<void()>& meanwhile) {
  size_t steps = 0;
  std::unordered_map<std::string, int64_t> held;
  for (const Trial& trial : history) {
    if (++steps % 512 == 0) meanwhile();
    if (trial.done()) ++held[identity_of(trial.proposal.parameters, trial.outcome)];
  }
  History lacking;
  lacking.reserve(haul.entries.size());
  for (const Haul::Entry& entry : haul.entries) {
    if (++steps % 512 == 0) meanwhile();
    const auto known = held.find(identity_of(entry.proposal.parameters, entry.outcome));
    if (known == held.end() || known->second-- <= 0)
      lacking.push_back({entry.proposal, entry.outcome, entry.attempt});
  }
  return lacking;
}

}  // namespace

Haul read_import(const Setup& setup, const Store& store, const ImportSource& source) {
  try {
    const auto other = store.open_other(source.file);
    return other ? read_other_campaign(setup, source, *other) : read_table(setup, source);
  } catch (const InputError& error) {
    const std::string file = source.file;
    throw InputError(std::string(error.what()).starts_with(file) ? error.what()
                                                                 : file + ": " + error.what());
  }
}

int64_t store_import(Ledger& ledger, const ImportSource& source, const Haul& haul,
                     const std::function<void()>& meanwhile) {
  const Ledger::Hold hold(ledger);
  History fresh = those_lacking(ledger.history(), haul, meanwhile);
  const bool signals = std::ranges::any_of(fresh, &Trial::attempt);
  const auto other = signals ? ledger.store().open_other(source.file) : nullptr;
  const auto signals_for = [&](const Trial& trial) {
    if (trial.attempt == 0 || !other) return Recording();
    Recording recording = other->signals(trial.attempt);
    recording.part = [&meanwhile, read = recording.part](size_t part) {
      meanwhile();
      return read(part);
    };
    return recording;
  };
  const int64_t count = std::ssize(fresh);
  ledger.import(hold, std::move(fresh), signals_for, meanwhile);
  return count;
}

}  // namespace gaintune
