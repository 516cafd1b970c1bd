#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "models/core/names.hpp"

// Typed statements over SQLiteCpp, for this folder only.

namespace sadvise::db {

inline constexpr int busy_timeout_ms = 10'000;

/// Takes the write lock at once, so that it cannot be refused halfway. Rolls back unless it is committed.
class Transaction {
 public:
  explicit Transaction(SQLite::Database& database) : database_(database) {
    database_.exec("BEGIN IMMEDIATE");
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (!committed_) database_.tryExec("ROLLBACK");
  }

  void commit() {
    database_.exec("COMMIT");
    committed_ = true;
  }

 private:
  SQLite::Database& database_;
  bool committed_ = false;
};

class Query {
 public:
  Query(SQLite::Database& database, const std::string& sql) : statement_(database, sql) {}

  /// Starts the statement afresh, with these values for its parameters.
  template <class... Values>
  Query& with(const Values&... values) {
    statement_.reset();
    int parameter = 0;
    (bind(++parameter, values), ...);
    return *this;
  }

  /// Returns the number of rows changed.
  int run() { return statement_.exec(); }

  /// Moves to the next row, if there is one, and reads its first columns.
  template <class... Values>
  bool next(Values&... values) {
    column_ = 0;
    if (!statement_.executeStep()) return false;
    read(values...);
    return true;
  }

  /// Reads the row's next columns.
  template <class... Values>
  void read(Values&... values) {
    (assign(statement_.getColumn(column_++), values), ...);
  }

 private:
  template <class Value>
  void bind(int parameter, const Value& value) {
    if constexpr (NamedEnum<Value>) {
      statement_.bind(parameter, std::string(name_of(value)));
    } else if constexpr (std::integral<Value>) {
      statement_.bind(parameter, static_cast<std::int64_t>(value));
    } else {
      statement_.bind(parameter, value);
    }
  }
  template <class Value>
  void bind(int parameter, const std::optional<Value>& value) {
    value ? bind(parameter, *value) : statement_.bind(parameter);
  }

  template <class Value>
  static void assign(const SQLite::Column& column, Value& value) {
    if constexpr (NamedEnum<Value>) {
      value = parse_named<Value>(column.getText());
    } else if constexpr (std::integral<Value>) {
      value = static_cast<Value>(column.getInt64());
    } else if constexpr (std::floating_point<Value>) {
      value = column.getDouble();
    } else {
      value = column.getString();
    }
  }
  template <class Value>
  static void assign(const SQLite::Column& column, std::optional<Value>& value) {
    column.isNull() ? value.reset() : assign(column, value.emplace());
  }

  SQLite::Statement statement_;
  int column_ = 0;
};

}  // namespace sadvise::db
