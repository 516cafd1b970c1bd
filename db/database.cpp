#include "db/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include "db/backup.hpp"
#include "db/connection.hpp"
#include "db/migrations.hpp"
#include "models/core/error.hpp"

namespace sadvise::db {
namespace {

std::unique_ptr<Connection> connect(const std::string& name) {
  return std::make_unique<Connection>(name, Connection::Access::create);
}

bool can_change(const std::filesystem::path& path) {
  return access(path.c_str(), W_OK) == 0 &&
         access(std::filesystem::absolute(path).parent_path().c_str(), W_OK) == 0;
}

void configure(Connection& connection) {
  // The rollback journal is kept over WAL: there is one writer, and `--db` files often lie on network disks.
  connection.exec("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -8192");
}

/// For an older file that is only there to be read. An empty name gives a temporary database.
std::unique_ptr<Connection> migrated_copy_of(Connection& original) {
  auto copy = connect("");
  original.copy_to(*copy);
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
    configure(*connection_);
    std::error_code in_memory;
    permissions_ = std::filesystem::status(path, in_memory).permissions();
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("cannot open the database {}: {}", name_, error.what()), Fault::unavailable);
  }
}

Database::~Database() = default;

void Database::read(const Work& work) {
  const std::scoped_lock lock(mutex_);
  try {
    work(*connection_);
  } catch (const SqliteError& error) {
    // SQLite reports a database that was deleted or renamed as read-only, which would mislead.
    const bool has_moved = error.extended_code == SQLITE_READONLY_DBMOVED;
    throw Error(
        fmt::format("cannot use the database {}: {}", name_, has_moved ? why_not_in_place() : error.what()),
        Fault::unavailable);
  }
}

std::string Database::why_not_in_place() const {
  return access(name_.c_str(), F_OK) == 0 ? "another file has replaced it; a restart opens that one"
                                          : "it was deleted while in use";
}

bool Database::write_again_if_deleted() {
  const std::scoped_lock lock(mutex_);
  int has_moved = 0;
  sqlite3_file_control(connection_->handle(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  if (has_moved == 0) return false;
  const std::string failure = fmt::format("cannot use the database {}: {}", name_, why_not_in_place());
  if (access(name_.c_str(), F_OK) == 0) throw Error(failure, Fault::unavailable);
  try {
    back_up(*connection_, name_);
    std::filesystem::permissions(name_, permissions_);
    auto connection = connect(name_);
    configure(*connection);
    connection_ = std::move(connection);
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("{}, and is lost at the next stop unless it can be written again ({})", failure,
                            error.what()),
                Fault::unavailable);
  }
  return true;
}

void Database::write(const Work& work) {
  read([&](Connection& connection) {
    if (sqlite3_get_autocommit(connection.handle()) == 0) return work(connection);
    Transaction transaction(connection);
    work(connection);
    transaction.commit();
  });
}

void Database::write_without_waiting(const Work& work) {
  const std::scoped_lock lock(mutex_);
  const Impatience impatience(*connection_);
  write(work);
}

}  // namespace sadvise::db
