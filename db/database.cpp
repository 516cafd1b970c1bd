#include "db/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "db/connection.hpp"
#include "db/migrations.hpp"
#include "models/core/error.hpp"

namespace sadvise::db {

Database::Database(const std::filesystem::path& path) : name_(path) {
  constexpr int busy_timeout_ms = 10'000;
  try {
    // mutex_ guards the connection, so SQLite need not lock it again for every column.
    connection_ = std::make_unique<SQLite::Database>(
        name_, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX, busy_timeout_ms);
    migrate(*connection_, schema_scripts());
    // The rollback journal is kept over WAL: there is one writer, and `--db` files often lie on network
    // disks.
    connection_->exec("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536");
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("cannot open the database {}: {}", name_, error.what()), Fault::unavailable);
  }
}

Database::~Database() = default;

void Database::read(const Work& work) {
  const std::scoped_lock lock(mutex_);
  try {
    work(*connection_);
  } catch (const SQLite::Exception& error) {
    throw Error(fmt::format("cannot use the database {}: {}", name_, error.what()), Fault::unavailable);
  }
}

void Database::write(const Work& work) {
  read([&](SQLite::Database& connection) {
    if (sqlite3_get_autocommit(connection.getHandle()) == 0) return work(connection);
    Transaction transaction(connection);
    work(connection);
    transaction.commit();
  });
}

}  // namespace sadvise::db
