#include "db/sqlite_store.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <limits>

#include "core/posix/descriptor.hpp"
#include "db/schema.hpp"

namespace gaintune {
namespace {

const std::string time_now = "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')";

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

Values& values_of_kind(Trial& trial, const std::string& kind) {
  if (kind == "parameter") return trial.proposal.parameters;
  if (kind == "gain") return trial.proposal.gains;
  return kind == "metric" ? trial.outcome.metrics : trial.outcome.applied;
}

class SqliteStore : public Store {
 public:
  SqliteStore(const std::filesystem::path& file, Access access)
      : file_(real_path(file)), database_(open_database(file, access)) {}
  SqliteStore(const SqliteStore&) = delete;
  SqliteStore& operator=(const SqliteStore&) = delete;

  ~SqliteStore() override {
    if (written_) end_logging(database_);
  }

  std::optional<RunRecord> last_run() override {
    auto row = database_.query(
        "SELECT revision, socket, ending, message, started FROM runs ORDER BY run DESC LIMIT 1");
    if (!row.next()) return std::nullopt;
    return RunRecord{row.integer(0), row.text(1), row.text(2), row.text(3), row.text(4)};
  }

  Document revision(int64_t number) override {
    auto row = database_.query("SELECT source, campaign, folder FROM revisions WHERE revision = ?",
                               number);
    if (!row.next()) throw damage(fmt::format("revision {}", number));
    return {row.text(0), row.text(1), real_path(file_.parent_path() / row.text(2))};
  }

  History history() override { return read_trials(1, std::numeric_limits<int64_t>::max()); }

  Trial trial(int64_t number) override { return read_trials(number, number).at(0); }

  Recording signals(int64_t attempt) override {
    Recording recording;
    for (auto row = database_.query("SELECT name, count(*) FROM signals WHERE attempt = ? "
                                    "GROUP BY name ORDER BY min(rowid)",
                                    attempt);
         row.next();) {
      recording.names.push_back(row.text(0));
      recording.parts = row.integer(1);
    }
    recording.part = [this, attempt, names = recording.names](size_t part) {
      Chunk chunk;
      for (const std::string& name : names) {
        auto row =
            database_.query("SELECT data FROM signals WHERE attempt = ? AND name = ? AND part = ?",
                            attempt, name, static_cast<int64_t>(part));
        if (row.next()) chunk.push_back(row.numbers(0));
      }
      const auto ragged = [&](const auto& column) { return column.size() != chunk[0].size(); };
      if (chunk.size() != names.size() || std::ranges::any_of(chunk, ragged))
        throw damage(fmt::format("some signals of attempt {}", attempt));
      return chunk;
    };
    return recording;
  }

  std::optional<std::string> fact(const std::string& name) override {
    auto row = database_.query("SELECT text FROM facts WHERE name = ?", name);
    return row.next() ? std::optional(row.text(0)) : std::nullopt;
  }

  void set_fact(const std::string& name, const std::optional<std::string>& text) override {
    if (fact(name) == text) return;
    write([&] {
      database_.change("DELETE FROM facts WHERE name = ?", name);
      if (text) database_.change("INSERT INTO facts VALUES (?, ?)", name, *text);
    });
  }

  void begin_run(const RunStart& start) override {
    sqlite3_busy_timeout(database_.handle(), 20);  // the engine does its own waiting
    begin_logging(database_, file_);
    write([&] {
      database_.change("INSERT INTO runs (revision, version, socket, started) VALUES (?, ?, ?, " +
                           time_now + ")",
                       revision_of(start.document), std::string(GAINTUNE_VERSION), start.socket);
      run_ = database_.last_row();
      for (const PluginUse& plugin : start.plugins) {
        database_.change("INSERT INTO plugins VALUES (?, ?, ?, ?, ?)", run_, plugin.kind,
                         plugin.name, plugin.version, plugin.file);
      }
      database_.change(
          "DELETE FROM trial_columns WHERE kind = 'parameter' OR NOT EXISTS (SELECT 1 FROM "
          "attempts "
          "WHERE status IN ('completed', 'unstable', 'abandoned'))");
      for (const auto& name : start.parameters) add_column("parameter", name);
      for (const auto& name : start.metrics) add_column("metric", name);
      rebuild_trials_view(database_);
    });
    mark_ = now();
  }

  void begin_attempt(const Proposal& proposal) override {
    write([&] {
      database_.change(
          "INSERT INTO attempts (trial, run, status, origin, note, search_state, started) "
          "VALUES (?, ?, 'running', ?, ?, ?, " +
              time_now + ")",
          proposal.trial, run_, name_of(proposal.origin), unless_empty(proposal.note),
          proposal.state);
      const int64_t attempt = database_.last_row();
      add_values(attempt, "parameter", proposal.parameters);
      add_values(attempt, "gain", proposal.gains);
    });
  }

  void finish_attempt(int64_t attempt, const Outcome& outcome,
                      const Recording& recording) override {
    write([&] {
      // When an earlier run's attempt ended is not known.
      const int changed = database_.change(
          "UPDATE attempts SET status = ?1, reason = ?2, cost = ?3, feasible = ?4, samples = ?5, "
          "stop = ?6, "
          "mid_episode = ?7, seconds = iif(run = ?8, ?9, NULL), finished = iif(run = ?8, " +
              time_now + ", NULL) WHERE attempt = ?10 AND status = 'running'",
          name_of(outcome.status), unless_empty(outcome.reason), outcome.cost,
          static_cast<int64_t>(outcome.feasible), outcome.samples, name_of(outcome.stop),
          static_cast<int64_t>(outcome.mid_episode), run_, now() - mark_, attempt);
      if (changed != 1) throw damage(fmt::format("a running attempt {}", attempt));
      add_values(attempt, "applied", outcome.applied);
      add_values(attempt, "metric", outcome.metrics);
      int new_columns = 0;
      for (const Named& metric : outcome.metrics) new_columns += add_column("metric", metric.name);
      if (new_columns > 0) rebuild_trials_view(database_);
      for (size_t part = 0; part < recording.parts; ++part) {
        const Chunk chunk = recording.part(part);
        for (size_t i = 0; i < chunk.size(); ++i) {
          database_.change("INSERT INTO signals VALUES (?, ?, ?, ?)", attempt, recording.names[i],
                           static_cast<int64_t>(part), chunk[i]);
        }
      }
    });
    mark_ = now();
    // So that a copy of the main file alone has every trial. A failure here loses nothing.
    sqlite3_wal_checkpoint(database_.handle(), nullptr);
  }

  void end_run(const std::string& ending, const std::string& message) override {
    write([&] {
      database_.change(
          "UPDATE runs SET ending = ?, message = ?, finished = " + time_now + " WHERE run = ?",
          ending, unless_empty(message), run_);
    });
  }

  void exclude(int64_t trial, const std::optional<std::string>& reason) override {
    write([&] {
      database_.change("DELETE FROM exclusions WHERE trial = ?", trial);
      if (reason)
        database_.change("INSERT INTO exclusions VALUES (?, ?, " + time_now + ")", trial, *reason);
    });
  }

 private:
  template <class Change>
  void write(const Change& change) {
    written_ = true;
    Transaction transaction(database_);
    change();
    transaction.commit();
  }

  StoreError damage(const std::string& missing) const {
    return StoreError{fmt::format("{} has been changed by another program: it lacks {}",
                                  database_.name(), missing)};
  }

  int64_t revision_of(const Document& document) {
    const std::string folder = document.folder.lexically_relative(file_.parent_path());
    const int64_t same = database_.integer(
        "SELECT revision FROM revisions WHERE revision = (SELECT max(revision) FROM revisions) "
        "AND source = ? AND campaign = ? AND folder = ?",
        document.source, document.json, folder);
    if (same != 0) return same;
    database_.change("INSERT INTO revisions VALUES (NULL, ?, ?, ?)", document.source, document.json,
                     folder);
    return database_.last_row();
  }

  int add_column(const std::string& kind, const std::string& name) {
    return database_.change("INSERT OR IGNORE INTO trial_columns VALUES (?, ?)", kind, name);
  }

  void add_values(int64_t attempt, const std::string& kind, const Values& values) {
    for (int64_t place = 0; place < std::ssize(values); ++place) {
      const Named& named = values[place];
      auto insert =
          database_.query("INSERT INTO attempt_values VALUES (?, ?, ?, ?, ?, ?)", attempt, kind,
                          place, named.name, named.value, unless_empty(named.label));
      if (named.integer) insert.bind(5, static_cast<int64_t>(named.value));
      insert.next();
    }
  }

  Trial read_attempt(const Query& row) {
    Trial trial;
    trial.attempt = row.integer(0);
    trial.proposal = {row.integer(1), origin_named(row.text(2)), {}, {}, row.numbers(3),
                      row.text(4)};
    Outcome& outcome = trial.outcome;
    outcome = {status_named(row.text(5)), row.text(6)};
    if (!row.is_null(7)) outcome.cost = row.number(7);
    outcome.feasible = row.integer(8) != 0;
    outcome.stop = stop_named(row.text(9));
    outcome.mid_episode = row.integer(10) != 0;
    outcome.samples = row.integer(11);
    trial.seconds = row.is_null(12) ? 0 : row.number(12);
    trial.revision = row.integer(13);
    if (!row.is_null(14)) trial.excluded = row.text(14);
    for (auto value = database_.query("SELECT kind, name, value, label FROM attempt_values "
                                      "WHERE attempt = ? ORDER BY kind, place",
                                      trial.attempt);
         value.next();) {
      const bool integer = value.is_integer(2);
      values_of_kind(trial, value.text(0))
          .push_back({value.text(1), value.number(2), value.text(3), integer});
    }
    return trial;
  }

  /// One instant's view, since the outer statement holds a read transaction to its end.
  History read_trials(int64_t first, int64_t last) {
    History trials;
    for (auto row = database_.query(
             "SELECT attempt, trial, origin, search_state, note, status, a.reason, cost, feasible, "
             "stop, "
             "mid_episode, samples, seconds, revision, e.reason "
             "FROM attempts a JOIN runs USING (run) LEFT JOIN exclusions e USING (trial) "
             "WHERE trial BETWEEN ? AND ? ORDER BY trial, attempt",
             first, last);
         row.next();) {
      Trial next = read_attempt(row);
      const int64_t place = next.proposal.trial - first;
      if (place > std::ssize(trials))
        throw damage(fmt::format("trial {}", first + std::ssize(trials)));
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

  std::filesystem::path file_;
  Database database_;
  int64_t run_ = 0;
  double mark_ = 0;  ///< When the last attempt finished, or the run began.
  bool written_ = false;
};

}  // namespace

std::unique_ptr<Store> open_store(const std::filesystem::path& file, Access access) {
  return std::make_unique<SqliteStore>(file, access);
}

}  // namespace gaintune
