#include "advisor/decide/nodes/probe_choice.hpp"

#include <algorithm>

namespace sadvise {
namespace {

constexpr std::size_t min_probe_nodes = 3;

UnixTime measured_at(const Cluster& cluster, NodeId node) {
  const Figure& rate = cluster.links()[cluster.nodes()[node].uplinks.front()].seconds_per_byte;
  return rate.measured() ? rate.measured_at.value_or(0) : 0;
}

}  // namespace

std::vector<std::string> idle_nodes_of(const Snapshot& snapshot, std::string partition) {
  for (const SlurmPartition& each : snapshot.partitions) {
    if (partition.empty() && each.is_default) partition = each.name;
  }
  std::vector<std::string> names;
  for (const SlurmNode& node : snapshot.nodes) {
    if ((node.occupancy == Occupancy::idle || node.planned) &&
        std::ranges::count(node.partitions, partition) > 0)
      names.push_back(node.name);
  }
  return names;
}

std::vector<std::string> choose_least_recently_probed(const Cluster& cluster,
                                                      const std::vector<std::string>& idle, std::size_t count,
                                                      UnixTime stale_before,
                                                      const std::map<std::string, UnixTime>& tried_at) {
  std::vector<std::pair<UnixTime, NodeId>> by_age;
  for (const std::string& name : idle) {
    const UnixTime tried = tried_at.contains(name) ? tried_at.at(name) : 0;
    if (const auto node = cluster.find_node(name))
      by_age.emplace_back(std::max(tried, measured_at(cluster, *node)), *node);
  }
  std::ranges::sort(by_age);
  if (by_age.size() < min_probe_nodes || by_age.front().first >= stale_before) return {};
  by_age.resize(std::min(count, by_age.size()));
  std::vector<std::string> names;
  names.reserve(by_age.size());
  for (const auto& [time, node] : by_age) names.push_back(cluster.nodes()[node].name);
  return names;
}

}  // namespace sadvise
