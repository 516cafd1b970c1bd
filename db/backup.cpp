#include "db/backup.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include "db/connection.hpp"
#include "db/migrations.hpp"
#include "models/core/error.hpp"

namespace sadvise::db {
namespace {

namespace fs = std::filesystem;

void check_system(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void sync(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  check_system(file >= 0);
  const bool synced = fsync(file) == 0;
  close(file);
  check_system(synced);
}

/// The first 100 bytes say what a SQLite file is.
std::string header_of(const fs::path& path) {
  std::string header(100, '\0');
  if (fs::is_regular_file(path)) std::ifstream(path).read(header.data(), std::ssize(header));
  return header;
}

/// Whether the file is a backup that was never written to. SQLite's header counts transactions, and a backup
/// is written in exactly one.
bool is_untouched_copy(const fs::path& path) {
  using namespace std::string_view_literals;
  constexpr std::size_t counter_offset = 24;
  if (!is_sqlite_file(path) || header_of(path).substr(counter_offset, 4) != "\0\0\0\1"sv) return false;
  Connection present(path.string());
  return is_ours(present);
}

void check_replaceable(const fs::path& copy, const fs::path& original) {
  if (!fs::exists(copy)) return;
  if (fs::equivalent(copy, original)) throw Error("that is the database itself");
  // An empty file may be replaced, unless it is one of the daemon's own beside the database, such as a weight
  // journal.
  const bool is_placeholder =
      fs::is_regular_file(copy) && fs::is_empty(copy) &&
      !fs::canonical(copy).string().starts_with(fs::weakly_canonical(original).string() + '.');
  if (!is_placeholder && !is_untouched_copy(copy)) throw Error("it exists, and is not an older backup");
}

/// Renames the database and returns its new name. Its rollback journal moves too, or SQLite would apply it to
/// the next file with the old name.
fs::path rename_as_replaced(const fs::path& database) {
  std::string aside = database.string() + ".replaced";
  for (int number = 2; fs::exists(aside); ++number)
    aside = fmt::format("{}.replaced-{}", database.string(), number);
  if (fs::exists(database)) fs::rename(database, aside);
  if (const std::string journal = database.string() + "-journal"; fs::exists(journal))
    fs::rename(journal, aside + "-journal");
  return aside;
}

/// Removes the files named PREFIX, then the id of a process that has ended, then anything.
void remove_abandoned(const fs::path& prefix) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(prefix.parent_path(), ignored)) {
    const std::string name = file.filename();
    if (!name.starts_with(prefix.filename().string())) continue;
    pid_t writer = 0;
    std::from_chars(name.data() + prefix.filename().string().size(), name.data() + name.size(), writer);
    if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH) fs::remove(file, ignored);
  }
}

void write_checked(Connection& database, const std::string& temporary) {
  Query(database, "VACUUM INTO ?").with(temporary).run();
  Connection copy(temporary);
  const auto verdict = Query(copy, "PRAGMA integrity_check(1)").only<std::string>();
  if (verdict != "ok") throw Error("the copy is damaged: " + verdict);
  sync(temporary);
}

}  // namespace

bool is_sqlite_file(const fs::path& path) { return header_of(path).starts_with("SQLite format 3"); }

void back_up(Connection& database, const fs::path& copy) {
  // Absolute, since SQLite reads a name that starts with "file:" as an address.
  const std::string prefix = fs::absolute(copy).string() + ".partial-";
  std::string temporary = fmt::format("{}{}-XXXXXX", prefix, getpid());
  int file = -1;
  try {
    check_replaceable(copy, database.name());
    remove_abandoned(prefix);
    file = mkostemp(temporary.data(), O_CLOEXEC);
    check_system(file >= 0);
    close(file);
    write_checked(database, temporary);
    fs::rename(temporary, copy);
    sync(fs::path(temporary).parent_path());
  } catch (const std::runtime_error& error) {
    if (file >= 0) unlink(temporary.c_str());
    throw Error(fmt::format("cannot back up {} to {}: {}", database.name(), copy.string(), error.what()),
                Fault::unavailable);
  }
}

void back_up(const fs::path& database, const fs::path& copy) {
  try {
    // For writing where that is allowed, so that SQLite can roll back what a crash has left half done.
    Connection original(database.string(), Connection::Access::write);
    if (!is_ours(original))
      throw Error(fmt::format("cannot back up {}: it belongs to another program", database.string()));
    back_up(original, copy);
  } catch (const SqliteError& error) {
    throw Error(fmt::format("cannot back up {}: {}", database.string(), error.what()), Fault::unavailable);
  }
}

std::optional<fs::path> restore(const fs::path& backup, const fs::path& database) {
  const fs::path temporary = fs::absolute(database).string() + ".restoring";
  try {
    const bool existed = fs::exists(database);
    Connection source(fs::absolute(backup).string());
    if (checked_version(source, schema_scripts().size()) == 0) throw Error("it is empty");
    if (existed && fs::equivalent(backup, database)) throw Error("that is the database itself");
    struct stat owner {};
    check_system(stat((existed ? database : temporary.parent_path()).c_str(), &owner) == 0);
    fs::remove(temporary);
    back_up(source, temporary);
    check_system(geteuid() != 0 || lchown(temporary.c_str(), owner.st_uid, owner.st_gid) == 0);
    const fs::path aside = rename_as_replaced(database);
    fs::rename(temporary, database);
    sync(temporary.parent_path());
    return existed ? std::optional(aside) : std::nullopt;
  } catch (const std::runtime_error& error) {
    unlink(temporary.c_str());
    throw Error(
        fmt::format("cannot restore {} from {}: {}", database.string(), backup.string(), error.what()),
        Fault::unavailable);
  }
}

}  // namespace sadvise::db
