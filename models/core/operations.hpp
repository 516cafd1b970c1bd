#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "models/core/estimate.hpp"

// Records of sadvise's own operation.

namespace sadvise {

/// The time limit of a routine probe's job.
inline constexpr int routine_probe_minutes = 2;

/// Who changed what.
struct AuditEntry {
  UnixTime made_at = 0;
  std::string user;
  /// The request's path in words, such as "import links".
  std::string action;
  std::string detail;
};

struct PauseOrder {
  UnixTime since = 0;
  std::string user;
  std::string reason;
};

enum class Loss {
  /// Jobs whose end fell into an outage. `import jobs` brings them back.
  job_end,
  /// Job ids that were given out and gone again during an outage. A rejected job can use one too.
  unseen_job,
  /// Events of a job that Slurm never showed to the daemon.
  unconfirmed_note,
  /// Events that were dropped because the memory was full while the database could not be written.
  overflow,
  /// Events that neither the database nor the spool holds, after a restore or a restart on a full disk.
  spool_gap
};
constexpr auto names_of(Loss) {
  return std::array{"job_end", "unseen_job", "unconfirmed_note", "overflow", "spool_gap"};
}

using Losses = std::map<Loss, std::uint64_t>;

}  // namespace sadvise
