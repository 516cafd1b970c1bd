#include "models/network/routing/table_routing.hpp"

#include <algorithm>

namespace sadvise {

void TableRouting::follow(const Lane& lane, Inflow inflow, Route& route) const {
  for (RouteState state = inflow.at; lane.next[state] != Lane::no_link;) {
    const Hop hop = shortest_paths().hop(state, lane.next[state]);
    if (hop.relayed) {
      const std::vector<LinkId>& adapters =
          shortest_paths().graph().adapters[shortest_paths().switch_of(state)];
      for (const LinkId up : adapters) {
        for (const LinkId link : {reverse_of(up), up})
          route.push_back({link, inflow.amount / adapters.size()});
      }
    }
    route.push_back({hop.link, inflow.amount});
    state = hop.to;
  }
}

bool TableRouting::append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const {
  for (const Lane& lane : lanes_[to.at]) {
    for (const auto& [from, amount] : inflows) follow(lane, {from, amount * lane.share}, route);
  }
  return true;
}

std::vector<double> TableRouting::lane_shares(SwitchId to) const {
  std::vector<double> shares(lanes_[to].size());
  std::ranges::transform(lanes_[to], shares.begin(), &Lane::share);
  return shares;
}

Hops TableRouting::hops_of(SwitchId to, std::size_t lane) const {
  const std::vector<LinkId>& next = lanes_[to][lane].next;
  std::vector<bool> is_listed(next.size());
  Hops hops;
  for (SwitchId from = 0; from < shortest_paths().graph().size(); ++from) {
    const auto listed = std::ssize(hops);
    for (RouteState state = from; next[state] != Lane::no_link && !is_listed[state]; state = hops.back().to) {
      is_listed[state] = true;
      hops.push_back(shortest_paths().hop(state, next[state]));
    }
    std::reverse(hops.begin() + listed, hops.end());
  }
  return hops;
}

}  // namespace sadvise
