#pragma once

#include <optional>
#include <string>

#include "models/core/estimate.hpp"
#include "models/core/ids.hpp"

namespace sadvise {

/// A node's own cable counts as part of the node.
enum class PartKind { node, link, network_switch };
constexpr auto names_of(PartKind) { return std::array{"node", "link", "switch"}; }

enum class Symptom { bandwidth, latency, slow_runs, timeouts, failures };
constexpr auto names_of(Symptom) {
  return std::array{"bandwidth", "latency", "slow_runs", "timeouts", "failures"};
}

/// One period in which one kind of evidence shows a part to be at fault. Each kind reports only what it would
/// call suspect by itself.
struct Finding {
  PartKind kind = PartKind::node;
  /// As `verify` and `node reset` take it.
  std::string name;
  Symptom symptom = Symptom::bandwidth;
  /// Its time over that of its peers. Nothing for failures, and for a part that carries nothing at all.
  std::optional<double> slowdown;
  /// When it first showed.
  UnixTime since = 0;
  /// When later evidence, a reset or a passed test ended it. Nothing while it lasts.
  std::optional<UnixTime> cleared_at;
  /// That the fault is real, and that this part is its cause.
  double probability = 1;
  /// One sentence for an admin, with the counts and figures that it rests on.
  std::string evidence;
  /// For a cable between switches: its upward link in the present topology.
  std::optional<LinkId> link;
  /// When it was last seen sound before `since`, if ever. It went bad in between.
  std::optional<UnixTime> last_good_at;
};

}  // namespace sadvise
