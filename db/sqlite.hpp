// A thin hold on SQLite. Failures throw StoreBusy or StoreError.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace gaintune {

class Database;

/// A statement in use. It is reset when this goes.
class Query {
 public:
  Query(Database& database, sqlite3_stmt* statement) : database_(database), statement_(statement) {}
  Query(Query&& other) noexcept : database_(other.database_), statement_(other.statement_) {
    other.statement_ = nullptr;
  }
  ~Query();

  void bind(int place, std::nullopt_t /*null*/);
  void bind(int place, int64_t value);
  void bind(int place, double value);
  void bind(int place, const std::string& value);
  /// As little-endian doubles.
  void bind(int place, const std::vector<double>& values);
  template <class T>
  void bind(int place, const std::optional<T>& value) {
    value ? bind(place, *value) : bind(place, std::nullopt);
  }

  /// False when there are no more rows.
  bool next();

  bool is_null(int column) const;
  bool is_integer(int column) const;
  int64_t integer(int column) const;
  /// NaN for NULL, which is how SQLite stores NaN.
  double number(int column) const;
  /// Good until the next row.
  std::string_view view(int column) const;
  std::string text(int column) const { return std::string(view(column)); }
  std::vector<double> numbers(int column) const;

 private:
  Database& database_;
  sqlite3_stmt* statement_;
};

class Database {
 public:
  /// `name` is what messages call it.
  Database(const std::string& uri, int flags, std::string name);

  sqlite3* handle() const { return handle_.get(); }
  const std::string& name() const { return name_; }
  /// Throws unless `code` says that all is well.
  int check(int code) const;

  /// Runs any number of statements.
  void script(const std::string& sql) const;

  /// Statements are prepared once, and kept.
  template <class... Arguments>
  Query query(const std::string& sql, const Arguments&... arguments) {
    Query query(*this, prepared(sql));
    [[maybe_unused]] int place = 0;
    (query.bind(++place, arguments), ...);
    return query;
  }

  /// Gives the number of rows changed.
  template <class... Arguments>
  int change(const std::string& sql, const Arguments&... arguments) {
    query(sql, arguments...).next();
    return changes();
  }

  /// The first column of the first row; 0 if there is none.
  template <class... Arguments>
  int64_t integer(const std::string& sql, const Arguments&... arguments) {
    Query found = query(sql, arguments...);
    return found.next() ? found.integer(0) : 0;
  }

  int64_t last_row() const;

 private:
  sqlite3_stmt* prepared(const std::string& sql);
  int changes() const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

/// For writing. Rolled back unless committed.
class Transaction {
 public:
  explicit Transaction(Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() { database_.change("COMMIT"); }

 private:
  Database& database_;
};

}  // namespace gaintune
