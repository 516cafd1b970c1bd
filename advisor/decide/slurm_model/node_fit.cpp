#include "advisor/decide/slurm_model/node_fit.hpp"

#include <algorithm>
#include <limits>

namespace sadvise {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint32_t>::max();

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

std::uint64_t amount_of(const std::vector<Gres>& resources, const Gres& wanted) {
  std::uint64_t amount = 0;
  for (const Gres& gres : resources) {
    if (gres.name == wanted.name && (wanted.type.empty() || gres.type == wanted.type)) amount += gres.count;
  }
  return amount;
}

std::uint64_t less(std::uint64_t total, std::uint64_t used) { return total - std::min(total, used); }

/// How many tasks fit into `free` of something, if the node needs `fixed` of it and each task `each`.
std::uint64_t tasks_within(std::uint64_t free, std::uint64_t fixed, std::uint64_t each) {
  if (free < fixed) return 0;
  return each == 0 ? unlimited : (free - fixed) / each;
}

std::uint64_t room_in_gres(const SlurmNode& node, const Request& request, bool shared) {
  if (request.gres_per_node.empty() && request.gres_per_task.empty()) return unlimited;
  const std::vector<Gres> installed = parse_gres(node.gres);
  const std::vector<Gres> used = parse_gres(shared ? node.allocated_gres : "");
  const auto free_of = [&](const Gres& gres) {
    return less(amount_of(installed, gres), amount_of(used, gres));
  };
  std::uint64_t room = unlimited;
  for (const Gres& gres : request.gres_per_node)
    room = std::min(room, tasks_within(free_of(gres), gres.count, 0));
  for (const Gres& gres : request.gres_per_task)
    room = std::min(room, tasks_within(free_of(gres), 0, gres.count));
  return room;
}

std::uint64_t room_in_memory(const SlurmNode& node, std::uint64_t free_mb, const Request& request,
                             const SlurmPartition& partition) {
  if (request.memory_per_gpu_mb) {
    return tasks_within(free_mb, *request.memory_per_gpu_mb * amount_of(request.gres_per_node, {"gpu"}),
                        *request.memory_per_gpu_mb * amount_of(request.gres_per_task, {"gpu"}));
  }
  const bool asks = request.memory_per_node_mb || request.memory_per_cpu_mb;
  const auto per_node = asks ? request.memory_per_node_mb : partition.default_memory_per_node_mb;
  const auto per_cpu = asks ? request.memory_per_cpu_mb : partition.default_memory_per_cpu_mb;
  if (per_node) return tasks_within(free_mb, *per_node == 0 ? node.memory_mb : *per_node, 0);
  if (!per_cpu) return unlimited;
  // An exclusive job is given every CPU, and the memory for each.
  if (request.exclusive && asks) return tasks_within(free_mb, *per_cpu * node.cpus, 0);
  return tasks_within(free_mb, 0, *per_cpu * request.cpus_per_task);
}

std::uint64_t room_in_cpus(const SlurmNode& node, std::uint64_t free_cpus, const Request& request) {
  if (request.threads_per_core) {
    if (*request.threads_per_core > node.threads_per_core) return 0;
    free_cpus = free_cpus / node.threads_per_core * *request.threads_per_core;
  }
  const std::uint64_t for_gpus = request.cpus_per_gpu * amount_of(request.gres_per_node, {"gpu"});
  if (free_cpus < std::max<std::uint64_t>({request.min_cpus_per_node, request.cpus_per_task, for_gpus}))
    return 0;
  if (request.overcommit) return unlimited;
  return free_cpus /
         std::max<std::uint64_t>(request.cpus_per_task,
                                 request.cpus_per_gpu * amount_of(request.gres_per_task, {"gpu"}));
}

std::uint64_t room_in_cores_and_sockets(const SlurmNode& node, std::uint64_t free_cpus,
                                        const Request& request) {
  return std::min(
      request.tasks_per_core ? free_cpus / node.threads_per_core * *request.tasks_per_core : unlimited,
      request.tasks_per_socket ? std::uint64_t{node.sockets} * *request.tasks_per_socket : unlimited);
}

}  // namespace

bool is_allowed(const SlurmNode& node, const Request& request, const SlurmPartition& partition) {
  const auto has_one = [&](const std::vector<std::string>& alternatives) {
    return std::ranges::find_first_of(node.features, alternatives) != node.features.end();
  };
  return contains(node.partitions, partition.name) && std::ranges::all_of(request.features, has_one) &&
         node.temporary_disk_mb >= request.temporary_disk_mb &&
         !std::ranges::binary_search(request.excluded_nodes, node.name);
}

std::uint32_t room_for_tasks(const SlurmNode& node, const Request& request, const SlurmPartition& partition,
                             bool memory_is_allocated) {
  const bool shared = node.occupancy == Occupancy::shared;
  if (node.occupancy == Occupancy::full || node.occupancy == Occupancy::unavailable) return 0;
  if (shared && request.exclusive) return 0;

  const std::uint64_t free_cpus = less(node.cpus, shared ? node.allocated_cpus : 0);
  std::uint64_t room =
      std::min({room_in_cpus(node, free_cpus, request), room_in_cores_and_sockets(node, free_cpus, request),
                room_in_gres(node, request, shared)});
  if (memory_is_allocated) {
    const std::uint64_t free_mb = less(node.memory_mb, shared ? node.allocated_memory_mb : 0);
    room = std::min(room, room_in_memory(node, free_mb, request, partition));
  } else if (request.memory_per_node_mb.value_or(request.memory_per_cpu_mb.value_or(0)) > node.memory_mb) {
    return 0;
  }
  return room;
}

}  // namespace sadvise
