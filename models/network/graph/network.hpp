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
  /// Why that is not what was asked for, or empty.
  std::string routing_warning;

  /// With the configured figures. A choice or tables that do not fit the topology are never an Error: the
  /// routing that needs neither stands in, which is `tree` for Slurm's files and `adaptive` for a dump.
  static Network from_topology(const Topology& topology, const NetworkDefaults& defaults = {},
                               const RoutingChoice& wanted = {},
                               std::span<const ForwardingTable> tables = {});

  /// Up and down the tree of one of Slurm's files, which allows short cuts.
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
