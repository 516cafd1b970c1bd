#include "db/backup.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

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

bool holds_our_database(const fs::path& path) {
  try {
    SQLite::Database present(path.string());
    return is_ours(present);
  } catch (const SQLite::Exception&) {
    return false;
  }
}

void check_replaceable(const fs::path& copy, const fs::path& original) {
  if (!fs::exists(copy)) return;
  if (fs::equivalent(copy, original)) throw Error("that is the database itself");
  if (!fs::is_regular_file(copy) || !holds_our_database(copy))
    throw Error("it exists, and is not an older backup");
}

void write_checked(SQLite::Database& database, const std::string& draft) {
  Query(database, "VACUUM INTO ?").with(draft).run();
  const std::string verdict = SQLite::Database(draft).execAndGet("PRAGMA integrity_check(1)").getString();
  if (verdict != "ok") throw Error("the copy is damaged: " + verdict);
  sync(draft);
}

}  // namespace

void back_up(SQLite::Database& database, const fs::path& copy) {
  // Absolute, since SQLite reads a name that starts with "file:" as an address.
  std::string draft = fs::absolute(copy).string() + ".XXXXXX";
  int file = -1;
  try {
    check_replaceable(copy, database.getFilename());
    file = mkostemp(draft.data(), O_CLOEXEC);
    check_system(file >= 0);
    close(file);
    write_checked(database, draft);
    fs::rename(draft, copy);
    sync(fs::path(draft).parent_path());
  } catch (const std::runtime_error& error) {
    if (file >= 0) unlink(draft.c_str());
    throw Error(
        fmt::format("cannot back up {} to {}: {}", database.getFilename(), copy.string(), error.what()),
        Fault::unavailable);
  }
}

void back_up(const fs::path& database, const fs::path& copy) {
  try {
    // For writing where that is allowed, so that SQLite can roll back what a crash has left half done.
    SQLite::Database original(database.string(), SQLite::OPEN_READWRITE, busy_timeout_ms);
    if (!is_ours(original))
      throw Error(fmt::format("cannot back up {}: it belongs to another program", database.string()));
    back_up(original, copy);
  } catch (const SQLite::Exception& error) {
    throw Error(fmt::format("cannot back up {}: {}", database.string(), error.what()), Fault::unavailable);
  }
}

}  // namespace sadvise::db
