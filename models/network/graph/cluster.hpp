#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/core/estimate.hpp"
#include "models/core/ids.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise {

/// The figures that are assumed until the network is measured. MB = 10^6 bytes.
struct NetworkDefaults {
  /// One way, between two nodes of one switch.
  double latency_us = 2;
  double node_mb_s = 12500;
  double uplink_mb_s = 50000;
};

enum class Verdict { unknown, healthy, suspect };
constexpr auto names_of(Verdict) { return std::array{"unknown", "healthy", "suspect"}; }

/// A host. Its adapter is not part of it: that is its access link.
struct Node {
  std::string name;
  /// Nodes of one type are peers: they are compared with each other, and unmeasured ones get the median
  /// figures of the rest.
  std::string type;
  /// Its access links, toward the switches. There is at least one.
  std::vector<LinkId> uplinks;
  /// LMO's C and t: what the host spends on each message, and on each byte.
  Figure fixed_delay_seconds;
  Figure seconds_per_byte;
  /// How much longer a large transfer takes than for a typical peer; 1 is none.
  std::optional<Estimate> slowdown;
  Verdict verdict = Verdict::unknown;
  /// It is known to compute slowly or to fail jobs, whatever its network does.
  bool harms_one_node_jobs = false;
};

struct Switch {
  std::string name;
  /// 0 for a leaf, else one more than its highest child.
  std::uint32_t level = 0;
  std::vector<LinkId> uplinks;
  std::vector<LinkId> downlinks;
  /// From a fabric dump, else 0.
  std::uint64_t guid = 0;
};

/// One direction of a cable.
struct Link {
  Endpoint from;
  Endpoint to;
  Figure latency_seconds;
  Figure seconds_per_byte;
  /// From a fabric dump, else 0: the rate that the ends agreed on, and the port that it leaves by.
  double nominal_mb_s = 0;
  std::uint32_t port = 0;

  bool is_access() const { return from.is_node || to.is_node; }
};

/// Cable c is the links 2c, upward, and 2c + 1, downward.
constexpr LinkId reverse_of(LinkId link) { return link ^ 1U; }
constexpr std::uint32_t cable_of(LinkId link) { return link / 2; }
constexpr LinkId upward_link(std::uint32_t cable) { return 2 * cable; }

enum class Layout {
  /// One of Slurm's files says what is above what.
  declared,
  /// A dump with all nodes on the lowest level, as in a fat tree.
  layered,
  /// A dump in which switches with nodes are joined to each other, as in a torus. Its levels mean nothing.
  mesh
};

/// A multigraph of nodes, switches and directed links, with the figures of the LMO model on it.
/// Node ids follow Slurm's node table, and switch ids the topology file.
class Cluster {
 public:
  Cluster(const Topology& topology, const NetworkDefaults& defaults);

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Switch>& switches() const { return switches_; }
  const std::vector<Link>& links() const { return links_; }
  Layout layout() const { return layout_; }

  /// Links of one tier are peers. It is 0 for an access link, and grows with the level.
  std::uint32_t tier_of(LinkId link) const;

  std::optional<NodeId> find_node(const std::string& name) const;
  /// The ids of `names`, in their order. An unknown name is an Error.
  std::vector<NodeId> ids_of(const std::vector<std::string>& names) const;
  std::vector<std::string> names_of(const std::vector<NodeId>& ids) const;
  const std::string& name_of(Endpoint end) const;

  /// The switch at the node's first access link.
  SwitchId leaf_of(NodeId node) const { return links_[nodes_[node].uplinks.front()].to.index; }

  /// For setting figures. The shape of the graph must stay as it is.
  Node& node(NodeId id) { return nodes_[id]; }
  Link& link(LinkId id) { return links_[id]; }

 private:
  void assign_levels();

  std::vector<Node> nodes_;
  std::vector<Switch> switches_;
  std::vector<Link> links_;
  std::unordered_map<std::string, NodeId> node_by_name_;
  Layout layout_ = Layout::declared;
};

}  // namespace sadvise
