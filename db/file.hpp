// A campaign's database as a file: telling it from others, making it, and its journal.
#pragma once

#include <filesystem>
#include <functional>

#include "db/sqlite.hpp"

namespace gaintune {

enum class Access { read, write };

/// By its first bytes. This process must not have it open in SQLite.
bool is_sqlite(const std::filesystem::path& file);

/// False for a file that is absent or empty. Throws InputError, and leaves the file and its folder
/// untouched, if it is another program's or from a newer gaintune.
bool holds_campaign(const std::filesystem::path& file);

/// For writing, the caller holds the campaign's lock, and the file is made or migrated as needed.
/// For reading, an absent file reads as an empty campaign.
Database open_database(const std::filesystem::path& file, Access access);

/// Makes `copy` one plain file, as of one instant, which is there whole or not at all. `adjust` may
/// change it first. Throws InputError if the name is taken.
void copy_database(Database& database, const std::filesystem::path& copy,
                   const std::function<void(Database&)>& adjust);

/// Turns on the write-ahead log, with which readers and the writer never wait for each other.
void begin_logging(Database& database, const std::filesystem::path& file);
/// Back to one plain file, which can be copied, and read in a read-only folder. Does its best.
void end_logging(Database& database) noexcept;

}  // namespace gaintune
