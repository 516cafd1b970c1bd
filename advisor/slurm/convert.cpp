#include "advisor/slurm/convert.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <limits>
#include <sstream>

#include "advisor/slurm/releases.hpp"
#include "models/core/error.hpp"

namespace sadvise::slurm {
namespace {

std::vector<std::string> comma_list(const char* list) {
  std::vector<std::string> items;
  std::istringstream stream(text(list));
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

/// Slurm writes "none" and "no limit" as the two highest numbers.
std::optional<std::uint32_t> if_set(std::uint32_t value) {
  return value == 0 || value >= NO_VAL ? std::nullopt : std::optional(value);
}

Occupancy occupancy_of(const node_info_t& node, std::uint32_t allocated_cpus) {
  constexpr std::uint32_t harmless_flags = NODE_STATE_COMPLETING | NODE_STATE_CLOUD | NODE_STATE_DYNAMIC_NORM;
  if ((node.node_state & NODE_STATE_FLAGS & ~harmless_flags) != 0) return Occupancy::unavailable;
  switch (node.node_state & NODE_STATE_BASE) {
    case NODE_STATE_IDLE:
      return (node.node_state & NODE_STATE_COMPLETING) != 0 ? Occupancy::completing : Occupancy::idle;
    case NODE_STATE_ALLOCATED:
    case NODE_STATE_MIXED:
      return allocated_cpus > 0 && allocated_cpus < node.cpus_efctv ? Occupancy::shared : Occupancy::full;
    default:
      return Occupancy::unavailable;
  }
}

/// In a federation, a job that another cluster has taken stays pending here.
bool is_on_a_sibling(const slurm_job_info_t& job) { return (job.job_state & JOB_REVOKED) != 0; }

/// Whether a pending job waits only for nodes. An unknown reason for waiting counts as that, so that in doubt
/// sadvise leaves nodes free for the job.
bool is_eligible(const slurm_job_info_t& job) {
  constexpr std::array blocked{
      WAIT_DEPENDENCY,     WAIT_DEP_INVALID, WAIT_HELD,          WAIT_HELD_USER,
      WAIT_TIME,           WAIT_PART_DOWN,   WAIT_PART_INACTIVE, WAIT_PART_NODE_LIMIT,
      WAIT_PART_TIME_LIMIT};
  return job.priority != 0 && std::ranges::count(blocked, job.state_reason) == 0 &&
         !is_own_limit(job.state_reason) && !is_on_a_sibling(job);
}

/// From a list such as "cpu=8,mem=4G,node=2".
std::optional<std::uint32_t> least_nodes_asked(const slurm_job_info_t& job) {
  constexpr std::string_view key = "node=";
  for (const std::string& resource : comma_list(job.tres_req_str)) {
    if (resource.starts_with(key)) return if_set(std::strtoul(resource.c_str() + key.size(), nullptr, 10));
  }
  return std::nullopt;
}

/// max_nodes is 0 for a job that gave no node count, and for any that has started.
bool has_flexible_shape(const slurm_job_info_t& job, bool is_pending) {
  const std::uint32_t tasks = if_set(job.num_tasks).value_or(1);
  const bool has_tasks_per_node = job.ntasks_per_node != 0 && job.ntasks_per_node < NO_VAL16;
  const auto most = is_pending ? if_set(job.max_nodes) : std::optional(job.num_nodes);
  if (!most)
    return !text(job.tres_per_job).empty() || (!has_tasks_per_node && std::max(tasks, job.num_nodes) > 1);
  if (*most <= 1) return false;
  if (has_tasks_per_node && tasks == *most * job.ntasks_per_node && !is_pending) return false;
  const std::uint32_t least = std::min(job.num_nodes, least_nodes_asked(job).value_or(job.num_nodes));
  return least < *most || (tasks > *most && !has_tasks_per_node);
}

std::string state_as_in_sacct(const slurm_job_info_t& job) {
  constexpr std::array states{"PENDING",  "RUNNING",       "SUSPENDED", "COMPLETED", "CANCELLED",
                              "FAILED",   "TIMEOUT",       "NODE_FAIL", "PREEMPTED", "BOOT_FAIL",
                              "DEADLINE", "OUT_OF_MEMORY", "UNKNOWN"};
  static_assert(states.size() == JOB_END + 1);
  const std::uint32_t state = job.job_state & JOB_STATE_BASE;
  if ((job.job_state & JOB_COMPLETING) != 0) return "COMPLETING";
  // Until it has ended there, a requeue can bring it back.
  if (is_on_a_sibling(job) && state > JOB_SUSPENDED) return "REVOKED";
  return states.at(std::min<std::size_t>(state, JOB_END));
}

std::string id_as_in_sacct(const slurm_job_info_t& job) {
  if (job.array_job_id != 0 && job.array_task_id != NO_VAL) {
    return std::to_string(job.array_job_id) + '_' + std::to_string(job.array_task_id);
  }
  if (job.het_job_id != 0) return std::to_string(job.het_job_id) + '+' + std::to_string(job.het_job_offset);
  return job.array_job_id != 0 ? "" : std::to_string(id_of(job));
}

}  // namespace

void fail(std::string_view action) {
  const int cause = errno;
  throw Error(fmt::format("cannot {}: {}", action, slurm_strerror(cause)), Fault::unavailable);
}

std::vector<std::string> host_names(const char* hostlist) {
  std::vector<std::string> names;
  auto* const list = slurm_hostlist_create(hostlist);
  if (list == nullptr) return names;
  while (char* const name = slurm_hostlist_shift(list)) {
    names.emplace_back(name);
    std::free(name);
  }
  slurm_hostlist_destroy(list);
  return names;
}

SlurmNode convert(const node_info_t& node) {
  const Allocated allocated = allocated_on(node);
  return {.name = text(node.name),
          .occupancy = occupancy_of(node, allocated.cpus),
          .weight = node.weight,
          .cpus = node.cpus_efctv,
          .threads_per_core = std::max<std::uint32_t>(node.threads, 1),
          .memory_mb = node.real_memory - std::min(node.mem_spec_limit, node.real_memory),
          .features = comma_list(node.features_act),
          .gres = text(node.gres),
          .partitions = comma_list(node.partitions),
          .allocated_cpus = allocated.cpus,
          .allocated_memory_mb = allocated.memory_mb,
          .allocated_gres = text(node.gres_used),
          .planned = node.node_state == (NODE_STATE_IDLE | NODE_STATE_PLANNED),
          .platform = fmt::format("{} {} {} {} {}", text(node.arch), node.boards, node.sockets, node.cores,
                                  text(node.version)),
          .is_reserved = (node.node_state & (NODE_STATE_RES | NODE_STATE_MAINT)) != 0,
          .sockets = node.sockets,
          .temporary_disk_mb = node.tmp_disk};
}

SlurmPartition convert(const partition_info_t& partition, const slurm_conf_t& configuration) {
  SlurmPartition result{.name = text(partition.name),
                        .is_default = (partition.flags & PART_FLAG_DEFAULT) != 0,
                        .up = partition.state_up == PARTITION_UP,
                        .least_loaded_first = (partition.flags & PART_FLAG_LLN) != 0 ||
                                              selection_of(configuration).least_loaded_first,
                        .max_nodes = if_set(partition.max_nodes),
                        .may_share_cpus = (partition.max_share & ~SHARED_FORCE) > 1 ||
                                          (configuration.preempt_mode & PREEMPT_MODE_GANG) != 0};
  const bool has_own = (partition.def_mem_per_cpu & ~MEM_PER_CPU) != 0;
  const std::uint64_t memory = has_own ? partition.def_mem_per_cpu : configuration.def_mem_per_cpu;
  if (const std::uint64_t mb = memory & ~MEM_PER_CPU; mb != 0) {
    ((memory & MEM_PER_CPU) != 0 ? result.default_memory_per_cpu_mb : result.default_memory_per_node_mb) = mb;
  }
  return result;
}

SlurmJob convert(const slurm_job_info_t& job, const std::string& cluster) {
  const std::uint32_t state = job.job_state & JOB_STATE_BASE;
  // Until a job starts or ends, these fields hold Slurm's guess. One cancelled in the queue has times but no
  // nodes.
  const bool completing = (job.job_state & JOB_COMPLETING) != 0;
  const bool started = !completing && state != JOB_PENDING && !text(job.nodes).empty();
  const auto time_limit_minutes = if_set(job.time_limit);
  // suspend_time is that of the last suspension or resumption, and pre_sus_time the run time until then.
  const bool was_suspended = job.suspend_time != 0 && state != JOB_PENDING;
  const std::int64_t suspended_seconds =
      was_suspended ? std::max<std::int64_t>(job.suspend_time - job.start_time - job.pre_sus_time, 0) : 0;
  const bool ended_suspended =
      state > JOB_SUSPENDED && job.end_time == job.suspend_time && suspended_seconds == 0;
  const bool was_resumed = was_suspended && state != JOB_SUSPENDED && !ended_suspended;
  return {.key = {cluster, id_of(job), job.submit_time, job.restart_cnt},
          .printed_id = id_as_in_sacct(job),
          .name = text(job.name),
          .user_id = job.user_id,
          .account = text(job.account),
          .partitions = comma_list(job.partition),
          .state = state_as_in_sacct(job),
          .eligible = state == JOB_PENDING && is_eligible(job),
          .earliest_start = job.state_reason == WAIT_DEP_INVALID || is_on_a_sibling(job)
                                ? std::numeric_limits<UnixTime>::max()
                                : job.eligible_time,
          .wants_switches = job.req_switch != 0,
          .has_flexible_shape = has_flexible_shape(job, state == JOB_PENDING),
          .is_later_array_task = job.array_job_id != 0 && job.array_job_id != id_of(job),
          .node_count = std::max(job.num_nodes, started ? 0 : if_set(job.max_nodes).value_or(0)),
          .tasks = if_set(job.num_tasks),
          .cpus = if_set(job.num_cpus),
          .time_limit_seconds =
              time_limit_minutes ? std::optional(std::int64_t{60} * *time_limit_minutes) : std::nullopt,
          .submit_host = text(job.alloc_node),
          .submit_session = job.alloc_sid,
          .started_at = started ? std::optional(job.start_time) : std::nullopt,
          .ended_at = state > JOB_SUSPENDED ? std::optional(job.end_time) : std::nullopt,
          .suspended_seconds = suspended_seconds,
          .resumed_at = was_resumed ? std::optional(job.suspend_time) : std::nullopt,
          .nodes = started ? host_names(job.nodes) : std::vector<std::string>{},
          .required_nodes = state == JOB_PENDING && !is_on_a_sibling(job) ? host_names(job.req_nodes)
                                                                          : std::vector<std::string>{},
          .depends_on_node_names = !text(job.req_nodes).empty() || !text(job.exc_nodes).empty() ||
                                   !text(job.resv_name).empty() || job.req_switch != 0 || job.contiguous != 0,
          .heterogeneous_leader = job.het_job_id,
          .has_flexible_time = if_set(job.time_min).has_value(),
          .step_manager = step_manager_in(job),
          .is_from_a_sibling = job.fed_origin_str != nullptr && job.fed_origin_str != cluster};
}

}  // namespace sadvise::slurm
