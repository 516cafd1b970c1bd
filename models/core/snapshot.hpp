#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/core/estimate.hpp"

// What slurmctld said at one moment, as plain data.

namespace sadvise {

enum class Occupancy {
  idle,
  /// Its last job has ended, and the node will be idle in a moment.
  completing,
  shared,
  full,
  /// Down, drained, reserved, powered down, not responding, or planned for a waiting job.
  unavailable
};

struct SlurmNode {
  std::string name;
  Occupancy occupancy = Occupancy::idle;
  /// The weight that the site gave it, without any change by sadvise.
  std::uint32_t weight = 1;
  std::uint32_t cpus = 1;
  std::uint32_t threads_per_core = 1;
  std::uint64_t memory_mb = 0;
  std::vector<std::string> features;
  /// As `scontrol show node` prints it: "gpu:a100:4(S:0-1),nic:2".
  std::string gres;
  std::vector<std::string> partitions;
  /// What running jobs hold, the last as in "gpu:a100:2(IDX:0-1)". Only a shared node needs them.
  std::uint32_t allocated_cpus = 0;
  std::uint64_t allocated_memory_mb = 0;
  std::string allocated_gres;
  /// It is unavailable only because backfill keeps it for a waiting job. A job that ends before then may run.
  bool planned = false;
  /// Its architecture, sockets and slurmd's release, as one text that is only compared.
  std::string platform;
  bool is_reserved = false;
  /// The smallest block that holds it, in each topology of blocks, as one text that is only compared.
  std::string block;
  std::uint32_t sockets = 1;
  std::uint64_t temporary_disk_mb = 0;
};

/// For each node of a topology, the place of its leaf switch or its block in Slurm's list of those.
using NodeGroups = std::unordered_map<std::string, std::uint32_t>;

struct SlurmPartition {
  std::string name;
  bool is_default = false;
  bool up = true;
  /// LLN: Slurm ignores the topology here.
  bool least_loaded_first = false;
  std::optional<std::uint32_t> max_nodes;
  /// What a job gets that asks for no memory, by partition or else by cluster. At most one is set.
  std::optional<std::uint64_t> default_memory_per_cpu_mb;
  std::optional<std::uint64_t> default_memory_per_node_mb;
  /// By OverSubscribe, or by gang scheduling, two jobs can get the same CPU.
  bool may_share_cpus = false;
  /// The plugin of the topology that it names in topology.yaml, unless that is the default topology.
  std::optional<std::string> own_topology_plugin;
  /// Its jobs may preempt others.
  bool may_preempt = false;
  /// By the topology that holds for it. May be null if that has neither switches nor blocks.
  std::shared_ptr<const NodeGroups> node_groups;
};

/// Ids wrap and a requeue repeats one, so a run of a job needs all four fields.
struct JobKey {
  std::string cluster;
  std::uint32_t id = 0;
  UnixTime submitted_at = 0;
  std::uint32_t restarts = 0;

  bool operator==(const JobKey&) const = default;
};

/// With stepmgr, a process on a job's first node keeps its steps in slurmctld's place.
enum class StepManager {
  none,
  sound,
  /// Of Slurm 24.05 or 24.11. It loses a file descriptor with each question about a step's layout.
  leaking
};

/// Limits of associations or QOS that count the nodes of several jobs, and a node that they share once. A job
/// that is moved off a node in use could exceed one. `unknown` is treated as `some`.
enum class NodeLimits { none, some, unknown };

/// Which new jobs get a step manager.
enum class StepManagement { no_job, on_request, every_job };

struct SlurmJob {
  JobKey key;
  /// As sacct prints it: 12, 12_3 or 12+1. Empty for the tasks of an array that Slurm has not split off yet.
  std::string printed_id;
  std::string name;
  std::uint32_t user_id = 0;
  std::string account;
  /// Several only while it waits.
  std::vector<std::string> partitions;
  /// In sacct's words: PENDING, RUNNING, COMPLETED, FAILED and so on. While it is COMPLETING, Slurm tells
  /// only the nodes that are still cleaning up, so it has none here.
  std::string state;
  /// It waits for nodes or for its turn: it is not held, deferred, dependent or at a limit of its own.
  bool eligible = false;
  /// Slurm will not start it before then: its begin time, or the highest value if a dependency has failed or
  /// another cluster of the federation has the job.
  UnixTime earliest_start = 0;
  bool wants_switches = false;
  /// Its node count or its tasks on each node depend on the nodes that it gets: it has a node range, or more
  /// tasks than nodes and no count for each. Once it runs, a range can be seen only if it got more than its
  /// minimum.
  bool has_flexible_shape = false;
  /// A task that Slurm has split off its array's first record.
  bool is_later_array_task = false;
  /// What it has, or while it waits the most that it would take.
  std::uint32_t node_count = 1;
  std::optional<std::uint32_t> tasks;
  std::optional<std::uint32_t> cpus;
  std::optional<std::int64_t> time_limit_seconds;
  /// The host and session that it was submitted from.
  std::string submit_host;
  std::uint32_t submit_session = 0;
  std::optional<UnixTime> started_at;
  std::optional<UnixTime> ended_at;
  /// Of the suspensions that have ended. A job that is killed while suspended ends when it was suspended.
  std::int64_t suspended_seconds = 0;
  /// When its last suspension ended. Absent if it was never suspended, or still is.
  std::optional<UnixTime> resumed_at;
  /// As in SLURM_JOB_NODELIST. Empty until it starts.
  std::vector<std::string> nodes;
  /// While it waits: the nodes of its --nodelist.
  std::vector<std::string> required_nodes;
  /// Even nodes that are alike differ for it: it names or excludes nodes, has a reservation, or limits how
  /// far they lie apart.
  bool depends_on_node_names = false;
  /// The id of the heterogeneous job that it is a component of, or 0.
  std::uint32_t heterogeneous_leader = 0;
  /// It has --time-min, so Slurm may cut its time limit by the nodes that it gets.
  bool has_flexible_time = false;
  StepManager step_manager = StepManager::none;
  /// It was submitted to another cluster of the federation.
  bool is_from_a_sibling = false;

  bool pending() const { return state == "PENDING"; }
};

/// What slurmctld allows the daemon's account under rl_enable.
struct CallLimit {
  std::uint32_t burst = 1;
  /// After a burst, one call in this time.
  std::chrono::microseconds interval{};

  bool operator==(const CallLimit&) const = default;
};

struct Snapshot {
  std::string cluster;
  /// Such as "22.05.8".
  std::string slurm_version;
  /// A rank order is set through options that Slurm does not document. This release is known to follow them.
  bool takes_rank_order = false;
  /// For a job that gives only its tasks, Slurm seeks a leaf that fits all the nodes they need.
  bool fits_tasks_to_leaves = false;
  /// Such as "topology/tree".
  std::string topology_plugin;
  /// SelectTypeParameters has CR_Memory.
  bool memory_is_allocated = false;
  /// SelectTypeParameters has CR_Pack_Nodes.
  bool packs_nodes = false;
  /// Users have accounts, and so a default one, which only slurmdbd knows.
  bool has_accounting = false;
  NodeLimits node_limits = NodeLimits::none;
  /// PrivateData hides other users' jobs from us.
  bool jobs_hidden = false;
  /// Under PrivateData=jobs, slurmd answers only root and SlurmUser about others' jobs, and no operator.
  bool nodes_refuse_questions = false;
  StepManagement step_management = StepManagement::no_job;
  UnixTime taken_at = 0;
  /// In the order of Slurm's node table.
  std::vector<SlurmNode> nodes;
  std::vector<SlurmPartition> partitions;
  /// Waiting, running and recently ended.
  std::vector<SlurmJob> jobs;
  std::uint32_t slurm_user_id = 0;
  /// On this host, the first select_cons_tres.so in PluginDir is sadvise's.
  bool has_selector_file = false;
  /// Under block distribution, a step's ranks follow its partition's `node_groups`.
  bool orders_ranks_by_topology = false;
  std::optional<CallLimit> call_limit;
};

}  // namespace sadvise
