#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/network/graph/network.hpp"
#include "models/statistics/index_rows.hpp"
#include "models/statistics/run_log.hpp"

namespace sadvise {

/// How a run's nodes were spread over the network.
struct Footprint {
  std::uint32_t leaf_switches = 0;
  /// Links between switches, on average over its pairs of nodes.
  float hops = 0;
  /// How many other jobs used the uplinks of its busiest leaf switch, on average over its run time.
  float sharing = 0;
};

/// Finds the footprints of node sets, and remembers the routes it has looked up.
class FootprintFinder {
 public:
  explicit FootprintFinder(const Network& network) : network_(network) {}

  /// Leaves `sharing` at 0. Sets `switches` to the nodes' leaves, followed by the other switches that all
  /// traffic between some two of those leaves must cross.
  Footprint footprint_of(std::span<const NodeId> nodes, std::vector<SwitchId>& switches);

 private:
  struct Path {
    double hops = 0;
    std::vector<SwitchId> through;
  };
  const Path& path(SwitchId from, SwitchId to);

  const Network& network_;
  std::unordered_map<std::uint64_t, Path> paths_;
};

/// All of the log's nodes on one switch.
Topology flat_topology(const RunLog& log);

/// Where the runs of a log were. Without a network, only the node types are known.
struct RunLocations {
  /// By the log's node index.
  std::vector<std::string> node_types;
  std::vector<std::optional<NodeId>> node_ids;
  /// By run. A run on one node uses no switch.
  std::vector<Footprint> footprints;
  IndexRows switches;
};

/// Only what is by node.
RunLocations locate_nodes(const RunLog& log, const Network* network);

/// The log must be in order of start. Nodes that the network does not have add nothing to a footprint.
void locate_runs(const RunLog& log, const Network* network, RunLocations& locations);

}  // namespace sadvise
