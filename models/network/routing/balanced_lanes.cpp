#include "models/network/routing/balanced_lanes.hpp"

#include <algorithm>
#include <cmath>

namespace sadvise {
namespace {

constexpr std::size_t lanes_in_rotation = 10;
/// Limits on work, counted in links visited: for building all lanes, and for improving them.
constexpr double laying_budget = 1e8;
constexpr double improving_budget = 2.5e7;
constexpr int max_passes = 12;

/// The eighth power is so steep that lowering the sum over all links lowers the largest load first.
double penalty(double load) {
  const double square = load * load;
  return square * square * square * square;
}

std::vector<Lane> empty_lanes(const ShortestPaths& shortest_paths, std::size_t adapters, std::size_t most,
                              LanePolicy policy) {
  const bool rotates = policy == LanePolicy::rotation && adapters > 0;
  const std::size_t users = rotates ? std::min(lanes_in_rotation, most) : std::max<std::size_t>(adapters, 1);
  std::vector<Lane> lanes(std::min(users, most), {0, std::vector(shortest_paths.states(), Lane::no_link)});
  for (std::size_t user = 0; user < users; ++user) lanes[user % lanes.size()].share += 1.0 / users;
  return lanes;
}

/// Calls `visit` with the hops out of each state, the farthest state first.
template <class Visit>
void for_each_choice(std::span<const Hop> hops, Visit visit) {
  for (std::size_t end = hops.size(), begin = end; end > 0; end = begin) {
    while (begin > 0 && hops[begin - 1].from == hops[end - 1].from) --begin;
    visit(hops.subspan(begin, end - begin));
  }
}

/// Keeps the load of all lanes, in pairs of adapters for each unit of a link's width.
class Balancer {
 public:
  explicit Balancer(const ShortestPaths& shortest_paths)
      : shortest_paths_(shortest_paths), graph_(shortest_paths.graph()), amounts_(shortest_paths.states()) {
    for (const double width : graph_.width_of) resources_.push_back({1 / width});
    for (const std::vector<LinkId>& adapters : graph_.adapters) {
      double width = 0;
      for (const LinkId up : adapters) width += graph_.width_of[up];
      resources_.push_back({adapters.empty() ? 0 : 1 / width});
    }
  }

  /// Each switch takes the link that is least loaded so far.
  void lay(Lane& lane, double receivers, const Hops& hops) {
    start(receivers);
    for_each_choice(hops, [&](std::span<const Hop> choices) {
      const double amount = amounts_[choices.front().from];
      const Hop& hop = *std::ranges::min_element(
          choices, {}, [&](const Hop& each) { return resources_[each.link].with(amount); });
      lane.next[hop.from] = hop.link;
      carry(hop, amount);
    });
  }

  /// Each switch moves what it forwards to the link from which the rest of the path costs least. Returns
  /// whether any did.
  bool improve(Lane& lane, double receivers, const Hops& hops) {
    start(receivers);
    std::for_each(hops.rbegin(), hops.rend(), [&](const Hop& hop) {
      if (lane.next[hop.from] == hop.link) amounts_[hop.to] += amounts_[hop.from];
    });
    work_ += hops.size();
    bool moved = false;
    for_each_choice(hops, [&](std::span<const Hop> choices) {
      if (choices.size() > 1) moved = reconsider(lane, choices, receivers) || moved;
    });
    return moved;
  }

  bool is_over_budget() const { return work_ > improving_budget; }

 private:
  /// A link, or the adapters of one switch in their role as its relay. The links come first in `resources_`.
  struct Resource {
    double per_amount = 1;
    double load = 0;

    double with(double amount) const { return load + amount * per_amount; }
    double cost_of(double amount) const { return penalty(with(amount)) - penalty(load); }
  };

  Resource& relay_of(const Hop& hop) {
    return resources_[graph_.width_of.size() + shortest_paths_.switch_of(hop.from)];
  }

  void start(double receivers) {
    std::ranges::fill(amounts_, 0);
    for (SwitchId id = 0; id < graph_.size(); ++id) amounts_[id] = receivers * graph_.adapters[id].size();
  }

  void carry(const Hop& hop, double amount) {
    resources_[hop.link].load = resources_[hop.link].with(amount);
    if (hop.relayed) relay_of(hop).load = relay_of(hop).with(amount);
    amounts_[hop.to] += amount;
  }

  template <class Visit>
  void walk(const Lane& lane, Hop hop, Visit visit) {
    for (;; hop = shortest_paths_.hop(hop.to, lane.next[hop.to])) {
      visit(hop);
      ++work_;
      if (lane.next[hop.to] == Lane::no_link) return;
    }
  }

  bool reconsider(Lane& lane, std::span<const Hop> choices, double least_amount) {
    const RouteState state = choices.front().from;
    const double amount = amounts_[state];
    // A state that carries no traffic now still needs a good path, since farther states may choose to use it.
    const double trial = std::max(amount, least_amount);
    const auto cost_of = [&](const Hop& first) {
      double cost = 0;
      walk(lane, first, [&](const Hop& hop) {
        cost += resources_[hop.link].cost_of(trial) + (hop.relayed ? relay_of(hop).cost_of(trial) : 0);
      });
      return cost;
    };
    const Hop present = shortest_paths_.hop(state, lane.next[state]);
    walk(lane, present, [&](const Hop& hop) { carry(hop, -amount); });
    Hop best = present;
    double to_beat = cost_of(present) * (1 - 1e-9);
    for (const Hop& choice : choices) {
      const double cost = choice.link == present.link ? HUGE_VAL : cost_of(choice);
      if (cost >= to_beat) continue;
      to_beat = cost;
      best = choice;
    }
    lane.next[state] = best.link;
    walk(lane, best, [&](const Hop& hop) { carry(hop, amount); });
    return best.link != present.link;
  }

  const ShortestPaths& shortest_paths_;
  const SwitchGraph& graph_;
  std::vector<Resource> resources_;
  /// By state, the traffic of the lane at hand.
  std::vector<double> amounts_;
  std::size_t work_ = 0;
};

}  // namespace

Lanes balanced_lanes(const ShortestPaths& shortest_paths, LanePolicy policy) {
  const SwitchGraph& graph = shortest_paths.graph();
  const std::vector<SwitchId> leaves = graph.with_nodes();
  // A table entry is counted as eight links, which bounds the memory too.
  const double lane_work = graph.link_count + 8.0 * shortest_paths.states();
  const auto most = static_cast<std::size_t>(std::max(1.0, laying_budget / (lane_work * leaves.size())));

  Lanes lanes;
  Balancer balancer(shortest_paths);
  for (SwitchId to = 0; to < graph.size(); ++to) {
    const Hops hops = shortest_paths.all_hops(shortest_paths.toward(to));
    for (Lane& lane :
         lanes.emplace_back(empty_lanes(shortest_paths, graph.adapters[to].size(), most, policy)))
      balancer.lay(lane, lane.share * graph.adapters[to].size(), hops);
  }
  bool moved = true;
  for (int pass = 0; moved && pass < max_passes; ++pass) {
    moved = false;
    for (const SwitchId to : leaves) {
      if (balancer.is_over_budget()) return lanes;
      const Hops hops = shortest_paths.all_hops(shortest_paths.toward(to));
      for (Lane& lane : lanes[to])
        moved = balancer.improve(lane, lane.share * graph.adapters[to].size(), hops) || moved;
    }
  }
  return lanes;
}

}  // namespace sadvise
