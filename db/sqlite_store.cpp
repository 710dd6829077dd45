#include "db/sqlite_store.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/posix/descriptor.hpp"
#include "db/reading.hpp"
#include "db/schema.hpp"
#include "db/user_query.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

const std::string time_now = "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')";

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

/// A checkpoint flushes the disk twice, so trials that come faster than this share one.
constexpr double checkpoint_seconds = 0.1;

class SqliteStore : public Store {
 public:
  SqliteStore(const std::filesystem::path& file, Access access)
      : file_(real_path(file)), database_(open_database(file, access)) {}
  SqliteStore(const SqliteStore&) = delete;
  SqliteStore& operator=(const SqliteStore&) = delete;

  ~SqliteStore() override {
    if (written_) end_logging(database_);
  }

  const std::filesystem::path& file() const override { return file_; }

  std::optional<RunRecord> last_run() override {
    auto row = database_.query(
        "SELECT revision, socket, tcp, ending, message, started FROM runs "
        "ORDER BY run DESC LIMIT 1");
    if (!row.next()) return std::nullopt;
    return RunRecord{row.integer(0), row.text(1), row.text(2),
                     row.text(3),    row.text(4), row.text(5)};
  }

  Document revision(int64_t number) override {
    auto row = database_.query("SELECT source, campaign, folder FROM revisions WHERE revision = ?",
                               number);
    if (!row.next()) throw damage(database_, fmt::format("revision {}", number));
    return {row.text(0), row.text(1), real_path(file_.parent_path() / row.text(2))};
  }

  History trials(int64_t first, int64_t last) override {
    return read_trials(database_, first, last);
  }

  Recording signals(int64_t attempt) override { return read_signals(database_, attempt); }

  Json query(const std::string& sql) override { return run_user_query(database_, sql); }

  void back_up(const std::filesystem::path& copy) override {
    copy_database(database_, copy, [&](Database& made) {
      for (auto row = made.query("SELECT revision FROM revisions"); row.next();) {
        made.change("UPDATE revisions SET folder = ? WHERE revision = ?",
                    folder_from(real_path(copy), revision(row.integer(0))), row.integer(0));
      }
    });
  }

  std::unique_ptr<Store> open_other(const std::filesystem::path& file) const override {
    return is_sqlite(file) ? open_store(file, Access::read) : nullptr;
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
    const bool lasting = !start.socket.empty();
    if (lasting) {
      sqlite3_busy_timeout(database_.handle(), 1);  // the engine does its own waiting
      begin_logging(database_, file_);
    }
    write([&] {
      const int64_t revision = revision_of(start.document);
      const std::string version = GAINTUNE_VERSION;
      const bool goes_on = database_.integer(
                               "SELECT ending = 'idle' AND revision = ? AND version = ? FROM runs "
                               "ORDER BY run DESC LIMIT 1",
                               revision, version) != 0;
      if (!lasting && goes_on) return;
      database_.change(
          "INSERT INTO runs (revision, version, socket, tcp, started, ending) "
          "VALUES (?1, ?2, ?3, ?4, " +
              time_now + ", iif(?3 IS NULL, 'idle', NULL))",
          revision, version, unless_empty(start.socket), unless_empty(start.tcp));
      run_ = database_.last_row();
      for (const PluginUse& plugin : start.plugins) {
        database_.change("INSERT INTO plugins VALUES (?, ?, ?, ?, ?)", run_, plugin.kind,
                         plugin.name, plugin.version, plugin.file);
      }
      database_.change("DELETE FROM facts WHERE name = ?", fact::stopping);
      rescore(start);
      database_.change(
          "DELETE FROM trial_columns WHERE kind = 'parameter' OR NOT EXISTS (SELECT 1 FROM "
          "attempt_values v WHERE v.kind = 'metric' AND v.name = trial_columns.name)");
      for (const auto& name : start.parameters) add_column("parameter", name);
      for (const auto& name : start.metrics) add_column("metric", name);
      rebuild_trials_view(database_);
    });
    mark_ = now();
  }

  void begin_attempt(const Proposal& proposal) override {
    write([&] { add_attempt(proposal, Status::running, ""); });
  }

  void hand_out(const std::vector<Proposal>& proposals, const std::string& worker) override {
    write([&] {
      for (const Proposal& proposal : proposals) add_attempt(proposal, Status::pending, worker);
    });
  }

  void import(const History& trials, const SignalsFor& signals_for) override {
    write([&] {
      for (const Trial& trial : trials) {
        const int64_t attempt = add_attempt(trial.proposal, Status::running, "");
        set_result(attempt, trial.outcome);
        add_findings(attempt, trial.outcome, signals_for(trial));
      }
    });
    settle();
  }

  void finish_attempt(int64_t attempt, const Outcome& outcome,
                      const Recording& recording) override {
    write([&] {
      // When an attempt ended that an earlier run left on the rig is not known. A pending one ends
      // now, whoever handed it out.
      const int changed = database_.change(
          "UPDATE attempts SET seconds = CASE WHEN run = ?1 THEN ?2 WHEN status = 'pending' THEN "
          "max(julianday('now') - julianday(started), 0) * 86400 END, "
          "finished = iif(run = ?1 OR status = 'pending', " +
              time_now + ", NULL) WHERE attempt = ?3 AND status IN ('running', 'pending')",
          run_, now() - mark_, attempt);
      if (changed != 1) throw damage(database_, fmt::format("a running attempt {}", attempt));
      set_result(attempt, outcome);
      add_findings(attempt, outcome, recording);
    });
    mark_ = now();
    settle();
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
      if (reason) {
        database_.change("INSERT INTO exclusions VALUES (?1, ?2, " + time_now +
                             ", 0) ON CONFLICT DO UPDATE SET reason = ?2, time = excluded.time",
                         trial, *reason);
      } else if (database_.integer("SELECT outdated FROM exclusions WHERE trial = ?", trial) != 0) {
        throw InputError(fmt::format(
            "trial {} must stay excluded: the cost has been edited since, and its own could not be "
            "worked out again",
            trial));
      } else {
        database_.change("DELETE FROM exclusions WHERE trial = ?", trial);
      }
    });
  }

  /// So that a copy of the main file alone has every trial. A failure here loses nothing.
  void settle() override {
    if (!unsettled_ || now() < settled_ + checkpoint_seconds) return;
    sqlite3_wal_checkpoint(database_.handle(), nullptr);
    unsettled_ = false;
    settled_ = now();
  }

 private:
  template <class Change>
  void write(const Change& change) {
    written_ = true;
    Transaction transaction(database_);
    change();
    transaction.commit();
  }

  static std::string folder_from(const std::filesystem::path& file, const Document& document) {
    return document.folder.lexically_relative(file.parent_path());
  }

  int64_t revision_of(const Document& document) {
    const std::string folder = folder_from(file_, document);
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

  int64_t add_attempt(const Proposal& proposal, Status status, const std::string& worker) {
    database_.change(
        "INSERT INTO attempts (trial, run, status, origin, note, worker, twin, search_state, "
        "started) "
        "VALUES (?, (SELECT max(run) FROM runs), ?, ?, ?, ?, ?, ?, " +
            time_now + ")",
        proposal.trial, name_of(status), name_of(proposal.origin), unless_empty(proposal.note),
        unless_empty(worker), unless_empty(proposal.twin), proposal.state);
    const int64_t attempt = database_.last_row();
    add_values(attempt, "parameter", proposal.parameters);
    add_values(attempt, "gain", proposal.gains);
    add_values(attempt, "forecast", proposal.forecast);
    return attempt;
  }

  void set_result(int64_t attempt, const Outcome& outcome) {
    database_.change(
        "UPDATE attempts SET status = ?, reason = ?, cost = ?, feasible = ?, samples = ?, "
        "stop = ?, mid_episode = ? WHERE attempt = ?",
        name_of(outcome.status), unless_empty(outcome.reason), outcome.cost,
        static_cast<int64_t>(outcome.feasible), outcome.samples, name_of(outcome.stop),
        static_cast<int64_t>(outcome.mid_episode), attempt);
    add_values(attempt, "metric", outcome.metrics);
  }

  void add_findings(int64_t attempt, const Outcome& outcome, const Recording& recording) {
    add_values(attempt, "applied", outcome.applied);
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
    unsettled_ = true;
  }

  void rescore(const RunStart& start) {
    for (const auto& [attempt, outcome] : start.rescored) {
      const int changed = database_.change(
          "INSERT INTO earlier_costs SELECT attempt, ?, cost FROM attempts "
          "WHERE attempt = ? AND cost IS NOT ?",
          run_, attempt, outcome.cost);
      // A forecast of the old cost must not be judged by the new one.
      if (changed > 0) {
        database_.change(
            "UPDATE attempt_values SET name = 'earlier_' || name WHERE attempt = ? AND "
            "kind = 'forecast' AND name IN ('model_cost', 'twin_cost')",
            attempt);
      }
      database_.change("DELETE FROM attempt_values WHERE attempt = ? AND kind = 'metric'", attempt);
      set_result(attempt, outcome);
    }
    for (const int64_t trial : start.outdated)
      database_.change("UPDATE exclusions SET outdated = 1 WHERE trial = ?", trial);
  }

  std::filesystem::path file_;
  Database database_;
  int64_t run_ = 0;
  double mark_ = 0;  ///< When the last attempt finished, or the run began.
  double settled_ = 0;
  bool written_ = false, unsettled_ = false;
};

}  // namespace

std::unique_ptr<Store> open_store(const std::filesystem::path& file, Access access) {
  return std::make_unique<SqliteStore>(file, access);
}

}  // namespace gaintune
