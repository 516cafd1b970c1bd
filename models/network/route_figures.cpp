#include "models/network/route_figures.hpp"

#include <algorithm>
#include <cmath>

#include "models/network/channel_dependencies.hpp"

namespace sadvise {
namespace {

/// A weighted mean.
struct Tally {
  double sum = 0;
  double weight = 0;

  void add(double value, double its_weight) {
    sum += value * its_weight;
    weight += its_weight;
  }
  double mean_or(double if_empty) const { return weight > 0 ? sum / weight : if_empty; }
};

class Judge {
 public:
  Judge(const Cluster& cluster, const GraphRouting& routing)
      : cluster_(cluster),
        routing_(routing),
        graph_(routing.ways().graph()),
        dependencies_(routing.ways()),
        sent_at_(graph_.size()),
        relayed_at_(graph_.size()),
        carried_(cluster.links().size()) {
    Tally own_rate;
    for (const Node& node : cluster.nodes()) {
      double rate = 0;
      for (const LinkId up : node.uplinks) {
        rate += rate_of(up);
        sent_at_[graph_.end_of[up]] += rate_of(up);
      }
      own_rate.add(rate, rate);
    }
    if (cluster.nodes().size() > 1) per_rate_of_others_ = 1 / (own_rate.weight - own_rate.mean_or(0));
  }

  RouteFigures judge() {
    for (SwitchId to = 0; to < graph_.size(); ++to) {
      const std::vector<std::uint32_t> fewest_hops = graph_.hops_from(to);
      const std::vector<double> shares = routing_.lane_shares(to);
      for (std::size_t lane = 0; lane < shares.size(); ++lane) {
        const Hops hops = routing_.hops_of(to, lane);
        measure(to, shares[lane], hops, fewest_hops);
        if (graph_.has_nodes(to)) carry(to, shares[lane], hops);
      }
    }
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

  void measure(SwitchId to, double share, const Hops& hops, const std::vector<std::uint32_t>& fewest_hops) {
    std::vector<double> length(routing_.ways().states());
    std::vector<double> relays(length.size());
    for (const Hop& hop : hops) {
      length[hop.from] += hop.share * (1 + length[hop.to]);
      relays[hop.from] += hop.share * ((hop.relayed ? 1 : 0) + relays[hop.to]);
    }
    for (SwitchId from = 0; from < graph_.size(); ++from) {
      if (from == to) continue;
      // All ways of one lane are equally long.
      const double whole_hops = std::round(length[from]);
      const double traffic = share * sent_at_[from] * sent_at_[to];
      covered_.add(whole_hops > 0 ? 1 : 0, traffic);
      if (whole_hops == 0) continue;
      hops_.add(whole_hops, share);
      relays_.add(relays[from], share);
      shortest_.add(whole_hops == fewest_hops[from] ? 1 : 0, share);
      traffic_hops_.add(whole_hops, traffic);
      longest_hops_ = std::max(longest_hops_, whole_hops);
    }
  }

  void carry(SwitchId to, double share, const Hops& hops) {
    std::vector<double> amounts(routing_.ways().states());
    for (SwitchId from = 0; from < graph_.size(); ++from)
      amounts[from] = sent_at_[from] * share * sent_at_[to] * per_rate_of_others_;
    std::for_each(hops.rbegin(), hops.rend(), [&](const Hop& hop) {
      const double amount = amounts[hop.from] * hop.share;
      amounts[hop.to] += amount;
      carried_[hop.link] += amount;
      if (hop.relayed) relayed_at_[routing_.ways().switch_of(hop.from)] += amount;
    });
    dependencies_.add(to, hops, amounts);
  }

  std::vector<double> loads() const {
    std::vector<double> shares(carried_.size());
    for (LinkId link = 0; link < shares.size(); ++link) shares[link] = carried_[link] / rate_of(link);
    for (SwitchId at = 0; at < graph_.size(); ++at) {
      for (const LinkId up : graph_.adapters[at])
        shares[up] = shares[reverse_of(up)] = 1 + relayed_at_[at] / graph_.adapters[at].size() / rate_of(up);
    }
    return shares;
  }

  const Cluster& cluster_;
  const GraphRouting& routing_;
  const SwitchGraph& graph_;
  ChannelDependencies dependencies_;
  /// In bytes a second: by switch, by switch and by link.
  std::vector<double> sent_at_;
  std::vector<double> relayed_at_;
  std::vector<double> carried_;
  /// One over the rate of all nodes but a typical one.
  double per_rate_of_others_ = 0;

  Tally hops_;
  Tally relays_;
  Tally shortest_;
  Tally traffic_hops_;
  Tally covered_;
  double longest_hops_ = 0;
};

}  // namespace

RouteFigures judge_routes(const Cluster& cluster, const GraphRouting& routing) {
  return Judge(cluster, routing).judge();
}

}  // namespace sadvise
