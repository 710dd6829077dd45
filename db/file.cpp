#include "db/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "core/engine/store.hpp"
#include "core/posix/descriptor.hpp"
#include "core/posix/process.hpp"
#include "db/schema.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

namespace fs = std::filesystem;

constexpr int patience_ms = 15000;

std::string uri_of(const fs::path& file) {
  std::string uri = "file://";
  for (const char c : fs::absolute(file).string()) {
    uri += std::strchr("%?#", c) != nullptr ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return uri;
}

void check_format(Database& database) {
  if (database.integer("PRAGMA application_id") != application_id) {
    throw InputError(database.name() +
                     " is another program's SQLite database, not a gaintune campaign's");
  }
  const int64_t version = database.integer("PRAGMA user_version");
  if (version < 1 || version > std::ssize(migrations())) {
    throw InputError(fmt::format(
        "{} has format version {}, and this gaintune supports up to version {}{}", database.name(),
        version, migrations().size(), version < 1 ? "" : "; use a newer gaintune"));
  }
}

/// Made aside and moved into place, so that there is never half a database.
void create(const fs::path& file) {
  const fs::path draft = real_path(file) += ".new";
  // Journals that outlived a deleted database would be replayed into the new one.
  for (const char* suffix : {".new", "-wal", "-shm", "-journal"})
    fs::remove(real_path(file) += suffix);
  {
    Database database(uri_of(draft), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, file);
    database.script("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL");
    migrate(database, migrations());
  }
  fs::rename(draft, real_path(file));
}

/// The log needs shared memory, which a network file system cannot give.
bool on_network(const fs::path& file) {
  struct statfs system {};
  if (statfs(file.c_str(), &system) != 0) return false;
  const auto type = static_cast<uint32_t>(system.f_type);
  constexpr uint32_t cifs = 0xff534d42;
  constexpr uint32_t smb2 = 0xfe534d42;
  return type == NFS_SUPER_MAGIC || type == SMB_SUPER_MAGIC || type == cifs || type == smb2;
}

}  // namespace

bool is_sqlite(const fs::path& file) {
  std::string header(15, '\0');
  if (is_regular_file(file))
    std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header));
  return header == "SQLite format 3";
}

bool holds_campaign(const fs::path& file) {
  if (!fs::exists(file) || (fs::is_regular_file(file) && fs::is_empty(file))) return false;
  try {
    // As immutable, SQLite takes no lock, and neither makes nor replays a journal. It also misses
    // the log, so in mid-checkpoint the file may look short; writable_schema bears with that.
    Database database(uri_of(file) + "?immutable=1", SQLITE_OPEN_READONLY, file);
    sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
    check_format(database);
  } catch (const StoreError& error) {
    throw InputError(error.what());
  }
  return true;
}

Database open_database(const fs::path& file, Access access) {
  if (!holds_campaign(file)) {
    if (access == Access::read) {
      Database empty(":memory:", SQLITE_OPEN_READWRITE, file);
      migrate(empty, migrations());
      return empty;
    }
    create(file);
  }
  // A reader too asks for write access, if it can have it, to roll back what a kill left half done.
  Database database(uri_of(file), SQLITE_OPEN_READWRITE, file);
  sqlite3_busy_timeout(database.handle(), patience_ms);
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  check_format(database);
  if (access == Access::read) {
    database.script("PRAGMA query_only = ON");
  } else {
    database.script("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
    migrate(database, migrations());
  }
  return database;
}

void copy_database(Database& database, const fs::path& copy,
                   const std::function<void(Database&)>& adjust) {
  // A log under that name would be replayed into the copy.
  for (const char* suffix : {"", "-wal", "-journal"}) {
    if (const fs::path taken = fs::path(copy) += suffix; exists(symlink_status(taken)))
      throw InputError(taken.string() + " is there already, and a backup overwrites nothing");
  }
  std::string draft = copy.string() + ".XXXXXX";
  if (!Descriptor(mkostemp(draft.data(), O_CLOEXEC)))
    throw InputError(fmt::format("cannot write {}: {}", copy.string(), std::strerror(errno)));
  try {
    {
      Database made(uri_of(draft), SQLITE_OPEN_READWRITE, copy);
      made.script("PRAGMA synchronous = FULL");
      if (sqlite3_backup* backup =
              sqlite3_backup_init(made.handle(), "main", database.handle(), "main")) {
        sqlite3_backup_step(backup, -1);
        sqlite3_backup_finish(backup);
      }
      made.check(sqlite3_errcode(made.handle()));
      made.script("PRAGMA journal_mode = DELETE");
      adjust(made);
    }
    fs::permissions(draft, fs::status(database.name()).permissions() | fs::perms::owner_write);
    fs::rename(draft, copy);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
  fsync(Descriptor(open(real_path(copy).parent_path().c_str(), O_RDONLY | O_CLOEXEC)).get());
}

void begin_logging(Database& database, const fs::path& file) {
  database.script(on_network(file) ? "PRAGMA journal_mode = DELETE" : "PRAGMA journal_mode = WAL");
  database.script("PRAGMA journal_size_limit = 67108864");
}

void end_logging(Database& database) noexcept {
  sqlite3_busy_timeout(database.handle(), 0);
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  sqlite3_wal_checkpoint(database.handle(), nullptr);
  wait_for(0.5, [&] {
    return sqlite3_exec(database.handle(), "PRAGMA journal_mode = DELETE", nullptr, nullptr,
                        nullptr) != SQLITE_BUSY;
  });
}

}  // namespace gaintune
