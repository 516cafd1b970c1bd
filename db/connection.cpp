#include "db/connection.hpp"

namespace sadvise::db {
namespace {

constexpr int busy_timeout_ms = 10'000;
constexpr int impatient_timeout_ms = 200;

}  // namespace

Connection::Connection(std::string name, Access access) : name_(std::move(name)) {
  // Its owner guards a connection, so SQLite need not lock it again for every column.
  const int flags = SQLITE_OPEN_NOMUTEX |
                    (access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                    (access == Access::create ? SQLITE_OPEN_CREATE : 0);
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(name_.c_str(), &opened, flags, nullptr);
  handle_.reset(opened);
  if (status != SQLITE_OK) throw SqliteError(opened);
  sqlite3_busy_timeout(opened, busy_timeout_ms);
}

void Connection::exec(const std::string& sql) const {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    throw SqliteError(handle());
}

void Connection::copy_to(Connection& target) const {
  sqlite3_backup* const backup = sqlite3_backup_init(target.handle(), "main", handle(), "main");
  if (backup == nullptr) throw SqliteError(target.handle());
  const int status = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (status != SQLITE_DONE) throw std::runtime_error(sqlite3_errstr(status));
}

Impatience::Impatience(Connection& connection) : connection_(connection) {
  sqlite3_busy_timeout(connection_.handle(), impatient_timeout_ms);
}

Impatience::~Impatience() { sqlite3_busy_timeout(connection_.handle(), busy_timeout_ms); }

Query::Query(Connection& connection, const std::string& sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection.handle(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
    throw SqliteError(connection.handle());
  statement_.reset(prepared);
}

int Query::run() {
  while (step()) {
  }
  return sqlite3_changes(sqlite3_db_handle(statement_.get()));
}

void Query::check(int status) const {
  if (status != SQLITE_OK) throw SqliteError(sqlite3_db_handle(statement_.get()));
}

bool Query::step() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) check(status);
  column_ = 0;
  columns_ = sqlite3_data_count(statement_.get());
  return status == SQLITE_ROW;
}

int Query::next_column() {
  if (column_ == columns_) throw std::out_of_range("a query reads more columns than its row has");
  return column_++;
}

int Query::bind_text(int parameter, const std::string& text) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast
  return sqlite3_bind_text64(statement_.get(), parameter, text.data(), text.size(), SQLITE_TRANSIENT,
                             SQLITE_UTF8);
}

int Query::bind(int parameter, std::string_view text) {
  return sqlite3_bind_text64(statement_.get(), parameter, text.empty() ? "" : text.data(), text.size(),
                             SQLITE_STATIC, SQLITE_UTF8);
}

std::string_view Query::text_of(int column) {
  // The size is asked second, since reading a number as text changes it.
  const auto* const text = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return text == nullptr ? "" : std::string_view(text, sqlite3_column_bytes(statement_.get(), column));
}

}  // namespace sadvise::db
