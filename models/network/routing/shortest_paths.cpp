#include "models/network/routing/shortest_paths.hpp"

#include <algorithm>

namespace sadvise {
namespace {

/// Keeps the count of paths finite on a long chain of parallel links. Beyond it, traffic is spread hop by
/// hop.
constexpr float max_path_count = 1e30F;

}  // namespace

template <class Visit>
void ShortestPaths::for_nearer_hops(const DistanceTable& distances, RouteState from, Visit visit) const {
  const SwitchId at = switch_of(from);
  const int nearer = distances.of_state[from].hops - 1;
  for (const SwitchGraph::Port& port : graph_->ports[at]) {
    const Hop next = hop(from, port.link);
    const Distance& onward = distances.of_state[next.to];
    if (onward.hops == nearer && (!next.relayed || can_relay(at)))
      visit(next, onward.relays + (next.relayed ? 1 : 0), onward.paths);
  }
}

// Breadth first, against the direction of travel.
void ShortestPaths::count_hops(DistanceTable& distances) const {
  for (std::size_t next = 0; next < distances.nearest_first.size(); ++next) {
    const RouteState state = distances.nearest_first[next];
    const bool came_down = state >= switches_;
    const auto visit = [&](RouteState before) {
      if (distances.of_state[before].hops != Distance::never) return;
      distances.of_state[before].hops = distances.of_state[state].hops + 1;
      distances.nearest_first.push_back(before);
    };
    for (const SwitchGraph::Port& port : graph_->ports[switch_of(state)]) {
      if (descends(reverse_of(port.link)) != came_down) continue;
      visit(port.to);
      if (came_down || can_relay(port.to)) visit(port.to + switches_);
    }
  }
}

ShortestPaths::DistanceTable ShortestPaths::toward(SwitchId destination) const {
  DistanceTable distances{std::vector<Distance>(states())};
  for (RouteState arrived = destination; arrived < states(); arrived += switches_) {
    distances.of_state[arrived] = {0, 0, 1};
    distances.nearest_first.push_back(arrived);
  }
  count_hops(distances);
  for (const RouteState state : distances.nearest_first) {
    Distance& distance = distances.of_state[state];
    for_nearer_hops(distances, state, [&](const Hop&, int relays, float paths) {
      if (relays < distance.relays) distance = {distance.hops, static_cast<std::uint16_t>(relays), 0};
      if (relays == distance.relays) distance.paths = std::min(distance.paths + paths, max_path_count);
    });
  }
  return distances;
}

void ShortestPaths::append_hops(const DistanceTable& distances, RouteState from, Hops& hops) const {
  const std::size_t first = hops.size();
  double path_count = 0;
  for_nearer_hops(distances, from, [&](Hop next, int relays, float paths) {
    if (relays != distances.of_state[from].relays) return;
    if (!rules_.dimension.empty() && hops.size() > first) {
      const std::uint32_t lowest = rules_.dimension[hops[first].link];
      if (rules_.dimension[next.link] > lowest) return;
      if (rules_.dimension[next.link] < lowest) {
        hops.resize(first);
        path_count = 0;
      }
    }
    path_count += next.share = paths;
    hops.push_back(next);
  });
  for (std::size_t index = first; index < hops.size(); ++index) hops[index].share /= path_count;
}

Hops ShortestPaths::all_hops(const DistanceTable& distances) const {
  Hops hops;
  hops.reserve(distances.nearest_first.size() + graph_->link_count);
  for (const RouteState state : distances.nearest_first) append_hops(distances, state, hops);
  return hops;
}

}  // namespace sadvise
