#include <sqlite3.h>
#include <unistd.h>

#include <csignal>

#include "core/posix/process.hpp"
#include "db/schema.hpp"
#include "db/sqlite_store.hpp"
#include "support/campaigns.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

/// A database with a run begun, in a folder that goes with it.
struct Stored {
  Stored() { store->begin_run({{"source", "{}", folder}, {"x0"}, {}, {}, ""}); }
  Stored(const Stored&) = delete;
  Stored& operator=(const Stored&) = delete;
  ~Stored() {
    store.reset();
    remove_all(folder);
  }

  static std::filesystem::path make_folder() {
    std::string name = std::filesystem::temp_directory_path() / "gaintune-test-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    return name;
  }

  void attempt(Proposal proposal, const Outcome& outcome, const Recording& recording = {}) const {
    proposal.trial = 1;
    store->begin_attempt(proposal);
    store->finish_attempt(store->history().at(0).attempt, outcome, recording);
  }

  Database connect() const { return {file, SQLITE_OPEN_READWRITE, "test"}; }

  std::filesystem::path folder = make_folder();
  std::filesystem::path file = folder / "a b?#%.db";
  std::unique_ptr<Store> store = open_store(file, Access::write);
};

}  // namespace

TEST_CASE_FIXTURE(Stored, "what is stored comes back to the bit") {
  Proposal proposal = at({0.1 + 0.2, 5e-324, 2});
  proposal.parameters.push_back({"word", 1, "it's", true});
  proposal.state = {1.0 / 3, -1e300};
  attempt(proposal, {Status::completed, "", -1.0 / 7, true, {{"gone", NAN}, {"huge", INFINITY}}});
  const Trial trial = open_store(file, Access::read)->history().at(0);
  CHECK(trial.proposal.parameters == proposal.parameters);
  CHECK(trial.proposal.state == proposal.state);
  CHECK(trial.outcome.cost == -1.0 / 7);
  CHECK(std::isnan(trial.outcome.metrics.at(0).value));
  CHECK(std::isinf(trial.outcome.metrics.at(1).value));
}

TEST_CASE_FIXTURE(Stored, "signals come back part by part, in the order recorded") {
  const std::vector<Chunk> parts{{{0, 0.1}, {5, 6}}, {{0.2}, {-7}}};
  attempt(at({1}), {Status::error});
  attempt(at({1}), {Status::unstable}, {{"t", "a"}, 2, [&](size_t i) { return parts[i]; }});
  CHECK(store->signals(1).parts == 0);
  const Recording stored = store->signals(2);
  CHECK(stored.names == Names{"t", "a"});
  REQUIRE(stored.parts == 2);
  CHECK(stored.part(0) == parts[0]);
  CHECK(stored.part(1) == parts[1]);
}

TEST_CASE_FIXTURE(Stored, "the database itself allows one counted result for a trial") {
  attempt(at({1}), {Status::error});
  attempt(at({1}), {Status::unstable});
  check_complains("UNIQUE", [&] { attempt(at({1}), {Status::completed, "", 1}); });
}

TEST_CASE_FIXTURE(Stored, "a metric's name stays a name in the view") {
  attempt(at({1}), {Status::completed, "", 1, true, {{"a\"; DROP TABLE runs; --'", 7}}});
  CHECK(connect().integer(R"(SELECT "a""; DROP TABLE runs; --'" FROM trials)") == 7);
  CHECK(store->last_run());
}

TEST_CASE_FIXTURE(Stored, "a migration that is killed halfway leaves the older format whole") {
  attempt(at({1}), {Status::completed, "", 4});
  store.reset();
  const auto released = std::ssize(migrations());
  std::vector steps(migrations().begin(), migrations().end());
  steps.push_back(
      "UPDATE attempts SET cost = 2 * cost; CREATE TABLE more AS SELECT zeroblob(9000000)");
  steps.push_back("SELECT perhaps_die()");
  const auto upgrade = [&](void (*function)(sqlite3_context*, int, sqlite3_value**)) {
    Database database = connect();
    sqlite3_create_function(database.handle(), "perhaps_die", 0, SQLITE_UTF8, nullptr, function,
                            nullptr, nullptr);
    migrate(database, steps);
  };

  const Child child(
      [&] { upgrade([](sqlite3_context*, int, sqlite3_value**) { raise(SIGKILL); }); },
      STDERR_FILENO);
  REQUIRE(wait_for(30, [&] { return child.ending().has_value(); }));
  CHECK(child.ending() == "died of signal 9 (Killed)");
  CHECK(open_store(file, Access::read)->history().at(0).outcome.cost == 4);
  CHECK(connect().integer("PRAGMA user_version") == released);

  upgrade([](sqlite3_context*, int, sqlite3_value**) {});
  CHECK(connect().integer("SELECT cost FROM trials") == 8);
  CHECK(connect().integer("PRAGMA user_version") == released + 2);
}

}  // namespace gaintune::testing
