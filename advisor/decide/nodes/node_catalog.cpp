#include "advisor/decide/nodes/node_catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "advisor/decide/nodes/node_speed.hpp"

namespace sadvise {
namespace {

/// Below this, a suspect's slowdown is taken to be all in its network, within the error of a probe.
constexpr double min_computing_slowdown = 1.1;

std::string kind_text(const SlurmNode& node) {
  std::vector<std::string> features = node.features;
  std::ranges::sort(features);
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", node.cpus, node.threads_per_core, node.memory_mb,
                     node.gres, fmt::join(features, ","), node.weight, node.platform, node.is_reserved,
                     node.block);
}

/// As in "gpu:a100:2(S:0,1),gpu:v100:2".
bool names_a_gres_twice(std::string_view gres) {
  std::set<std::string_view> names;
  for (std::size_t begin = 0; begin < gres.size();) {
    if (!names.insert(gres.substr(begin, gres.find_first_of(":,(", begin) - begin)).second) return true;
    std::size_t end = gres.find_first_of(",(", begin);
    if (end != std::string_view::npos && gres[end] == '(') end = gres.find(',', gres.find(')', end));
    if (end == std::string_view::npos) break;
    begin = end + 1;
  }
  return false;
}

}  // namespace

NodeCatalog::NodeCatalog(const Snapshot& snapshot, const Cluster& cluster, const Cluster& slurms_cluster) {
  const std::vector<double> residuals = residual_slowdowns(cluster);
  // A move must not put a job within the reach of another partition's preemption.
  std::set<std::string> preempting_partitions;
  for (const SlurmPartition& partition : snapshot.partitions) {
    if (partition.may_preempt) preempting_partitions.insert(partition.name);
  }
  std::unordered_map<std::string, std::uint32_t> kinds;
  const auto number_of = [&](const std::string& text) {
    return kinds.try_emplace(text, kinds.size()).first->second;
  };
  for (const SlurmNode& node : snapshot.nodes) {
    const auto id = cluster.find_node(node.name);
    const auto slurms_id = slurms_cluster.find_node(node.name);
    if (!id || !slurms_id) continue;
    std::string kind = kind_text(node);
    for (const std::string& partition : node.partitions) {
      if (preempting_partitions.contains(partition)) kind.append("\n").append(partition);
    }
    const Entry entry{
        .id = *id,
        .leaf = slurms_cluster.leaf_of(*slurms_id),
        .kind = number_of(kind),
        .kind_with_partitions = number_of(fmt::format("{}\n{}", kind, fmt::join(node.partitions, ","))),
        .cpus = node.cpus,
        .free_cpus = node.cpus - std::min(node.cpus, node.allocated_cpus),
        .is_suspect = cluster.nodes()[*id].verdict == Verdict::suspect,
        .is_slow_at_computing =
            cluster.nodes()[*id].harms_one_node_jobs || residuals[*id] >= min_computing_slowdown,
        .has_mixed_gres = names_a_gres_twice(node.gres)};
    entries_.emplace(node.name, entry);
    if (entry.is_slow_at_computing) slow_at_computing_.push_back(node.name);
  }
  mark_claimed_nodes(snapshot.jobs);
}

void NodeCatalog::mark_claimed_nodes(const std::vector<SlurmJob>& jobs) {
  for (const SlurmJob& job : jobs) {
    if (!job.pending() && job.state != "SUSPENDED") continue;
    for (const std::string& name : job.pending() ? job.required_nodes : job.nodes) {
      if (const auto found = entries_.find(name); found != entries_.end()) found->second.is_claimed = true;
    }
  }
}

std::optional<OfferedNode> NodeCatalog::offer(const std::string& name, Occupancy occupancy,
                                              bool is_in_baseline, const StartingJob& job,
                                              bool is_substitute) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  // Only small jobs can be packed. A substitute may be newer than the snapshot, so Slurm judges its room.
  is_substitute = is_substitute && 2 * job.cpus_per_node <= entry.cpus;
  if (occupancy == Occupancy::shared) {
    if (entry.has_mixed_gres || job.is_heterogeneous || (job.may_share_cpus && !is_in_baseline)) {
      occupancy = Occupancy::unavailable;
    } else if (!is_in_baseline && !is_substitute && entry.free_cpus < job.cpus_per_node) {
      occupancy = Occupancy::full;
    }
  }
  if (entry.is_claimed && !is_in_baseline) occupancy = Occupancy::unavailable;
  return OfferedNode{.id = entry.id,
                     .kind = job.is_heterogeneous ? entry.kind_with_partitions : entry.kind,
                     .leaf = entry.leaf,
                     .occupancy = occupancy,
                     .is_in_baseline = is_in_baseline,
                     .is_slow = job.is_one_node ? entry.is_slow_at_computing : entry.is_suspect,
                     .is_substitute = is_substitute};
}

}  // namespace sadvise
