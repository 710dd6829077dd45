#include "location.hpp"

#include <fmt/core.h>

#include <fstream>

#include "db/sqlite_store.hpp"

namespace gaintune {
namespace {

bool is_database(const std::filesystem::path& file) {
  std::string header;
  if (is_regular_file(file)) {
    header.resize(15);
    std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header));
  }
  return header == "SQLite format 3" || file.extension() == ".db";
}

}  // namespace

Location::Location(const Arguments& arguments)
    : file(arguments.operands.at(0)), file_is_database(is_database(file)) {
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
  if (!file_is_database) return read_document(file);
  const auto store = open_store(database, Access::read);
  const auto run = store->last_run();
  if (!run) throw InputError("holds no campaign yet");
  return store->revision(run->revision);
}

Campaign Location::campaign() const {
  return naming_file([&] { return read_campaign(document()); });
}

std::unique_ptr<Setup> Location::setup(const Arguments& arguments) const {
  Names changes = arguments.has("set") ? arguments.options.at("set") : Names();
  if (const auto trials = arguments.value("trials")) {
    changes.push_back(fmt::format("budget.trials={}", whole_number(*trials, "--trials")));
  }
  if (const auto seed = arguments.value("seed")) {
    changes.push_back(fmt::format("seed={}", whole_number(*seed, "--seed")));
  }
  return naming_file([&] {
    auto setup = std::make_unique<Setup>(with_changes(document(), changes));
    if (!stored) setup->check_first_trial();
    return setup;
  });
}

}  // namespace gaintune
