#include "cli/common/location.hpp"

#include <fmt/core.h>

#include "db/sqlite_store.hpp"

namespace gaintune {
namespace {

Names changes_in(const Arguments& arguments) {
  Names changes = arguments.has("set") ? arguments.options.at("set") : Names();
  if (const auto trials = arguments.value("trials")) {
    changes.push_back(fmt::format("budget.trials={}", whole_number(*trials, "--trials")));
  }
  if (const auto seed = arguments.value("seed")) {
    changes.push_back(fmt::format("seed={}", whole_number(*seed, "--seed")));
  }
  return changes;
}

Document last_document(const std::filesystem::path& database) {
  const auto store = open_store(database, Access::read);
  const auto run = store->last_run();
  if (!run) throw InputError("holds no campaign yet");
  return store->revision(run->revision);
}

}  // namespace

Location::Location(const Arguments& arguments)
    : file(arguments.operands.at(0)),
      changes(changes_in(arguments)),
      file_is_database(is_sqlite(file) || file.extension() == ".db") {
  if (file_is_database && arguments.has("db")) {
    throw InputError(fmt::format("{} is itself a database, so --db has no place", file.string()));
  }
  database = file;
  if (!file_is_database)
    database = arguments.value("db").value_or(database.replace_extension(".db"));
  if (!is_directory(absolute(database).parent_path()) && exists(file)) {
    throw InputError(fmt::format("there is no folder {}", database.parent_path().string()));
  }
  stored = holds_campaign(database);
  if (!stored && !exists(file)) throw InputError(fmt::format("there is no file {}", file.string()));
}

Document Location::document() const {
  return file_is_database ? last_document(database) : read_document(file);
}

Campaign Location::campaign() const {
  return naming_file([&] { return read_campaign(document()); });
}

void Location::require_stored() const {
  if (!holds_campaign(database)) throw InputError(file.string() + " has not been run yet");
}

Location Location::afresh() const {
  Location now = *this;
  now.stored = holds_campaign(database);
  return now;
}

std::unique_ptr<Setup> Location::last_setup() const {
  return naming_file([&] { return std::make_unique<Setup>(last_document(database)); });
}

std::unique_ptr<Setup> Location::setup() const {
  return naming_file([&] {
    auto setup = std::make_unique<Setup>(with_changes(document(), changes));
    if (!stored) setup->check_first_trial();
    return setup;
  });
}

}  // namespace gaintune
