#include "advisor/slurm/topologies.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "advisor/slurm/convert.hpp"
#include "advisor/slurm/releases.hpp"

namespace sadvise::slurm {
namespace {

/// A node under several leaves counts for the first.
NodeGroups groups_of(const SlurmTopology& topology) {
  NodeGroups groups;
  for (std::uint32_t place = 0; place < topology.switches.size(); ++place) {
    for (std::string& node : host_names(topology.switches[place].nodes.c_str()))
      groups.emplace(std::move(node), place);
  }
  return groups;
}

}  // namespace

void Topologies::refresh(const slurm_conf_t& configuration, const node_info_msg_t& nodes,
                         const partition_info_msg_t& partitions) {
  std::set<std::string> names{""};
  for (const partition_info_t& partition : std::span(partitions.partition_array, partitions.record_count))
    names.insert(topology_name_of(partition));
  std::string state;
  for (const std::string& name : names) state.append(name).push_back('\n');
  for (const node_info_t& node : std::span(nodes.node_array, nodes.record_count))
    state.append(text(node.name)).append(" ").append(place_in_topology(node)).push_back('\n');
  if (read_for_ == state) return;

  Topologies fresh;
  for (const std::string& name : names) fresh.add(name, load_topology(configuration, name));
  fresh.read_for_ = std::move(state);
  *this = std::move(fresh);
}

void Topologies::add(const std::string& name, SlurmTopology topology) {
  const auto known = std::ranges::find(all_, topology);
  places_[name] = known - all_.begin();
  if (known != all_.end()) return;
  groups_.push_back(std::make_shared<const NodeGroups>(groups_of(topology)));
  if (topology.plugin == "topology/block") {
    for (const auto& [node, place] : *groups_.back())
      blocks_[node].append(name).append(":").append(topology.switches[place].name).push_back(' ');
  }
  all_.push_back(std::move(topology));
}

std::string Topologies::blocks_of(const std::string& node) const {
  const auto found = blocks_.find(node);
  return found == blocks_.end() ? "" : found->second;
}

void Topologies::describe(const partition_info_t& partition, SlurmPartition& result) const {
  const std::size_t place = places_.at(topology_name_of(partition));
  if (place != 0) result.own_topology_plugin = all_[place].plugin;
  result.node_groups = groups_[place];
}

}  // namespace sadvise::slurm
