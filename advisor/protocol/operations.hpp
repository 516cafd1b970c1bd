#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/core/decision.hpp"
#include "models/core/operations.hpp"
#include "models/network/graph/cluster.hpp"

// What an admin asks in order to run sadvise.

namespace sadvise::protocol {

struct Pause {
  static constexpr const char* path = "/v1/pause";
  using Reply = Done;

  std::string reason;
};

struct Resume {
  static constexpr const char* path = "/v1/resume";
  using Reply = Done;

  std::string reason;
};

struct Reload {
  static constexpr const char* path = "/v1/reload";
  using Reply = Done;

  std::string reason;
};

struct AuditList {
  std::vector<AuditEntry> entries;
};

struct ListAudit {
  static constexpr const char* path = "/v1/audit";
  using Reply = AuditList;

  std::optional<UnixTime> since;
};

/// Adds a backup to the audit. The command has already written it, with the caller's own permissions.
struct RecordBackup {
  static constexpr const char* path = "/v1/db/backup";
  using Reply = Done;

  std::string file;
};

struct PruneJobs {
  static constexpr const char* path = "/v1/db/prune";
  using Reply = Done;

  UnixTime before = 0;
};

struct ForgetUser {
  static constexpr const char* path = "/v1/db/forget";
  using Reply = Done;

  std::string user;
};

enum class Result { ok, skipped, warning, failed };
constexpr auto names_of(Result) { return std::array{"ok", "skipped", "warning", "failed"}; }

struct Check {
  std::string subject;
  Result result = Result::ok;
  /// What was found, and what to do about it.
  std::string text;
};

/// A partition's nodes. `doctor` checks the hints directory from the idle ones.
struct PartitionNodes {
  std::string partition;
  /// Hostlists.
  std::string idle_nodes;
  std::string other_nodes;
};

struct DoctorFindings {
  std::vector<Check> checks;
  std::vector<PartitionNodes> lookouts;
};

/// The daemon's part of `doctor`.
struct RunDoctor {
  static constexpr const char* path = "/v1/doctor";
  using Reply = DoctorFindings;

  /// The caller's release and clock.
  std::string version;
  UnixTime sent_at = 0;
  /// Empty means those in apply, or else the default one.
  std::string partition;
};

// These are never sent to the daemon. They are what commands print with --json.

struct DoctorReport {
  /// The worst of the checks.
  Result result = Result::ok;
  std::vector<Check> checks;
};

struct SettingsInForce {
  std::string file;
  Mode mode = Mode::shadow;
  bool placement = false;
  bool suspect_tier = false;
  bool rank_order = false;
  bool hints = false;
  std::string advise;
  bool excluded = false;
  std::string preload;
};

struct NodeVerdict {
  std::string node;
  Verdict verdict = Verdict::unknown;
  std::optional<double> slowdown;
  std::optional<UnixTime> written_at;
  std::string reason;
};

}  // namespace sadvise::protocol
