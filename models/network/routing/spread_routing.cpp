#include "models/network/routing/spread_routing.hpp"

#include <algorithm>

namespace sadvise {

const ShortestPaths::DistanceTable& SpreadRouting::distances_to(SwitchId to) const {
  std::call_once(found_[to], [&] { distances_[to] = shortest_paths().toward(to); });
  return distances_[to];
}

// Goes through the states from the farthest to the nearest, one hop at a time, and adds each inflow when its
// distance is reached.
bool SpreadRouting::append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const {
  const ShortestPaths::DistanceTable& distances = distances_to(to.at);
  const auto distance_of = [&](const Inflow& inflow) { return distances.of_state[inflow.at].hops; };
  std::vector<Inflow> waiting(inflows.begin(), inflows.end());
  std::ranges::sort(waiting, {}, distance_of);
  if (waiting.empty()) return true;
  if (distance_of(waiting.back()) == ShortestPaths::Distance::never) return false;

  std::vector<double> amounts(shortest_paths().states());
  std::vector<RouteState> front;
  std::vector<RouteState> behind;
  const auto add_traffic = [&](RouteState state, double amount) {
    if (amount <= 0) return;
    if (amounts[state] == 0) front.push_back(state);
    amounts[state] += amount;
  };
  Hops hops;
  for (int distance = distance_of(waiting.back()); distance > 0; --distance) {
    for (; !waiting.empty() && distance_of(waiting.back()) == distance; waiting.pop_back())
      add_traffic(waiting.back().at, waiting.back().amount);
    front.swap(behind);
    front.clear();
    hops.clear();
    for (const RouteState state : behind) shortest_paths().append_hops(distances, state, hops);
    for (const Hop& hop : hops) {
      route.push_back({hop.link, amounts[hop.from] * hop.share});
      add_traffic(hop.to, route.back().share);
    }
  }
  return true;
}

}  // namespace sadvise
