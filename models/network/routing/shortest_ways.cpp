#include "models/network/routing/shortest_ways.hpp"

#include <algorithm>

namespace sadvise {
namespace {

/// Keeps a count finite on a long chain of parallel links. Beyond it, traffic is spread hop by hop.
constexpr float most_ways = 1e30F;

}  // namespace

template <class Visit>
void ShortestWays::for_nearer_hops(const Field& field, RouteState from, Visit visit) const {
  const SwitchId at = switch_of(from);
  const int nearer = field.of_state[from].hops - 1;
  for (const SwitchGraph::Port& port : graph_->ports[at]) {
    const Hop next = hop(from, port.link);
    const Reach& onward = field.of_state[next.to];
    if (onward.hops == nearer && (!next.relayed || can_relay(at)))
      visit(next, onward.relays + (next.relayed ? 1 : 0), onward.ways);
  }
}

// Breadth first, against the direction of travel.
void ShortestWays::count_hops(Field& field) const {
  for (std::size_t next = 0; next < field.nearest_first.size(); ++next) {
    const RouteState state = field.nearest_first[next];
    const bool came_down = state >= switches_;
    const auto reach = [&](RouteState before) {
      if (field.of_state[before].hops != Reach::never) return;
      field.of_state[before].hops = field.of_state[state].hops + 1;
      field.nearest_first.push_back(before);
    };
    for (const SwitchGraph::Port& port : graph_->ports[switch_of(state)]) {
      if (descends(reverse_of(port.link)) != came_down) continue;
      reach(port.to);
      if (came_down || can_relay(port.to)) reach(port.to + switches_);
    }
  }
}

ShortestWays::Field ShortestWays::toward(SwitchId destination) const {
  Field field{std::vector<Reach>(states())};
  for (RouteState arrived = destination; arrived < states(); arrived += switches_) {
    field.of_state[arrived] = {0, 0, 1};
    field.nearest_first.push_back(arrived);
  }
  count_hops(field);
  for (const RouteState state : field.nearest_first) {
    Reach& reach = field.of_state[state];
    for_nearer_hops(field, state, [&](const Hop&, int relays, float ways) {
      if (relays < reach.relays) reach = {reach.hops, static_cast<std::uint16_t>(relays), 0};
      if (relays == reach.relays) reach.ways = std::min(reach.ways + ways, most_ways);
    });
  }
  return field;
}

void ShortestWays::append_hops(const Field& field, RouteState from, Hops& hops) const {
  const std::size_t first = hops.size();
  double all_ways = 0;
  for_nearer_hops(field, from, [&](Hop next, int relays, float ways) {
    if (relays != field.of_state[from].relays) return;
    if (!rules_.dimension.empty() && hops.size() > first) {
      const std::uint32_t lowest = rules_.dimension[hops[first].link];
      if (rules_.dimension[next.link] > lowest) return;
      if (rules_.dimension[next.link] < lowest) {
        hops.resize(first);
        all_ways = 0;
      }
    }
    all_ways += next.share = ways;
    hops.push_back(next);
  });
  for (std::size_t index = first; index < hops.size(); ++index) hops[index].share /= all_ways;
}

Hops ShortestWays::all_hops(const Field& field) const {
  Hops hops;
  hops.reserve(field.nearest_first.size() + graph_->link_count);
  for (const RouteState state : field.nearest_first) append_hops(field, state, hops);
  return hops;
}

}  // namespace sadvise
