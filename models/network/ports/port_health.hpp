#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/core/estimate.hpp"
#include "models/core/names.hpp"

// Judges a node's network ports by how they change from one check to the next. A fault may drain the node, so
// whatever a sound node can show is at most remarked on.

namespace sadvise {

enum class PortKind { infiniband, ethernet };
constexpr auto names_of(PortKind) { return std::array{"infiniband", "ethernet"}; }

enum class PortState {
  up,
  /// It has no link.
  down,
  /// It has a link and waits for something outside the node, such as the subnet manager. Or it does not say.
  waiting,
  /// Someone has switched it off.
  disabled
};
constexpr auto names_of(PortState) { return std::array{"up", "down", "waiting", "disabled"}; }

enum class PortCounter {
  link_downs,
  link_recoveries,
  symbol_errors,
  integrity_errors,
  damaged_packets,
  received_packets
};
constexpr auto names_of(PortCounter) {
  return std::array{"link_downs",       "link_recoveries", "symbol_errors",
                    "integrity_errors", "damaged_packets", "received_packets"};
}

/// Totals since the counter was last reset. One that cannot be read is absent.
using PortCounters = std::map<PortCounter, std::uint64_t>;

struct PortReading {
  /// "mlx5_0:1" or "eth0".
  std::string name;
  PortKind kind = PortKind::ethernet;
  /// It changes when another device gets the name.
  std::string identity;
  PortState state = PortState::waiting;
  /// The data rate that the two ends agreed on.
  std::optional<double> mb_s;
  /// Absent for a port that is to count as used whatever it has sent.
  std::optional<double> sent_bytes;
  /// It is one member of a bond, which works without it.
  bool is_redundant = false;
  PortCounters counters;
};

/// What earlier checks have seen of a port.
struct PortMemory {
  struct Growth {
    UnixTime at = 0;
    PortCounter counter = PortCounter::link_downs;
    double count = 0;
  };

  std::string name;
  std::string identity;
  UnixTime read_at = 0;
  bool is_in_use = false;
  /// It was down or slow at the last check.
  bool was_amiss = false;
  double best_mb_s = 0;
  PortCounters counters;
  /// Of the last hour, oldest first.
  std::vector<Growth> growth;
};

/// From a dump of the fabric: the rate of a node's fastest InfiniBand port, and the usual one of its peers.
/// 0 where it is not known.
struct DumpedRates {
  double own_mb_s = 0;
  double peers_mb_s = 0;

  bool operator==(const DumpedRates&) const = default;
};

struct PortHealth {
  std::string name;
  PortState state = PortState::waiting;
  std::optional<double> mb_s;
  bool is_in_use = false;
  bool is_faulty = false;
  /// Such as "is down". Empty if there is nothing to say.
  std::string finding;
};

/// Judges each port, and brings its memory up to date. With no memory, no port is faulty.
std::vector<PortHealth> judge_ports(const std::vector<PortReading>& readings, const DumpedRates& dumped,
                                    UnixTime now, std::vector<PortMemory>& memories);

}  // namespace sadvise
