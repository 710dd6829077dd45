// The operation by which a result comes back from an external rig.
#include <fmt/core.h>

#include "core/engine/scoring.hpp"
#include "core/episode/episode.hpp"
#include "core/episode/namespace.hpp"
#include "core/operations/parts.hpp"
#include "core/table/sheet.hpp"

namespace gaintune::operation {
namespace {

constexpr size_t most_told = 400;

/// Null stands for a number that is not finite.
double reading_of(Value value) { return value.is(GT_NULL) ? NAN : value.number(); }

Values metrics_in(Value given, const Campaign& campaign) {
  Namespace names;
  for (const std::string& name : campaign.gain_names()) names.claim(name, "a parameter", "");
  if (given.members().size() > most_told) given.fail(fmt::format("give {} at most", most_told));
  Values metrics;
  for (const Value metric : given.members()) {
    names.claim(metric.key(), "a metric", metric.path());
    metrics.push_back({metric.key(), reading_of(metric)});
  }
  return metrics;
}

Values applied_in(Value given, const Campaign& campaign) {
  given.allow(campaign.gain_names());
  Values applied;
  for (const Value value : given.members()) {
    // A choice among words comes back as it went.
    if (!value.is(GT_TEXT) || !campaign.in_words(value.key()))
      applied.push_back({value.key(), value.number()});
  }
  return applied;
}

Outcome reported_in(Value params, const Campaign& campaign) {
  Outcome outcome{Status::completed};
  if (const auto status = params.find("status"))
    outcome.status = status_named(status->one_of({"completed", "unstable", "error"}));
  if (outcome.status != Status::completed) {
    const std::string message = text_in(params, "message", 1000);
    outcome.reason = message.empty() ? "the rig said so" : message;
  }
  for (const Value member : params.members()) {
    if (member.key() == "cost") outcome.cost = reading_of(member);
  }
  if (const auto metrics = params.find("metrics")) outcome.metrics = metrics_in(*metrics, campaign);
  if (const auto applied = params.find("applied")) outcome.applied = applied_in(*applied, campaign);
  return outcome;
}

/// In one part, and empty if there are no samples.
struct Told {
  Names names;
  Chunk columns;

  Recording recording() const {
    const bool empty = columns.empty() || columns[0].empty();
    return {names, empty ? 0U : 1U, [this](size_t /*part*/) { return columns; }};
  }
};

Told from_json(const Json& given, Names wanted) {
  if (!given.is_object()) throw InputError("signals: must be an object of lists");
  Told told;
  if (given.contains("t")) wanted.emplace_back("t");
  for (const std::string& name : wanted) {
    if (!given.contains(name) || !given[name].is_array())
      throw InputError(fmt::format("signals: there is no list \"{}\"", name));
    told.names.push_back(name);
    auto& column = told.columns.emplace_back();
    for (const Json& value : given[name]) {
      if (!value.is_number() && !value.is_null() && !value.is_boolean())
        throw InputError(fmt::format("signals.{}[{}]: must be a number", name, column.size()));
      column.push_back(value.is_null()      ? NAN
                       : value.is_boolean() ? static_cast<double>(value.get<bool>())
                                            : value.get<double>());
    }
    if (column.size() != told.columns[0].size()) {
      throw InputError(fmt::format("signals: \"{}\" has {} samples, and \"{}\" has {}", name,
                                   column.size(), wanted[0], told.columns[0].size()));
    }
  }
  return told;
}

Told from_table(std::string_view text, const Names& wanted, char mark) {
  std::vector<Column> columns;
  for (const std::string& name : wanted) columns.push_back({name, {name}});
  columns.push_back({"t", {"t", "time"}, false});
  const Sheet sheet(text, columns, mark);
  Told told{wanted, {}};
  if (sheet.has("t")) told.names.emplace_back("t");
  told.columns.resize(told.names.size());
  Remarks problems;
  for (const size_t row : sheet.rows()) {
    if (sheet.is_note(row)) continue;
    try {
      sheet.check_width(row);
      for (size_t i = 0; i < told.names.size(); ++i) {
        const std::string& name = told.names[i];
        // Taken as NaN, a gap would blame the gains.
        told.columns[i].push_back(sheet.number(row, name));
      }
    } catch (const InputError& problem) {
      problems.add(sheet.line(row), problem.what());
    }
  }
  problems.refuse_any("nothing was told, because of:");
  return told;
}

Told signals_in(const Subject& subject, Value params) {
  const auto file = params.find("signals");
  if (!file && subject.signals == nullptr) return {};
  const Names& wanted = subject.setup->shape().signals;
  if (wanted.empty()) throw InputError(R"(to tell signals, list their names in "rig.signals")");
  if (!file) return from_json(*subject.signals, wanted);
  if (!file->is(GT_TEXT)) file->refuse("an object of lists, or a file's name");
  const std::filesystem::path path = subject.path_in(*file);
  try {
    const std::string text = read_text(path);
    const size_t first = text.find_first_not_of(" \t\r\n");
    return first != std::string::npos && text[first] == '{'
               ? from_json(parse_json(text), wanted)
               : from_table(text, wanted, decimal_mark_in(params));
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

/// What would be an error from a rig of ours is refused, so that it can be told again.
Outcome outcome_of(const Setup& setup, const Proposal& proposal, Outcome reported,
                   const Recording& signals, Spool& spool) {
  const Campaign& campaign = setup.campaign();
  const bool completed = reported.status == Status::completed;
  if (completed && !reported.cost && !campaign.cost)
    throw InputError(R"(give its cost, or say that it was unstable or ended in an error)");
  const bool needs_signals = !setup.plan().reductions.empty();
  if (signals.parts == 0 && completed && campaign.cost && needs_signals)
    throw InputError(R"(the campaign works its "cost" out from the signals, so give those)");
  std::optional<std::string> lack;
  if (signals.parts > 0 || campaign.cost) {
    const bool failed = reported.status == Status::error;
    reported = score(setup, proposal, reported, signals, &spool);
    if (reported.status == Status::error && !failed) lack = reported.reason;
  } else if (completed) {
    lack = judge(campaign, reported);
  } else {
    reported.cost.reset();
  }
  if (lack) throw InputError(*lack);
  reported.mid_episode = false;
  return reported;
}

bool same_readings(const Values& ours, const Values& theirs) {
  return ours.size() == theirs.size() && std::ranges::all_of(ours, [&](const Named& named) {
           const Named* other = find_named(theirs, named.name);
           return other != nullptr && (other->value == named.value ||
                                       (std::isnan(other->value) && std::isnan(named.value)));
         });
}

void require_same(const Trial& trial, const Outcome& told) {
  const Outcome& held = trial.outcome;
  const bool same_result = held.status == told.status && held.cost == told.cost;
  if (same_result && held.samples == told.samples && same_readings(held.metrics, told.metrics) &&
      same_readings(held.applied, told.applied)) {
    return;
  }
  throw InputError(fmt::format(
      "trial {} was already told: {}{}; {}", trial.proposal.trial,
      held.cost ? fmt::format("cost {}", *held.cost) : name_of(held.status),
      same_result ? ", with other metrics, values or signals" : "",
      trial.done() ? "to withdraw that, use `gaintune exclude`" : "to repeat it, ask again"));
}

}  // namespace

Json tell(const Subject& subject, Value params) {
  subject.setup->require_external();
  const int64_t number = number_in(params["trial"]);
  const Trial& trial = subject.ledger.trial(number);
  const Outcome reported = reported_in(params, subject.campaign);
  const Told told = signals_in(subject, params);
  Spool spool(subject.setup->recorded(), subject.ledger.store().file());
  const Outcome outcome =
      outcome_of(*subject.setup, trial.proposal, reported, told.recording(), spool);
  if (trial.outcome.status != Status::pending) {
    require_same(trial, outcome);
    return json_of(trial);
  }
  subject.ledger.finish(number, outcome, spool.recording([] {}));
  subject.observer.ended(subject.ledger.trial(number));
  if (subject.engine != nullptr) subject.engine->told(outcome);
  return json_of(subject.ledger.trial(number));
}

}  // namespace gaintune::operation
