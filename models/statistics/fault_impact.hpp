#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/network/graph/network.hpp"
#include "models/statistics/hardware_fault.hpp"
#include "models/statistics/run_log.hpp"

// Which runs met a fault, and what it cost them.

namespace sadvise {

/// Tells which runs depend on the part that has a fault. It refers to its arguments. `network` may be null.
class FaultExposure {
 public:
  FaultExposure(const Finding& fault, const RunLog& log, const Network* network);

  /// At any time. A run on one node does not depend on the network.
  bool depends_on_part(const std::vector<std::string>& nodes);
  /// The run depends on the part, and overlaps the time of the fault.
  bool was_met_by(const LoggedRun& run);

 private:
  /// Whether traffic between the nodes of two leaf switches crosses the part.
  bool crosses_part(SwitchId from, SwitchId to);

  const Finding& fault_;
  const RunLog& log_;
  const Network* network_;
  std::optional<std::uint32_t> logged_node_;
  /// The two nodes, if the part is the connection between them.
  std::vector<std::string> pair_;
  std::map<std::pair<SwitchId, SwitchId>, bool> crossings_;
};

struct FaultImpact {
  /// The runs that met it. For the symptom `failures`, those of them that failed.
  std::size_t jobs = 0;
  /// An estimate: all of a run that the fault ended, and otherwise the time that it added.
  double node_hours_lost = 0;
};

FaultImpact measure_impact(const Finding& fault, const RunLog& log, const Network* network);

/// What like runs take on sound hardware.
struct UsualTime {
  std::size_t runs = 0;
  double median_seconds = 0;
  /// Nine in ten take at most this long.
  double high_seconds = 0;
};

/// From the completed runs of the workload nearest to `started_at` that met none of the faults, other than
/// the run `id`. Nothing if there are too few.
std::optional<UsualTime> find_usual_time(const RunLog& log, std::uint32_t workload, std::int64_t id,
                                         UnixTime started_at, std::span<FaultExposure> faults);

}  // namespace sadvise
