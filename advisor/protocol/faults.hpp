#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/core/finding.hpp"

namespace sadvise::protocol {

/// See Finding.
struct FaultBrief {
  PartKind kind = PartKind::node;
  std::string name;
  Symptom symptom = Symptom::bandwidth;
  std::optional<double> slowdown;
  UnixTime since = 0;
  std::optional<UnixTime> cleared_at;
  double probability = 1;
  /// Only beside a job: a measurement found it after the run, and none saw the part sound in between.
  bool is_found_later = false;
};

struct FaultRow : FaultBrief {
  /// See FaultImpact.
  std::size_t jobs = 0;
  double node_hours_lost = 0;
  std::vector<std::string> evidence;
  /// What an admin should do next.
  std::string action;
};

struct FaultList {
  /// Those that last come first, the worst at the top.
  std::vector<FaultRow> faults;
};

struct ListFaults {
  static constexpr const char* path = "/v1/faults";
  using Reply = FaultList;

  /// Also those that were cleared then or later.
  std::optional<UnixTime> cleared_since;
  /// Only those that began before.
  std::optional<UnixTime> until;
  /// Only those of this part.
  std::optional<std::string> name;
};

/// How sure it is that a fault made a job slow or ended it.
enum class Certainty { none, unlikely, possible, likely };
constexpr auto names_of(Certainty) { return std::array{"none", "unlikely", "possible", "likely"}; }

/// Why a run took as long as it did.
struct JobCause {
  /// The median of like runs that met no fault, and how many there were.
  std::optional<double> usual_seconds;
  std::size_t like_runs = 0;
  /// Its run time over that.
  std::optional<double> slowdown;
  /// It took longer than nine in ten of those runs.
  bool is_unusual = false;
  /// Those of the parts that it depended on, the likeliest cause first.
  std::vector<FaultBrief> faults;
  Certainty certainty = Certainty::none;
  /// From its longest profile: the node that the others waited for, and its time outside MPI over theirs.
  std::optional<std::string> waited_for;
  std::optional<double> waited_for_factor;
};

}  // namespace sadvise::protocol
