#include "models/schedules/link_loads.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace sadvise {
namespace {

/// Limits the cache of routes, since a route that is spread over a large fabric has hundreds of links. Past
/// this many links the cache is emptied.
constexpr std::size_t max_kept_links = std::size_t{1} << 21U;

void add_latency(Estimate& sum, const Link& link, double share) {
  sum.value += share * link.latency_seconds.value;
  sum.uncertainty += share * link.latency_seconds.uncertainty;
}

}  // namespace

LinkLoads::LinkLoads(const Network& network, const Placement& placement,
                     std::span<const Contention> contention)
    : network_(network),
      routes_as_tree_(network.routes_as_tree()),
      contention_(contention),
      paths_(1),
      path_contention_(1),
      on_path_(1),
      on_link_(network.cluster.links().size()) {
  const Cluster& cluster = network.cluster;
  std::unordered_map<NodeId, std::uint32_t> host_of_node(placement.ranks());
  host_of_rank_.reserve(placement.ranks());
  for (const NodeId node : placement.node_of_rank) {
    const auto [known, is_new] = host_of_node.try_emplace(node, hosts_.size());
    if (is_new) hosts_.push_back({node, static_cast<Rank>(host_of_rank_.size())});
    ++hosts_[known->second].ranks;
    host_of_rank_.push_back(known->second);
  }

  std::map<std::vector<SwitchId>, std::uint32_t> group_of_leaves;
  std::vector<SwitchId> leaves;
  const bool is_each_a_group = network.routing->tells_adapters_apart();
  for (std::uint32_t index = 0; index < hosts_.size(); ++index) {
    Host& host = hosts_[index];
    const std::vector<LinkId>& uplinks = cluster.nodes()[host.node].uplinks;
    host.uplinks = uplinks;
    leaves.clear();
    for (const LinkId up : uplinks) {
      leaves.push_back(cluster.links()[up].to.index);
      add_latency(host.access_latency_seconds, cluster.links()[up], 1.0 / uplinks.size());
    }
    host.group = is_each_a_group ? index : group_of_leaves.try_emplace(leaves, groups_.size()).first->second;
    if (host.group == groups_.size()) groups_.push_back({index});
    HostGroup& group = groups_[host.group];
    group.other_host = index;
    group.ranks += host.ranks;
    group.pairs_inside_hosts += static_cast<double>(host.ranks) * host.ranks;
  }
  sent_by_host_ = received_by_host_ = SparseSums(hosts_.size());
  if (!routes_as_tree_) return;

  leaves.clear();
  for (const HostGroup& group : groups_) leaves.push_back(cluster.leaf_of(hosts_[group.host].node));
  ancestor_paths_ = AncestorPaths(cluster, leaves);
  const bool single_homed =
      std::ranges::all_of(hosts_, [](const Host& host) { return host.uplinks.size() == 1; });
  if (single_homed && ancestor_paths_.is_regular())
    halves_by_group_and_depth_.resize(groups_.size() * ancestor_paths_.length());
}

LinkLoads::RouteHalves LinkLoads::look_up(const Host& from, const Host& to) {
  route_.clear();
  // `route` is slower, but says why it fails.
  if (!network_.append_route(from.node, to.node, route_)) route_ = network_.route(from.node, to.node);
  // Any other access link is that of a relay, and belongs to the path.
  const auto is_at_an_end = [&](const Link& link) {
    return link.from == Endpoint{true, from.node} || link.to == Endpoint{true, to.node};
  };
  const auto keep_half = [&](bool upward) {
    Path path{path_links_.size()};
    if (!contention_.empty()) path_contention_.emplace_back();
    for (const LinkShare& used : route_) {
      const Link& link = network_.cluster.links()[used.link];
      if (is_at_an_end(link) || (used.link == upward_link(cable_of(used.link))) != upward) continue;
      add_latency(path.latency_seconds, link, used.share);
      if (!contention_.empty()) path_contention_.back().add(contention_[used.link], used.share);
      path_links_.push_back(used);
    }
    path.end = path_links_.size();
    paths_.push_back(path);
    on_path_.grow();
    return static_cast<std::uint32_t>(paths_.size() - 1);
  };
  return {keep_half(true), keep_half(false)};
}

LinkLoads::RouteHalves LinkLoads::halves_between(const Host& from, const Host& to) {
  if (halves_by_group_and_depth_.empty()) {
    if (path_links_.size() > max_kept_links) {
      move_paths_to_links();
      halves_by_groups_.clear();
      path_links_.clear();
      paths_.resize(1);
      path_contention_.resize(1);
      on_path_ = SparseSums(1);
    }
    RouteHalves& halves = halves_by_groups_[from.group * groups_.size() + to.group];
    if (halves.up == 0) halves = look_up(from, to);
    return halves;
  }
  if (from.group == to.group) return {};
  const std::size_t depth = ancestor_paths_.divergence_depth(from.group, to.group);
  std::uint32_t& up = halves_by_group_and_depth_[from.group * ancestor_paths_.length() + depth].up;
  std::uint32_t& down = halves_by_group_and_depth_[to.group * ancestor_paths_.length() + depth].down;
  if (up == 0 || down == 0) {
    const RouteHalves halves = look_up(from, to);
    up = halves.up;
    down = halves.down;
  }
  return {up, down};
}

void LinkLoads::add_queueing(const Host& from, const Host& to, RouteHalves halves) {
  Contention route = path_contention_[halves.up];
  route.add(path_contention_[halves.down]);
  for (const LinkId up : from.uplinks) route.add(contention_[up], 1.0 / from.uplinks.size());
  for (const LinkId up : to.uplinks) route.add(contention_[reverse_of(up)], 1.0 / to.uplinks.size());
  queueing_ = std::max(queueing_, route.slowdown());
}

double LinkLoads::add_between_switches(const Host& from, const Host& to, double size) {
  const RouteHalves halves = halves_between(from, to);
  on_path_.add(halves.up, size);
  on_path_.add(halves.down, size);
  if (!contention_.empty()) add_queueing(from, to, halves);
  const Estimate& out = from.access_latency_seconds;
  const Estimate& up = paths_[halves.up].latency_seconds;
  const Estimate& down = paths_[halves.down].latency_seconds;
  const Estimate& in = to.access_latency_seconds;
  const double latency = out.value + up.value + down.value + in.value;
  if (latency > latency_seconds_.value)
    latency_seconds_ = {latency, out.uncertainty + up.uncertainty + down.uncertainty + in.uncertainty};
  return latency;
}

void LinkLoads::add(Rank from, Rank to, double size) {
  const std::uint32_t sender = host_of_rank_[from];
  const std::uint32_t receiver = host_of_rank_[to];
  if (sender == receiver) return;
  sent_by_host_.add(sender, size);
  received_by_host_.add(receiver, size);
  add_between_switches(hosts_[sender], hosts_[receiver], size);
}

void LinkLoads::add_all_pairs(double size) {
  if (hosts_.size() < 2) return;
  for (std::uint32_t index = 0; index < hosts_.size(); ++index) {
    const double leaving = size * hosts_[index].ranks * (host_of_rank_.size() - hosts_[index].ranks);
    sent_by_host_.add(index, leaving);
    received_by_host_.add(index, leaving);
  }
  for (const HostGroup& group : groups_) {
    if (group.host == group.other_host) continue;
    add_between_switches(hosts_[group.host], hosts_[group.other_host],
                         size * (group.ranks * group.ranks - group.pairs_inside_hosts));
  }
  routes_as_tree_ ? add_pairs_of_tree(size) : add_pairs_of_graph(size);
}

// All the traffic to one adapter is routed at once, and no path is kept.
void LinkLoads::add_pairs_of_graph(double size) {
  const std::vector<Link>& links = network_.cluster.links();
  std::map<SwitchId, double> ranks_at;
  for (const Host& host : hosts_) {
    for (const LinkId up : host.uplinks)
      ranks_at[links[up].to.index] += 1.0 * host.ranks / host.uplinks.size();
  }
  std::vector<Inflow> inflows;
  for (const HostGroup& group : groups_) {
    const std::span<const LinkId> adapters = hosts_[group.host].uplinks;
    const double ranks_each = group.ranks / adapters.size();
    inflows.clear();
    for (const auto& [at, ranks] : ranks_at) {
      const auto own = std::ranges::count(adapters, at, [&](LinkId up) { return links[up].to.index; });
      const double others = ranks - own * ranks_each;
      if (others > 1e-9) inflows.push_back({at, size * others * ranks_each});
    }
    for (const LinkId up : adapters) {
      route_.clear();
      network_.routing->append_flows(inflows, {links[up].to.index, up}, route_);
      for (const auto& [link, amount] : route_) on_link_.add(link, amount);
    }
  }

  // The longest route is sought from the first group, and again from the group that is farthest from that.
  const HostGroup* origin = &groups_.front();
  for (int sweep = 0; sweep < 2; ++sweep) {
    const HostGroup* const from = origin;
    double longest = 0;
    for (const HostGroup& to : groups_) {
      const double latency = &to == from ? 0 : add_between_switches(hosts_[from->host], hosts_[to.host], 0);
      if (latency > longest) origin = &to;
      longest = std::max(longest, latency);
    }
  }
}

// Traffic that turns at one switch loads a tree's links according to how much each group sends and receives,
// whoever its partners are. So a few pairs with the right totals can replace all of them.
void LinkLoads::add_pairs_of_tree(double size) {
  std::vector<std::uint32_t> order(groups_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t one, std::uint32_t other) {
    return std::ranges::lexicographical_compare(ancestor_paths_.of(one), ancestor_paths_.of(other));
  });

  // For each place in `order`, the ranks below its ancestor at the depth above, and where that group ends.
  std::vector<double> ranks_above(order.size(), host_of_rank_.size());
  std::vector<std::size_t> ends_above{order.size()};
  std::vector<double> amounts(order.size());
  for (std::size_t depth = 0; depth < ancestor_paths_.length(); ++depth) {
    std::vector<std::size_t> ends;
    for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
      double ranks = 0;
      for (; end < order.size() && ancestor_paths_.divergence_depth(order[begin], order[end]) > depth; ++end)
        ranks += groups_[order[end]].ranks;
      for (std::size_t place = begin; place < end; ++place)
        amounts[place] =
            size * groups_[order[place]].ranks * (std::exchange(ranks_above[place], ranks) - ranks);
      ends.push_back(end);
    }
    std::size_t begin = 0;
    for (const std::size_t end : std::exchange(ends_above, ends)) {
      add_pairs_across(std::span(order).subspan(begin, end - begin),
                       std::span(amounts).subspan(begin, end - begin));
      begin = end;
    }
  }
}

// Lays the amounts round a circle and pairs opposite points. No subtree has more than half of the traffic
// that turns at its parent, so none is paired with itself.
void LinkLoads::add_pairs_across(std::span<const std::uint32_t> groups, std::span<const double> amounts) {
  std::vector<double> ends(amounts.size());
  std::partial_sum(amounts.begin(), amounts.end(), ends.begin());
  const double half = ends.back() / 2;
  const double rounding = half * 1e-12;
  std::size_t near = 0;
  std::size_t far = 0;
  for (double done = 0; done < half - rounding;) {
    while (ends[near] <= done + rounding) ++near;
    while (ends[far] - half <= done + rounding) ++far;
    const double step = std::min(ends[near], ends[far] - half) - done;
    const Host& one = hosts_[groups_[groups[near]].host];
    const Host& other = hosts_[groups_[groups[far]].host];
    add_between_switches(one, other, step);
    add_between_switches(other, one, step);
    done += step;
  }
}

void LinkLoads::move_paths_to_links() {
  on_path_.drain([&](std::uint32_t path, double size) {
    for (std::size_t index = paths_[path].begin; index < paths_[path].end; ++index)
      on_link_.add(path_links_[index].link, size * path_links_[index].share);
  });
}

LinkLoads::Loads LinkLoads::take() {
  taken_.clear();
  const auto put = [&](LinkId link, double size) {
    LinkLoad& load = taken_.emplace_back();
    load.link = link;
    load.size = size;
  };
  // Outside a tree, a host may relay too, and then its link has a load from both.
  const auto put_access = [&](LinkId link, double size) {
    if (routes_as_tree_) return put(link, size);
    on_link_.add(link, size);
  };
  sent_by_host_.drain([&](std::uint32_t host, double size) {
    for (const LinkId up : hosts_[host].uplinks) put_access(up, size / hosts_[host].uplinks.size());
  });
  received_by_host_.drain([&](std::uint32_t host, double size) {
    for (const LinkId up : hosts_[host].uplinks)
      put_access(reverse_of(up), size / hosts_[host].uplinks.size());
  });
  move_paths_to_links();
  on_link_.drain(put);
  return {taken_, std::exchange(latency_seconds_, {}), std::exchange(queueing_, 1)};
}

}  // namespace sadvise
