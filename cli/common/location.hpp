// From a command's FILE to the campaign and its database.
#pragma once

#include <filesystem>
#include <memory>

#include "cli/common/arguments.hpp"
#include "core/engine/setup.hpp"

namespace gaintune {

/// Everything here throws InputError, and changes nothing.
struct Location {
  explicit Location(const Arguments& arguments);

  /// The file's campaign or, if FILE is the database, the one that it last ran.
  Document document() const;
  Campaign campaign() const;
  /// With the changes that --trials, --seed and --set ask for.
  std::unique_ptr<Setup> setup() const;
  /// Of the campaign as it was last run.
  std::unique_ptr<Setup> last_setup() const;
  void require_stored() const;
  /// As things stand now.
  Location afresh() const;

  /// Runs `action`, and puts the file's name before any complaint about the input.
  template <class Action>
  auto naming_file(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      throw InputError(file.string() + ": " + error.what());
    }
  }

  std::filesystem::path file, database;
  Names changes;  ///< To the campaign, from the command line.
  bool file_is_database;
  bool stored;  ///< The database exists, and is one of ours.
};

}  // namespace gaintune
