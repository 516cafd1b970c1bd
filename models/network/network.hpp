#pragma once

#include <memory>

#include "models/network/cluster.hpp"
#include "models/network/routing.hpp"

namespace sadvise {

/// A cluster together with its routing: all that is needed to price traffic.
struct Network {
  Cluster cluster;
  std::shared_ptr<const Routing> routing;

  /// With tree routing and the configured figures.
  static Network from_topology(const Topology& topology, const NetworkDefaults& defaults = {});

  /// Appends the links between two nodes, access links included; none from a node to itself. A node spreads
  /// its traffic equally over those of its access links that lead to the other. Returns false if none does.
  bool append_route(NodeId from, NodeId to, Route& route) const;

  /// The same, with each link once. No route is an Error.
  Route route(NodeId from, NodeId to) const;
};

}  // namespace sadvise
