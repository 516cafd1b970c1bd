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

/// Known by its name, since a database that was restored from it has the same content.
bool is_rollback_copy(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::canonical(path, absent).extension().string().starts_with(".schema-");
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

void upgrade(Connection& connection, std::size_t version, const Database::Notify& notify) {
  const std::string& name = connection.name();
  const std::string copy = fmt::format("{}.schema-{}", name, version);
  if (notify)
    notify(fmt::format("upgrading {} from schema {} to {}", name, version, schema_scripts().size()));
  back_up(connection, copy);
  migrate(connection, schema_scripts());
  if (notify) notify(fmt::format("upgraded {}; the old file is {}", name, copy));
}

}  // namespace

Database::Database(const std::filesystem::path& path, const Notify& notify) : name_(path) {
  try {
    connection_ = connect(name_);
    const std::size_t version = checked_version(*connection_, schema_scripts().size());
    const bool is_older = version > 0 && version < schema_scripts().size();
    if (!is_older) {
      migrate(*connection_, schema_scripts());
    } else if (can_change(path) && !is_rollback_copy(path)) {
      upgrade(*connection_, version, notify);
    } else {
      connection_ = migrated_copy_of(*connection_);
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
    throw Error(fmt::format("cannot use the database {}: {}", name_, cause_of(error)), Fault::unavailable);
  }
}

/// SQLite reports both of these cases as a read-only file, which would mislead.
std::string Database::cause_of(const SqliteError& error) const {
  if (error.extended_code == SQLITE_READONLY_DBMOVED) return why_not_in_place();
  if (error.extended_code == SQLITE_READONLY && is_rollback_copy(name_))
    return "it is the copy from before an upgrade, which is only read; copy it to another name to change it";
  return error.what();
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
