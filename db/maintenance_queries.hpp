#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/database.hpp"
#include "models/core/operations.hpp"

namespace sadvise::db {

void add_audit_entry(Database& database, const AuditEntry& entry);
/// Oldest first.
std::vector<AuditEntry> load_audit(Database& database, UnixTime since);
std::optional<UnixTime> last_time_of(Database& database, const std::string& action);

void add_losses(Database& database, const Losses& losses);
/// Of every kind, also where the count is 0.
Losses load_losses(Database& database);
/// When one was last added. 0 if none was.
UnixTime last_loss_at(Database& database);

std::uint64_t load_spool_position(Database& database);
void save_spool_position(Database& database, std::uint64_t stored_through);

/// Deletes the jobs that were over by then, with their steps and decisions. Returns how many. The database is
/// locked for one page of them at a time.
std::size_t prune_jobs(Database& database, UnixTime before);

/// Deletes all of one user's jobs, and overwrites their bytes in the file. Decisions without a job are found
/// by `user_id`.
std::size_t forget_user(Database& database, const std::string& name, std::optional<std::uint32_t> user_id);

/// What this user's probe jobs have taken since then.
double probe_node_seconds(Database& database, const std::string& user, UnixTime since);

/// Checks the whole file, and returns the first problem that SQLite finds.
std::optional<std::string> find_damage(Database& database);

}  // namespace sadvise::db
