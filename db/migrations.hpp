#pragma once

#include <span>

namespace SQLite {
class Database;
}

namespace sadvise::db {

/// Script n takes a database from schema n to schema n + 1. A released script never changes; new ones are
/// appended.
std::span<const char* const> schema_scripts();

/// Runs the scripts that the database has not had, each in a transaction of its own. A database with a newer
/// schema, or of another program, is an Error and is left as it is.
void migrate(SQLite::Database& database, std::span<const char* const> scripts);

}  // namespace sadvise::db
