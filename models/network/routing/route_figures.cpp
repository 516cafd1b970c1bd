#include "models/network/routing/route_figures.hpp"

#include <algorithm>
#include <cmath>

#include "models/network/graph/disjoint_sets.hpp"
#include "models/network/routing/channel_dependencies.hpp"
#include "models/network/routing/uniform_traffic.hpp"

namespace sadvise {
namespace {

/// A weighted mean.
struct WeightedMean {
  double sum = 0;
  double weight = 0;

  void add(double value, double its_weight) {
    sum += value * its_weight;
    weight += its_weight;
  }
  double mean_or(double if_empty) const { return weight > 0 ? sum / weight : if_empty; }
};

/// By switch, the lowest one that cables join it to.
std::vector<SwitchId> islands_of(const SwitchGraph& graph) {
  DisjointSets joined(graph.size());
  for (SwitchId id = 0; id < graph.size(); ++id) {
    for (const SwitchGraph::Port& port : graph.ports[id]) joined.join(id, port.to);
  }
  std::vector<SwitchId> islands(graph.size());
  for (SwitchId id = 0; id < graph.size(); ++id) islands[id] = joined.set_of(id);
  return islands;
}

/// The traffic to one switch. Each vector is indexed by the switch that the traffic comes from.
struct Arrivals {
  SwitchId to = 0;
  std::vector<std::uint32_t> fewest_hops;
  /// Bytes a second to the adapters at hand: what would be sent if the fabric were connected, and what is.
  std::vector<double> wanted;
  std::vector<double> sent;
  /// The traffic for which the lanes so far had no path.
  std::vector<double> in_gaps;
};

class RouteAnalyser {
 public:
  RouteAnalyser(const Cluster& cluster, const GraphRouting& routing)
      : cluster_(cluster),
        routing_(routing),
        graph_(routing.shortest_paths().graph()),
        among_all_(cluster, std::vector<SwitchId>(graph_.size())),
        within_islands_(cluster, islands_of(graph_)),
        dependencies_(routing.shortest_paths()),
        relayed_at_(graph_.size()),
        carried_(cluster.links().size()) {}

  RouteFigures analyse() {
    for (SwitchId to = 0; to < graph_.size(); ++to) analyse_paths_to(to);
    RouteFigures figures{hops_.mean_or(0),
                         longest_hops_,
                         relays_.mean_or(0),
                         shortest_.mean_or(1),
                         traffic_hops_.mean_or(0),
                         covered_.mean_or(1),
                         loads()};
    figures.throughput_bound = 1 / std::ranges::max(figures.loads);
    figures.deadlock_cycle = dependencies_.find_cycle();
    return figures;
  }

 private:
  double rate_of(LinkId link) const { return 1 / cluster_.links()[link].seconds_per_byte.value; }

  void analyse_paths_to(SwitchId to) {
    Arrivals arrivals{
        .to = to, .fewest_hops = graph_.hops_from(to), .in_gaps = std::vector<double>(graph_.size())};
    const std::span<const LinkId> adapters = graph_.adapters[to];
    const bool has_lane_each = routing_.tells_adapters_apart() && !adapters.empty();
    const std::vector<double> shares = routing_.lane_shares(to);
    for (std::size_t lane = 0; lane < shares.size(); ++lane) {
      if (lane == 0 || has_lane_each) {
        const std::span<const LinkId> receivers = has_lane_each ? adapters.subspan(lane, 1) : adapters;
        arrivals.wanted = among_all_.sent_to(receivers);
        arrivals.sent = within_islands_.sent_to(receivers);
      }
      const double traffic_share = has_lane_each ? 1 : shares[lane];
      const Hops hops = routing_.hops_of(to, lane);
      measure(hops, shares[lane], traffic_share, arrivals);
      if (!adapters.empty()) dependencies_.add(to, hops, carry(hops, arrivals.sent, traffic_share));
    }
    // The fallback paths are only an assumption, so they add load but are left out of the deadlock check.
    if (std::ranges::max(arrivals.in_gaps) > 0) carry(routing_.hops_in_gaps(to), arrivals.in_gaps, 1);
  }

  void measure(const Hops& hops, double lane_share, double traffic_share, Arrivals& arrivals) {
    std::vector<double> length(routing_.shortest_paths().states());
    std::vector<double> relays(length.size());
    for (const Hop& hop : hops) {
      length[hop.from] += hop.share * (1 + length[hop.to]);
      relays[hop.from] += hop.share * ((hop.relayed ? 1 : 0) + relays[hop.to]);
    }
    for (SwitchId from = 0; from < graph_.size(); ++from) {
      if (from == arrivals.to) continue;
      const bool has_path = length[from] > 0;
      covered_.add(has_path ? 1 : 0, traffic_share * arrivals.wanted[from]);
      const std::uint32_t fewest_hops = arrivals.fewest_hops[from];
      if (fewest_hops == SwitchGraph::unreached) continue;
      const double traffic = traffic_share * arrivals.sent[from];
      if (!has_path) arrivals.in_gaps[from] += traffic;
      // All paths of one lane are equally long.
      const double whole_hops = has_path ? std::round(length[from]) : fewest_hops;
      hops_.add(whole_hops, lane_share);
      relays_.add(relays[from], lane_share);
      shortest_.add(whole_hops == fewest_hops ? 1 : 0, lane_share);
      traffic_hops_.add(whole_hops, traffic);
      longest_hops_ = std::max(longest_hops_, whole_hops);
    }
  }

  /// Loads the links, and returns the traffic through each state.
  std::vector<double> carry(const Hops& hops, const std::vector<double>& sent, double share) {
    std::vector<double> amounts(routing_.shortest_paths().states());
    for (SwitchId from = 0; from < graph_.size(); ++from) amounts[from] = sent[from] * share;
    std::for_each(hops.rbegin(), hops.rend(), [&](const Hop& hop) {
      const double amount = amounts[hop.from] * hop.share;
      amounts[hop.to] += amount;
      carried_[hop.link] += amount;
      if (hop.relayed) relayed_at_[routing_.shortest_paths().switch_of(hop.from)] += amount;
    });
    return amounts;
  }

  std::vector<double> loads() const {
    std::vector<double> shares(carried_.size());
    for (LinkId link = 0; link < shares.size(); ++link) shares[link] = carried_[link] / rate_of(link);
    for (SwitchId at = 0; at < graph_.size(); ++at) {
      for (const LinkId up : graph_.adapters[at]) {
        const double relayed = relayed_at_[at] / graph_.adapters[at].size() / rate_of(up);
        shares[up] = 1 + relayed;
        shares[reverse_of(up)] = within_islands_.received_by(up) + relayed;
      }
    }
    return shares;
  }

  const Cluster& cluster_;
  const GraphRouting& routing_;
  const SwitchGraph& graph_;
  UniformTraffic among_all_;
  UniformTraffic within_islands_;
  ChannelDependencies dependencies_;
  /// In bytes a second: by switch, and by link.
  std::vector<double> relayed_at_;
  std::vector<double> carried_;

  WeightedMean hops_;
  WeightedMean relays_;
  WeightedMean shortest_;
  WeightedMean traffic_hops_;
  WeightedMean covered_;
  double longest_hops_ = 0;
};

}  // namespace

RouteFigures analyse_routes(const Cluster& cluster, const GraphRouting& routing) {
  return RouteAnalyser(cluster, routing).analyse();
}

}  // namespace sadvise
