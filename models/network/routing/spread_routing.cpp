#include "models/network/routing/spread_routing.hpp"

#include <algorithm>

namespace sadvise {

const ShortestWays::Field& SpreadRouting::field_of(SwitchId to) const {
  std::call_once(found_[to], [&] { fields_[to] = ways().toward(to); });
  return fields_[to];
}

// A front of states moves toward the destination one hop at a time, and picks up the inflows on its way.
bool SpreadRouting::append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const {
  const ShortestWays::Field& field = field_of(to.at);
  const auto distance_of = [&](const Inflow& inflow) { return field.of_state[inflow.at].hops; };
  std::vector<Inflow> waiting(inflows.begin(), inflows.end());
  std::ranges::sort(waiting, {}, distance_of);
  if (waiting.empty()) return true;
  if (distance_of(waiting.back()) == ShortestWays::Reach::never) return false;

  std::vector<double> amounts(ways().states());
  std::vector<RouteState> front;
  std::vector<RouteState> behind;
  const auto pour = [&](RouteState state, double amount) {
    if (amount <= 0) return;
    if (amounts[state] == 0) front.push_back(state);
    amounts[state] += amount;
  };
  Hops hops;
  for (int distance = distance_of(waiting.back()); distance > 0; --distance) {
    for (; !waiting.empty() && distance_of(waiting.back()) == distance; waiting.pop_back())
      pour(waiting.back().at, waiting.back().amount);
    front.swap(behind);
    front.clear();
    hops.clear();
    for (const RouteState state : behind) ways().append_hops(field, state, hops);
    for (const Hop& hop : hops) {
      route.push_back({hop.link, amounts[hop.from] * hop.share});
      pour(hop.to, route.back().share);
    }
  }
  return true;
}

}  // namespace sadvise
