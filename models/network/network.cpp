#include "models/network/network.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/core/error.hpp"
#include "models/network/tree_routing.hpp"

namespace sadvise {

Network Network::from_topology(const Topology& topology, const NetworkDefaults& defaults) {
  Cluster cluster(topology, defaults);
  auto routing = std::make_shared<const TreeRouting>(cluster);
  return {std::move(cluster), std::move(routing)};
}

bool Network::append_route(NodeId from, NodeId to, Route& route) const {
  if (from == to) return true;
  const std::size_t start = route.size();
  double ways = 0;
  for (const LinkId out : cluster.nodes()[from].uplinks) {
    for (const LinkId in : cluster.nodes()[to].uplinks) {
      if (!routing->append_route(cluster.links()[out].to.index, cluster.links()[in].to.index, 1, route))
        continue;
      route.push_back({out, 1});
      route.push_back({reverse_of(in), 1});
      ++ways;
    }
  }
  for (std::size_t index = start; index < route.size(); ++index) route[index].share /= ways;
  return ways > 0;
}

Route Network::route(NodeId from, NodeId to) const {
  Route parts;
  if (!append_route(from, to, parts)) {
    throw Error(fmt::format("cannot route from {} to {}: no switch joins them", cluster.nodes()[from].name,
                            cluster.nodes()[to].name));
  }
  std::ranges::sort(parts, {}, &LinkShare::link);
  Route merged;
  for (const LinkShare& part : parts) {
    if (!merged.empty() && merged.back().link == part.link) {
      merged.back().share += part.share;
    } else {
      merged.push_back(part);
    }
  }
  return merged;
}

}  // namespace sadvise
