// A campaign's database as a file: telling it from others, making it, and its journal.
#pragma once

#include <filesystem>

#include "db/sqlite.hpp"

namespace gaintune {

enum class Access { read, write };

/// False for a file that is absent or empty. Throws InputError, and leaves the file and its folder
/// untouched, if it is another program's or from a newer gaintune.
bool holds_campaign(const std::filesystem::path& file);

/// For writing, the caller holds the campaign's lock, and the file is made or migrated as needed.
/// For reading, an absent file reads as an empty campaign.
Database open_database(const std::filesystem::path& file, Access access);

/// Turns on the write-ahead log, with which readers and the writer never wait for each other.
void begin_logging(Database& database, const std::filesystem::path& file);
/// Back to one plain file, which can be copied, and read in a read-only folder. Does its best.
void end_logging(Database& database) noexcept;

}  // namespace gaintune
