#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/core/estimate.hpp"
#include "models/statistics/interval.hpp"

// What `report html` shows beside the other reports.

namespace sadvise::protocol {

/// A node's access links taken together, or one cable between two switches.
struct LinkCell {
  /// What is at its far end.
  std::string name;
  double mb_s = 0;
  /// Its rate over that of its peers. Absent unless it was measured, or came up at a lower speed than they
  /// did.
  std::optional<double> share_of_expected;
  std::optional<UnixTime> measured_at;
};

struct SwitchLinks {
  std::string name;
  std::vector<LinkCell> nodes;
  /// A cable is listed at one of its ends only.
  std::vector<LinkCell> switches;
};

/// The evidence from the run times of jobs that a node or switch is slow.
struct JobEvidence {
  std::size_t runs = 0;
  Interval slowdown;
  /// Absent if jobs do not find it slow now.
  std::optional<UnixTime> slow_since;
  /// The probability that it is the cause, and not one of `alternatives`.
  double probability = 1;
  std::vector<std::string> alternatives;
};

struct Suspect {
  std::string name;
  bool is_switch = false;
  /// It is one of several possible causes of slow runs: advice avoids it, but its verdict is not `suspect`.
  bool is_unconfirmed = false;
  /// A node's switch, if there is a topology.
  std::string leaf;
  /// Absent unless it was measured.
  std::optional<LinkCell> link;
  std::optional<JobEvidence> jobs;
};

struct Overview {
  /// Empty unless the daemon has recorded a job.
  std::string cluster;
  /// Whose runs are counted here. Absent: everyone's.
  std::optional<std::string> user;
  std::size_t runs = 0;
  std::optional<UnixTime> first_run_at;
  std::optional<UnixTime> last_run_at;
  /// Set if the period has more runs than one fit holds. Most of those before this time are left out.
  std::optional<UnixTime> complete_from;
  std::size_t nodes = 0;
  /// Those that have a verdict.
  std::size_t judged_nodes = 0;
  /// Those with nodes first, and by name.
  std::vector<SwitchLinks> switches;
  /// The slowest first, and the doubtful ones last.
  std::vector<Suspect> suspects;
};

struct ReportOverview {
  static constexpr const char* path = "/v1/report/overview";
  using Reply = Overview;

  /// Absent means all that the caller may see.
  std::optional<std::string> user;
  /// Only runs that started in [from, until) are counted.
  std::optional<UnixTime> from;
  std::optional<UnixTime> until;
};

}  // namespace sadvise::protocol
