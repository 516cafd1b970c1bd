#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace sadvise::db {

class Connection;
struct SqliteError;

/// One connection to a SQLite file, which any thread may use. The typed queries are in the headers beside
/// this one.
class Database {
 public:
  /// Takes a line for people.
  using Notify = std::function<void(const std::string&)>;

  /// Creates the file if need be, and brings it to the newest schema, after a backup to PATH.schema-N.
  /// `notify` is told before and after such an upgrade. That backup, and an older file that cannot be
  /// changed, are opened only for reading. ":memory:" is a database that is never saved.
  explicit Database(const std::filesystem::path& path, const Notify& notify = {});
  ~Database();

  using Work = std::function<void(Connection&)>;

  /// Runs `work` alone on the connection. SQLite's failures become Errors that name the file.
  void read(const Work& work);

  /// As read, and all or nothing. A write inside another is part of the outer one.
  void write(const Work& work);

  /// As write, for what only saves time later. It is an Error if another program holds a lock for more than a
  /// moment.
  void write_without_waiting(const Work& work);

  /// If the file has been deleted or renamed, writes it again from the open connection, and returns true. It
  /// is an Error if that fails, or if another file has taken its name.
  bool write_again_if_deleted();

 private:
  std::string cause_of(const SqliteError& error) const;
  std::string why_not_in_place() const;

  std::string name_;
  std::filesystem::perms permissions_ = std::filesystem::perms::none;
  std::recursive_mutex mutex_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace sadvise::db
