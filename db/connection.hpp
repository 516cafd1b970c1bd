#pragma once

#include <sqlite3.h>

#include <concepts>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "models/core/names.hpp"

// Typed statements over SQLite's C interface, for this folder only. RHEL 9 has SQLite 3.34, so the SQL must
// do without RETURNING, DROP COLUMN and the mathematical functions, and ON CONFLICT must name its columns.

namespace sadvise::db {

/// The connection's last failure.
struct SqliteError : std::runtime_error {
  explicit SqliteError(sqlite3* connection)
      : std::runtime_error(sqlite3_errmsg(connection)), extended_code(sqlite3_extended_errcode(connection)) {}

  int extended_code;
};

/// An open file, for one thread at a time.
class Connection {
 public:
  enum class Access { read, write, create };

  /// An empty name gives a temporary database.
  explicit Connection(std::string name, Access access = Access::read);

  const std::string& name() const { return name_; }
  sqlite3* handle() const { return handle_.get(); }

  /// Runs any number of statements, and ignores their rows.
  void exec(const std::string& sql) const;

  /// Replaces all that `target` holds.
  void copy_to(Connection& target) const;

  std::int64_t last_inserted_row() const { return sqlite3_last_insert_rowid(handle()); }

 private:
  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
};

/// Takes the write lock at once, so that it cannot be refused halfway. Rolls back unless it is committed.
class Transaction {
 public:
  explicit Transaction(Connection& connection) : connection_(connection) {
    connection_.exec("BEGIN IMMEDIATE");
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (!committed_) sqlite3_exec(connection_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
  }

  void commit() {
    connection_.exec("COMMIT");
    committed_ = true;
  }

 private:
  Connection& connection_;
  bool committed_ = false;
};

/// While it exists, the connection waits only a moment for other programs' locks.
class Impatience {
 public:
  explicit Impatience(Connection& connection);
  Impatience(const Impatience&) = delete;
  Impatience& operator=(const Impatience&) = delete;
  ~Impatience();

 private:
  Connection& connection_;
};

class Query {
 public:
  Query(Connection& connection, const std::string& sql);

  /// Starts the statement afresh, with these values for its parameters.
  template <class... Values>
  Query& with(const Values&... values) {
    sqlite3_reset(statement_.get());
    parameter_ = 0;
    return and_with(values...);
  }

  /// Gives the next parameters their values. A string_view is not copied, so its text must last until the
  /// statement has run.
  template <class... Values>
  Query& and_with(const Values&... values) {
    (check(bind(++parameter_, values)), ...);
    return *this;
  }

  /// Returns the number of rows changed.
  int run();

  /// Moves to the next row, if there is one, and reads its first columns.
  template <class... Values>
  bool next(Values&... values) {
    if (!step()) return false;
    read(values...);
    return true;
  }

  /// Reads the row's next columns.
  template <class... Values>
  void read(Values&... values) {
    (assign(next_column(), values), ...);
  }

  /// The first column of the first row.
  template <class Value>
  Value only() {
    Value value{};
    next(value);
    return value;
  }

 private:
  void check(int status) const;
  bool step();
  int next_column();
  int bind_text(int parameter, const std::string& text);
  int bind(int parameter, std::string_view text);
  /// It lasts until the next row.
  std::string_view text_of(int column);

  template <class Value>
  int bind(int parameter, const Value& value) {
    if constexpr (NamedEnum<Value>) {
      return bind_text(parameter, std::string(name_of(value)));
    } else if constexpr (std::integral<Value>) {
      return sqlite3_bind_int64(statement_.get(), parameter, static_cast<sqlite3_int64>(value));
    } else if constexpr (std::floating_point<Value>) {
      return sqlite3_bind_double(statement_.get(), parameter, value);
    } else {
      return bind_text(parameter, value);
    }
  }
  template <class Value>
  int bind(int parameter, const std::optional<Value>& value) {
    return value ? bind(parameter, *value) : sqlite3_bind_null(statement_.get(), parameter);
  }

  template <class Value>
  void assign(int column, Value& value) {
    if constexpr (NamedEnum<Value>) {
      value = parse_named<Value>(text_of(column));
    } else if constexpr (std::integral<Value>) {
      value = static_cast<Value>(sqlite3_column_int64(statement_.get(), column));
    } else if constexpr (std::floating_point<Value>) {
      value = sqlite3_column_double(statement_.get(), column);
    } else {
      value = text_of(column);
    }
  }
  template <class Value>
  void assign(int column, std::optional<Value>& value) {
    sqlite3_column_type(statement_.get(), column) == SQLITE_NULL ? value.reset()
                                                                 : assign(column, value.emplace());
  }

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
  int parameter_ = 0;
  int column_ = 0;
  int columns_ = 0;
};

}  // namespace sadvise::db
