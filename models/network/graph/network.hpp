#pragma once

#include <memory>

#include "models/network/graph/cluster.hpp"
#include "models/network/routing/forwarding_table.hpp"
#include "models/network/routing/routing.hpp"
#include "models/network/routing/routing_choice.hpp"

namespace sadvise {

/// A cluster together with its routing: all that is needed to price traffic.
struct Network {
  Cluster cluster;
  std::shared_ptr<const Routing> routing;
  /// What is in effect. It always has a method, and a root if that needs one.
  RoutingChoice choice;
  /// Why `choice` differs from the routing that was asked for. Empty if it does not.
  std::string routing_warning;

  /// With the configured figures. A choice or tables that do not fit the topology are never an Error. The
  /// routing then falls back to `tree` for Slurm's files and to `adaptive` for a dump, and `routing_warning`
  /// says why.
  static Network from_topology(const Topology& topology, const NetworkDefaults& defaults = {},
                               const RoutingChoice& wanted = {},
                               std::span<const ForwardingTable> tables = {});

  /// Whether routes go up and down the tree of one of Slurm's files. Callers then use faster special cases.
  bool routes_as_tree() const {
    return cluster.layout() == Layout::declared && choice.method == RoutingMethod::tree;
  }

  /// Appends the links between two nodes, access links included; none from a node to itself. A node spreads
  /// its traffic equally over those of its access links that lead to the other. Returns false if none does.
  bool append_route(NodeId from, NodeId to, Route& route) const;

  /// The same, with each link once. No route is an Error.
  Route route(NodeId from, NodeId to) const;
};

}  // namespace sadvise
