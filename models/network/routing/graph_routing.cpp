#include "models/network/routing/graph_routing.hpp"

namespace sadvise {

std::vector<Hops> GraphRouting::paths_of(SwitchId to, std::size_t lane) const {
  const Hops hops = hops_of(to, lane);
  std::vector<const Hop*> out_of(shortest_paths_.states());
  for (const Hop& hop : hops) out_of[hop.from] = &hop;
  std::vector<Hops> paths(shortest_paths_.graph().size());
  for (SwitchId from = 0; from < paths.size(); ++from) {
    for (const Hop* hop = out_of[from]; hop != nullptr; hop = out_of[hop->to]) paths[from].push_back(*hop);
  }
  return paths;
}

}  // namespace sadvise
