#pragma once

#include <filesystem>
#include <optional>

namespace sadvise::db {

class Connection;

bool is_sqlite_file(const std::filesystem::path& path);

/// Writes a copy of one moment, which only its owner can read. It takes its name only once it is checked and
/// on disk. A file of that name is replaced if it is an older copy that was never written to; any other is an
/// Error. What an interrupted attempt has left is removed.
void back_up(Connection& database, const std::filesystem::path& copy);

/// The same for a file, which the daemon may be using. It is neither changed nor migrated.
void back_up(const std::filesystem::path& database, const std::filesystem::path& copy);

/// Puts a checked copy of a backup in the place of a database that nobody has open, with that one's owner.
/// Returns the new name of the file that was there, if any. Nothing is deleted.
std::optional<std::filesystem::path> restore(const std::filesystem::path& backup,
                                             const std::filesystem::path& database);

}  // namespace sadvise::db
