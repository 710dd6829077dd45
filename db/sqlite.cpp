#include "db/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "core/engine/store.hpp"

namespace gaintune {

static_assert(std::endian::native == std::endian::little, "blobs of doubles are little-endian");

Query::~Query() { sqlite3_reset(statement_); }

void Query::bind(int place, std::nullopt_t /*null*/) {
  database_.check(sqlite3_bind_null(statement_, place));
}
void Query::bind(int place, int64_t value) {
  database_.check(sqlite3_bind_int64(statement_, place, value));
}
void Query::bind(int place, double value) {
  database_.check(sqlite3_bind_double(statement_, place, value));
}

void Query::bind(int place, const std::string& value) {
  database_.check(sqlite3_bind_text64(statement_, place, value.data(), value.size(),
                                      SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Query::bind(int place, const std::vector<double>& values) {
  database_.check(sqlite3_bind_blob64(statement_, place, values.data(),
                                      values.size() * sizeof(double), SQLITE_TRANSIENT));
}

bool Query::next() {
  errno = 0;
  return database_.check(sqlite3_step(statement_)) == SQLITE_ROW;
}

bool Query::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}
bool Query::is_integer(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_INTEGER;
}
int64_t Query::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double Query::number(int column) const {
  return is_null(column) ? std::nan("") : sqlite3_column_double(statement_, column);
}

std::string_view Query::view(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

std::vector<double> Query::numbers(int column) const {
  const void* bytes = sqlite3_column_blob(statement_, column);
  std::vector<double> values(sqlite3_column_bytes(statement_, column) / sizeof(double));
  if (!values.empty()) std::memcpy(values.data(), bytes, values.size() * sizeof(double));
  return values;
}

Database::Database(const std::string& uri, int flags, std::string name)
    : name_(std::move(name)), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(uri.c_str(), &handle, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(code);
}

int Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return code;
  if (code == SQLITE_BUSY) throw StoreBusy(name_ + " is locked by another program");
  std::string why = code == SQLITE_FULL ? "the disk is full" : sqlite3_errmsg(handle());
  // SQLite does not keep the cause of a failed commit, but leaves it in errno.
  const int cause = sqlite3_system_errno(handle()) != 0 ? sqlite3_system_errno(handle()) : errno;
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
    why += fmt::format(" ({})", std::strerror(cause));
  }
  throw StoreError(fmt::format("{}: {}", name_, why));
}

void Database::script(const std::string& sql) const {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

sqlite3_stmt* Database::prepared(const std::string& sql) {
  if (const auto kept = statements_.find(sql); kept != statements_.end()) return kept->second.get();
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(handle(), sql.c_str(), -1, &statement, nullptr));
  statements_.try_emplace(sql, statement, sqlite3_finalize);
  return statement;
}

int Database::changes() const { return sqlite3_changes(handle()); }
int64_t Database::last_row() const { return sqlite3_last_insert_rowid(handle()); }

Transaction::Transaction(Database& database) : database_(database) {
  database.change("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  if (sqlite3_get_autocommit(database_.handle()) == 0) {
    sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

}  // namespace gaintune
