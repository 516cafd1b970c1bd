#include "db/database.hpp"

#include <SQLiteCpp/Backup.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include "db/backup.hpp"
#include "db/connection.hpp"
#include "db/migrations.hpp"
#include "models/core/error.hpp"

namespace sadvise::db {
namespace {

/// Database's own mutex guards the connection, so SQLite need not lock it again for every column.
std::unique_ptr<SQLite::Database> connect(const std::string& name) {
  return std::make_unique<SQLite::Database>(
      name, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX, busy_timeout_ms);
}

bool can_change(const std::filesystem::path& path) {
  return access(path.c_str(), W_OK) == 0 &&
         access(std::filesystem::absolute(path).parent_path().c_str(), W_OK) == 0;
}

/// For an older file that is only there to be read. An empty name gives a temporary database.
std::unique_ptr<SQLite::Database> migrated_copy_of(SQLite::Database& original) {
  auto copy = connect("");
  SQLite::Backup(*copy, original).executeStep();
  migrate(*copy, schema_scripts());
  copy->exec("PRAGMA query_only = ON");
  return copy;
}

}  // namespace

Database::Database(const std::filesystem::path& path) : name_(path) {
  try {
    connection_ = connect(name_);
    const std::size_t version = checked_version(*connection_, schema_scripts().size());
    const bool is_older = version > 0 && version < schema_scripts().size();
    if (is_older && !can_change(path)) {
      connection_ = migrated_copy_of(*connection_);
    } else {
      if (is_older) back_up(*connection_, fmt::format("{}.schema-{}", name_, version));
      migrate(*connection_, schema_scripts());
    }
    // The rollback journal is kept over WAL: there is one writer, and `--db` files often lie on network
    // disks.
    connection_->exec("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -8192");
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
