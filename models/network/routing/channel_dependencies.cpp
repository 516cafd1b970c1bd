#include "models/network/routing/channel_dependencies.hpp"

#include <algorithm>

namespace sadvise {
namespace {

constexpr std::size_t word_bits = 64;

}  // namespace

ChannelDependencies::ChannelDependencies(const ShortestPaths& shortest_paths)
    : shortest_paths_(shortest_paths),
      port_of_(shortest_paths.graph().end_of.size()),
      waits_for_(port_of_.size()) {
  const SwitchGraph& graph = shortest_paths.graph();
  for (RouteState state = 0; state < shortest_paths.states(); ++state)
    leaves_by_.emplace_back(graph.ports[shortest_paths.switch_of(state)].size() / word_bits + 1);
  for (const std::vector<SwitchGraph::Port>& ports : graph.ports) {
    for (std::uint32_t index = 0; index < ports.size(); ++index) {
      port_of_[ports[index].link] = index;
      waits_for_[ports[index].link] = leaves_by_[ports[index].to];
    }
  }
}

void ChannelDependencies::add(SwitchId destination, const Hops& hops, std::span<const double> amounts) {
  for (std::size_t index = 0; index < hops.size(); ++index) {
    const Hop& hop = hops[index];
    if (amounts[hop.from] == 0) continue;
    PortSet& own = leaves_by_[hop.from];
    if (index == 0 || hops[index - 1].from != hop.from) std::ranges::fill(own, 0);
    const std::uint32_t port = port_of_[hop.link];
    if (!hop.relayed) own[port / word_bits] |= std::uint64_t{1} << port % word_bits;
    if (shortest_paths_.switch_of(hop.to) == destination) continue;
    std::ranges::transform(waits_for_[hop.link], leaves_by_[hop.to], waits_for_[hop.link].begin(),
                           std::bit_or{});
  }
}

// Depth first, on a stack of its own: a chain of dependencies can be as long as there are links.
std::vector<LinkId> ChannelDependencies::find_cycle() const {
  enum class Mark : std::uint8_t { unseen, on_trail, done };
  const SwitchGraph& graph = shortest_paths_.graph();
  std::vector<Mark> marks(waits_for_.size());
  std::vector<std::uint32_t> ports_tried(marks.size());
  std::vector<LinkId> trail;
  for (LinkId start = 0; start < marks.size(); ++start) {
    if (!waits_for_[start].empty() && marks[start] == Mark::unseen) trail.push_back(start);
    while (!trail.empty()) {
      const LinkId link = trail.back();
      const std::vector<SwitchGraph::Port>& onward = graph.ports[graph.end_of[link]];
      const std::uint32_t port = ports_tried[link]++;
      marks[link] = port < onward.size() ? Mark::on_trail : Mark::done;
      if (marks[link] == Mark::done) {
        trail.pop_back();
      } else if ((waits_for_[link][port / word_bits] >> port % word_bits & 1U) != 0) {
        const LinkId next = onward[port].link;
        if (marks[next] == Mark::on_trail) return {std::ranges::find(trail, next), trail.end()};
        if (marks[next] == Mark::unseen) trail.push_back(next);
      }
    }
  }
  return {};
}

}  // namespace sadvise
