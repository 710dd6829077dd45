#include "db/schema.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <array>

namespace gaintune {
namespace {

constexpr const char* version_1 = R"sql(
CREATE TABLE revisions (
  revision INTEGER PRIMARY KEY,
  source TEXT NOT NULL,    -- the campaign file as written
  campaign TEXT NOT NULL,  -- as JSON, with the command line's changes
  folder TEXT NOT NULL     -- the campaign's, relative to this file's
);
CREATE TABLE runs (
  run INTEGER PRIMARY KEY,
  revision INTEGER NOT NULL REFERENCES revisions,
  version TEXT NOT NULL,   -- of the program
  socket TEXT,             -- NULL for a command that only wrote, such as import
  tcp TEXT,
  started TEXT NOT NULL,
  finished TEXT,
  ending TEXT,             -- finished, stopped, failed or idle; NULL while it runs, or if killed
  message TEXT
);
CREATE TABLE plugins (
  run INTEGER NOT NULL REFERENCES runs,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  version TEXT NOT NULL,
  file TEXT NOT NULL
);
CREATE TABLE attempts (
  attempt INTEGER PRIMARY KEY,
  trial INTEGER NOT NULL CHECK (trial >= 1),
  run INTEGER NOT NULL REFERENCES runs,
  status TEXT NOT NULL,
  reason TEXT,
  cost REAL CHECK ((cost IS NOT NULL) = (status = 'completed')),
  feasible INTEGER NOT NULL DEFAULT 0,
  started TEXT NOT NULL,
  finished TEXT,
  seconds REAL,            -- since the attempt before it finished, so with the search
  samples INTEGER NOT NULL DEFAULT 0,
  stop TEXT NOT NULL DEFAULT 'unknown',
  mid_episode INTEGER NOT NULL DEFAULT 0,
  origin TEXT NOT NULL,
  note TEXT,
  worker TEXT,             -- the name given to ask
  twin TEXT,               -- 'in use', or why it was not
  search_state BLOB        -- little-endian doubles
);
CREATE INDEX attempts_by_trial ON attempts (trial);
CREATE UNIQUE INDEX one_result_per_trial ON attempts (trial)
  WHERE status IN ('completed', 'unstable', 'abandoned');
CREATE TABLE attempt_values (
  attempt INTEGER NOT NULL REFERENCES attempts,
  kind TEXT NOT NULL,      -- parameter, gain, forecast, applied or metric
  place INTEGER NOT NULL,
  name TEXT NOT NULL,
  value,                   -- NULL for NaN
  label TEXT,              -- of a choice among words
  PRIMARY KEY (attempt, kind, place)
) WITHOUT ROWID;
CREATE TABLE signals (
  attempt INTEGER NOT NULL REFERENCES attempts,
  name TEXT NOT NULL,
  part INTEGER NOT NULL,
  data BLOB NOT NULL,      -- little-endian doubles; join the parts in order
  PRIMARY KEY (attempt, name, part)
);
CREATE TABLE exclusions (
  trial INTEGER PRIMARY KEY,
  reason TEXT NOT NULL,
  time TEXT NOT NULL,
  outdated INTEGER NOT NULL DEFAULT 0  -- its cost is by an earlier definition
);
CREATE TABLE earlier_costs (
  attempt INTEGER NOT NULL REFERENCES attempts,
  run INTEGER NOT NULL REFERENCES runs,  -- whose edit replaced it
  cost REAL
);
CREATE TABLE facts (
  name TEXT PRIMARY KEY,   -- rig, unstopped, waiting, paused or stopping
  text TEXT NOT NULL
);
CREATE TABLE trial_columns (
  kind TEXT NOT NULL,      -- parameter or metric
  name TEXT NOT NULL,
  UNIQUE (kind, name)
);
)sql";

}  // namespace

std::span<const char* const> migrations() {
  static constexpr std::array steps{version_1};
  return steps;
}

void migrate(Database& database, std::span<const char* const> steps) {
  const int64_t version = database.integer("PRAGMA user_version");
  if (version >= std::ssize(steps)) return;
  Transaction transaction(database);
  for (const char* step : steps.subspan(version)) database.script(step);
  rebuild_trials_view(database);
  database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                              application_id, steps.size()));
  transaction.commit();
}

void rebuild_trials_view(Database& database) {
  std::string columns;
  // SQLite allows 2000 columns. A metric past these is still in attempt_values.
  for (auto row = database.query(
           "SELECT kind, name FROM trial_columns ORDER BY kind DESC, rowid LIMIT 1000");
       row.next();) {
    const std::string name = row.text(1);
    const std::unique_ptr<char, void (*)(void*)> column(
        sqlite3_mprintf(",\n  (SELECT coalesce(label, value) FROM attempt_values v"
                        " WHERE v.attempt = a.attempt AND kind = %Q AND name = %Q) AS \"%w\"",
                        row.text(0).c_str(), name.c_str(), name.c_str()),
        sqlite3_free);
    if (!column) throw std::bad_alloc();
    columns += column.get();
  }
  database.script(
      "DROP VIEW IF EXISTS trials;"
      "CREATE VIEW trials AS SELECT trial, status, cost, feasible,\n"
      "  trial IN (SELECT trial FROM exclusions) AS excluded, origin" +
      columns +
      "\nFROM attempts a WHERE attempt = (SELECT max(attempt) FROM attempts WHERE trial = a.trial)"
      " ORDER BY trial");
}

}  // namespace gaintune
