#include "db/reading.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gaintune {
namespace {

Values& values_of_kind(Trial& trial, std::string_view kind) {
  if (kind == "parameter") return trial.proposal.parameters;
  if (kind == "gain") return trial.proposal.gains;
  if (kind == "forecast") return trial.proposal.forecast;
  return kind == "metric" ? trial.outcome.metrics : trial.outcome.applied;
}

constexpr const char* select_attempts =
    "SELECT attempt, trial, origin, search_state, note, status, a.reason, cost, feasible, stop, "
    "mid_episode, samples, seconds, revision, e.reason, worker, twin "
    "FROM attempts a JOIN runs USING (run) LEFT JOIN exclusions e USING (trial) "
    "WHERE trial BETWEEN ? AND ? ORDER BY trial, attempt";

Trial attempt_in(const Query& row) {
  Trial trial;
  trial.attempt = row.integer(0);
  trial.proposal = {row.integer(1), origin_named(row.view(2)), {}, {}, row.numbers(3), row.text(4)};
  Outcome& outcome = trial.outcome;
  outcome = {status_named(row.view(5)), row.text(6)};
  if (!row.is_null(7)) outcome.cost = row.number(7);
  outcome.feasible = row.integer(8) != 0;
  outcome.stop = stop_named(row.view(9));
  outcome.mid_episode = row.integer(10) != 0;
  outcome.samples = row.integer(11);
  trial.seconds = row.is_null(12) ? 0 : row.number(12);
  trial.revision = row.integer(13);
  if (!row.is_null(14)) trial.excluded = row.text(14);
  trial.worker = row.text(15);
  trial.proposal.twin = row.text(16);
  return trial;
}

/// Attempts are mostly wanted in the order in which they are stored, so one pass serves them all.
class ValueReader {
 public:
  explicit ValueReader(Database& database) : database_(database) {}

  void fill(Trial& trial) {
    if (!more_ || row_->integer(0) != trial.attempt) {
      row_.reset();
      row_.emplace(
          database_.query("SELECT attempt, kind, name, value, label FROM attempt_values "
                          "WHERE attempt >= ? ORDER BY attempt, kind, place",
                          trial.attempt));
      more_ = row_->next();
    }
    for (; more_ && row_->integer(0) == trial.attempt; more_ = row_->next()) {
      const bool integer = row_->is_integer(3);
      values_of_kind(trial, row_->view(1))
          .push_back({row_->text(2), row_->number(3), row_->text(4), integer});
    }
  }

 private:
  Database& database_;
  std::optional<Query> row_;
  bool more_ = false;
};

}  // namespace

History read_trials(Database& database, int64_t first, int64_t last) {
  History trials;
  ValueReader values(database);
  // This statement holds a read transaction to its end.
  for (auto row = database.query(select_attempts, first, last); row.next();) {
    if (trials.empty() && first != last) {
      trials.reserve(database.integer(
          "SELECT min(max(trial) - ?1 + 1, ?2 - ?1 + 1, (SELECT max(attempt) FROM attempts)) "
          "FROM attempts",
          first, last));
    }
    Trial next = attempt_in(row);
    values.fill(next);
    const int64_t place = next.proposal.trial - first;
    if (place > std::ssize(trials))
      throw damage(database, fmt::format("trial {}", first + std::ssize(trials)));
    if (place == std::ssize(trials)) trials.emplace_back();
    Trial& trial = trials.back();
    const bool same_gains = trial.proposal.parameters == next.proposal.parameters;
    next.attempts = trial.attempts + 1;
    next.seconds += trial.seconds;
    next.mishaps = (same_gains ? trial.mishaps : 0) + (next.outcome.mid_episode ? 1 : 0);
    trial = std::move(next);
  }
  return trials;
}

Recording read_signals(Database& database, int64_t attempt) {
  Recording recording;
  for (auto row = database.query(
           "SELECT name, count(*) FROM signals WHERE attempt = ? GROUP BY name ORDER BY min(rowid)",
           attempt);
       row.next();) {
    recording.names.push_back(row.text(0));
    recording.parts = row.integer(1);
  }
  recording.part = [&database, attempt, names = recording.names](size_t part) {
    Chunk chunk;
    for (const std::string& name : names) {
      auto row =
          database.query("SELECT data FROM signals WHERE attempt = ? AND name = ? AND part = ?",
                         attempt, name, static_cast<int64_t>(part));
      if (row.next()) chunk.push_back(row.numbers(0));
    }
    const auto ragged = [&](const auto& column) { return column.size() != chunk[0].size(); };
    if (chunk.size() != names.size() || std::ranges::any_of(chunk, ragged))
      throw damage(database, fmt::format("some signals of attempt {}", attempt));
    return chunk;
  };
  return recording;
}

StoreError damage(const Database& database, const std::string& missing) {
  return StoreError{
      fmt::format("{} has been changed by another program: it lacks {}", database.name(), missing)};
}

}  // namespace gaintune
