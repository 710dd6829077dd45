#include "db/user_query.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <nlohmann/json.hpp>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr size_t largest_answer = size_t{256} << 20U;
constexpr size_t cell_overhead = 16;

/// A read-only connection is not enough: it would still run ATTACH and VACUUM INTO.
int authorise(void* /*unused*/, int action, const char* first, const char* second,
              const char* /*database*/, const char* /*trigger*/) {
  const auto among = [first](const Names& names) {
    return std::ranges::count(names, lower_case(first)) > 0;
  };
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE: return SQLITE_OK;
    case SQLITE_FUNCTION:
      return lower_case(second) == "load_extension" || lower_case(second) == "fts3_tokenizer"
                 ? SQLITE_DENY
                 : SQLITE_OK;
    case SQLITE_PRAGMA:
      return among({"table_info", "table_list", "index_list", "index_info", "integrity_check",
                    "quick_check"}) ||
                     (second == nullptr && among({"user_version", "application_id"}))
                 ? SQLITE_OK
                 : SQLITE_DENY;
    // SQLite asks this of itself as it sets up json_each and the like. No statement that writes
    // is run.
    case SQLITE_UPDATE: return among({"sqlite_master"}) ? SQLITE_OK : SQLITE_DENY;
    default: return SQLITE_DENY;
  }
}

Json cell_of(sqlite3_stmt* statement, const Query& row, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER: return row.integer(column);
    case SQLITE_FLOAT: return row.number(column);
    case SQLITE_TEXT: return row.text(column);
    case SQLITE_NULL: return nullptr;
    default: break;
  }
  std::string hex;
  for (const unsigned char byte : row.view(column)) {
    hex += "0123456789abcdef"[byte / 16];
    hex += "0123456789abcdef"[byte % 16];
  }
  return hex;
}

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

[[noreturn]] void refuse_query(const Database& database, int code) {
  if (code == SQLITE_AUTH) throw InputError("a query may only read");
  if (code != SQLITE_ERROR && code != SQLITE_TOOBIG && code != SQLITE_MISMATCH &&
      code != SQLITE_NOMEM) {
    database.check(code);
  }
  throw InputError(fmt::format("in the query: {:.300}", sqlite3_errmsg(database.handle())));
}

Statement prepare_one(const Database& database, const std::string& sql) {
  sqlite3_stmt* made = nullptr;
  const char* rest = nullptr;
  const int code = sqlite3_prepare_v2(database.handle(), sql.c_str(), -1, &made, &rest);
  Statement statement(made, sqlite3_finalize);
  if (code != SQLITE_OK) refuse_query(database, code);
  const int next = sqlite3_prepare_v2(database.handle(), rest, -1, &made, nullptr);
  if (Statement(made, sqlite3_finalize) || next != SQLITE_OK || !statement)
    throw InputError("give one SQL statement");
  if (sqlite3_stmt_readonly(statement.get()) == 0) refuse_query(database, SQLITE_AUTH);
  return statement;
}

}  // namespace

Json run_user_query(Database& database, const std::string& sql) {
  sqlite3_set_authorizer(database.handle(), authorise, nullptr);
  sqlite3_limit(database.handle(), SQLITE_LIMIT_LENGTH, largest_answer / 4);
  sqlite3_hard_heap_limit64(4 * largest_answer);
  const Statement statement = prepare_one(database, sql);
  const int count = sqlite3_column_count(statement.get());
  Json columns = Json::array();
  for (int i = 0; i < count; ++i) columns.push_back(sqlite3_column_name(statement.get(), i));

  Json rows = Json::array();
  const Query row(database, statement.get());
  size_t bytes = 0;
  for (int code = 0; (code = sqlite3_step(statement.get())) != SQLITE_DONE;) {
    if (code != SQLITE_ROW) refuse_query(database, code);
    Json cells = Json::array();
    for (int i = 0; i < count; ++i) {
      const Json& cell = cells.emplace_back(cell_of(statement.get(), row, i));
      bytes += cell_overhead * (i == 0 ? 4 : 1) +
               (cell.is_string() ? cell.get_ref<const std::string&>().size() : 0);
      if (bytes > largest_answer)
        throw InputError("the answer would take over 256 MiB; add a LIMIT, or use sqlite3");
    }
    rows.push_back(std::move(cells));
  }
  Json answer = {{"columns", std::move(columns)}};
  answer["rows"] = std::move(rows);
  return answer;
}

}  // namespace gaintune
