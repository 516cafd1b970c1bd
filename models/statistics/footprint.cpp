#include "models/statistics/footprint.hpp"

#include <algorithm>
#include <map>
#include <queue>

namespace sadvise {
namespace {

/// Routes are looked up between this many of a job's leaves at most, so that wide jobs stay cheap.
constexpr std::size_t max_sampled_leaves = 12;

/// The jobs that use one leaf's uplinks, summed over time.
struct UplinkUse {
  double jobs = 0;
  double since = 0;
  double job_seconds = 0;

  double change(double now, double by) {
    job_seconds += jobs * (now - since);
    since = now;
    jobs += by;
    return job_seconds;
  }
};

void measure_sharing(const RunLog& log, std::size_t switch_count, RunLocations& locations) {
  using End = std::pair<double, RunIndex>;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends;
  std::unordered_map<RunIndex, std::vector<double>> job_seconds_at_start;
  std::vector<UplinkUse> uses(switch_count);

  const auto end_until = [&](double now) {
    for (; !ends.empty() && ends.top().first <= now; ends.pop()) {
      const auto [time, run] = ends.top();
      const auto before = job_seconds_at_start.extract(run);
      double busiest = 0;
      for (std::size_t leaf = 0; leaf < before.mapped().size(); ++leaf) {
        busiest =
            std::max(busiest, uses[locations.switches[run][leaf]].change(time, -1) - before.mapped()[leaf]);
      }
      locations.footprints[run].sharing = std::max(0.0, busiest / log.runs()[run].elapsed_seconds - 1);
    }
  };
  for (RunIndex index = 0; index < log.runs().size(); ++index) {
    const LoggedRun& run = log.runs()[index];
    const std::uint32_t leaves = locations.footprints[index].leaf_switches;
    if (leaves < 2 || run.elapsed_seconds == 0) continue;
    const double start = run.started_at - log.runs().front().started_at;
    end_until(start);
    std::vector<double>& before = job_seconds_at_start[index];
    for (const SwitchId leaf : locations.switches[index].first(leaves))
      before.push_back(uses[leaf].change(start, 1));
    ends.emplace(start + run.elapsed_seconds, index);
  }
  end_until(HUGE_VAL);
}

}  // namespace

Topology flat_topology(const RunLog& log) {
  Topology topology{.switches = {"all"}};
  for (std::uint32_t node = 0; node < log.node_names().size(); ++node) {
    topology.nodes.push_back(log.node_names()[node]);
    topology.cables.push_back({.lower = {.is_node = true, .index = node}});
  }
  return topology;
}

const FootprintFinder::Path& FootprintFinder::path(SwitchId from, SwitchId to) {
  const auto [entry, is_new] = paths_.try_emplace(std::uint64_t{from} << 32U | to);
  Path& path = entry->second;
  Route route;
  if (!is_new || !network_.routing->append_route(from, to, 1, route)) return path;
  std::map<SwitchId, double> share_entering;
  for (const LinkShare& part : route) {
    path.hops += part.share;
    const Endpoint end = network_.cluster.links()[part.link].to;
    if (!end.is_node && end.index != to) share_entering[end.index] += part.share;
  }
  for (const auto& [id, share] : share_entering) {
    if (share > 0.999) path.through.push_back(id);
  }
  return path;
}

Footprint FootprintFinder::footprint_of(std::span<const NodeId> nodes, std::vector<SwitchId>& switches) {
  switches.clear();
  if (nodes.size() < 2) return {.leaf_switches = static_cast<std::uint32_t>(nodes.size())};
  for (const NodeId node : nodes) switches.push_back(network_.cluster.leaf_of(node));
  std::ranges::sort(switches);
  double pairs_apart = 0;
  for (std::size_t index = 1, on_earlier_leaves = 0; index < switches.size(); ++index) {
    if (switches[index] != switches[index - 1]) on_earlier_leaves = index;
    pairs_apart += on_earlier_leaves;
  }
  switches.erase(std::unique(switches.begin(), switches.end()), switches.end());
  const std::size_t leaves = switches.size();
  if (leaves == 1) return {.leaf_switches = 1};

  const std::size_t sampled = std::min(leaves, max_sampled_leaves);
  double hops = 0;
  for (std::size_t second = 1; second < sampled; ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const Path& between = path(switches[first * leaves / sampled], switches[second * leaves / sampled]);
      hops += between.hops;
      for (const SwitchId id : between.through) {
        if (std::ranges::find(switches, id) == switches.end()) switches.push_back(id);
      }
    }
  }
  const auto pairs = [](double count) { return count * (count - 1) / 2; };
  return {.leaf_switches = static_cast<std::uint32_t>(leaves),
          .hops = static_cast<float>(hops / pairs(sampled) * pairs_apart / pairs(nodes.size()))};
}

RunLocations locate_nodes(const RunLog& log, const Network* network) {
  RunLocations locations;
  if (log.node_names().size() == 0) return locations;
  // A Cluster derives node types from their names, which serves for nodes that the network does not have.
  const Cluster flat(flat_topology(log), {});
  for (std::uint32_t node = 0; node < log.node_names().size(); ++node) {
    const std::string& name = log.node_names()[node];
    const auto id = network != nullptr ? network->cluster.find_node(name) : std::nullopt;
    locations.node_ids.push_back(id);
    locations.node_types.push_back(
        (id ? network->cluster.nodes()[*id] : flat.nodes()[*flat.find_node(name)]).type);
  }
  return locations;
}

void locate_runs(const RunLog& log, const Network* network, RunLocations& locations) {
  locations.footprints.resize(log.runs().size());
  if (network == nullptr) {
    while (locations.switches.rows() < log.runs().size()) locations.switches.end_row();
    return;
  }
  FootprintFinder finder(*network);
  std::vector<NodeId> nodes;
  std::vector<SwitchId> switches;
  for (RunIndex run = 0; run < log.runs().size(); ++run) {
    nodes.clear();
    for (const std::uint32_t node : log.nodes_of(log.runs()[run])) {
      if (const auto id = locations.node_ids[node]) nodes.push_back(*id);
    }
    locations.footprints[run] = finder.footprint_of(nodes, switches);
    for (const SwitchId id : switches) locations.switches.push(id);
    locations.switches.end_row();
  }
  measure_sharing(log, network->cluster.switches().size(), locations);
}

}  // namespace sadvise
