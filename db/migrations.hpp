#pragma once

#include <cstddef>
#include <span>

namespace sadvise::db {

class Connection;

/// Script n takes a database from schema n to schema n + 1. A released script never changes; new ones are
/// appended.
std::span<const char* const> schema_scripts();

/// Whether sadvise made it, or it is empty.
bool is_ours(Connection& database);

/// The number of scripts that it has had. More than `newest`, or another program's file, is an Error.
std::size_t checked_version(Connection& database, std::size_t newest);

/// Runs the scripts that the database has not had, in one transaction: no release reads a schema in between.
/// A database with a newer schema, or of another program, is an Error and is left as it is.
void migrate(Connection& database, std::span<const char* const> scripts);

}  // namespace sadvise::db
