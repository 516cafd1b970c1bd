#pragma once

#include <filesystem>

namespace SQLite {
class Database;
}

namespace sadvise::db {

/// Writes a copy of one moment, which only its owner can read. It takes its name only once it is checked and
/// on disk. A file of that name is replaced if it is an older copy; any other is an Error.
void back_up(SQLite::Database& database, const std::filesystem::path& copy);

/// The same for a file, which the daemon may be using. It is neither changed nor migrated.
void back_up(const std::filesystem::path& database, const std::filesystem::path& copy);

}  // namespace sadvise::db
