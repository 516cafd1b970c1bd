#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "models/core/estimate.hpp"
#include "models/statistics/interval.hpp"

namespace sadvise {

/// What runs of the same work have in common. With a tag, the program and the name do not count.
struct WorkloadKey {
  std::string user;
  std::string tag;
  std::string program;
  std::string name;
  std::uint32_t nodes = 0;
  /// Its CPUs, since sacct gives tasks only for steps. 0 if they are not known.
  std::uint32_t tasks = 0;

  bool operator==(const WorkloadKey& other) const;
  /// Whether `name` is that job name, or its pattern.
  bool covers(const std::string& job_name) const;

  struct Hash {
    std::size_t operator()(const WorkloadKey& key) const;
  };
};

/// "md_run_#" for "md_run_017". It names a workload that pools numbered names.
std::string pattern_of(std::string_view name);

enum class Ending : std::uint8_t {
  completed,
  timed_out,
  /// The program or the script gave up, for its own reasons or because of a node.
  failed,
  /// Slurm lost one of its nodes.
  node_failed,
  /// Cancelled, preempted, requeued or out of memory, which says nothing about its nodes.
  stopped
};

/// From a state in sacct's words.
Ending ending_of(std::string_view state);

inline bool is_failure(Ending ending) { return ending == Ending::failed || ending == Ending::node_failed; }

/// Among the jobs that advice would have changed, chance picks the control group.
enum class Arm : std::uint8_t { not_eligible, control, treated };

/// One finished run, as it is handed to the log.
struct RunRecord {
  /// The caller's own number for it.
  std::int64_t id = 0;
  /// Its node count is taken from `nodes`, unless the log has no node lists.
  WorkloadKey workload;
  std::string partition;
  std::vector<std::string> nodes;
  UnixTime started_at = 0;
  /// A whole number is taken to be rounded, as Slurm's times are.
  double elapsed_seconds = 0;
  double wait_seconds = 0;
  std::optional<double> time_limit_seconds;
  Ending ending = Ending::completed;
  Arm arm = Arm::not_eligible;
  /// What advice really changed, in names of the caller's choice, such as "order" or "allreduce=ring".
  std::vector<std::string> changes;
  /// The standing tier for suspect nodes was in force at its start.
  bool suspect_tier = false;
  /// What was predicted before it ran.
  std::optional<Interval> predicted_seconds;
};

/// A RunRecord with its names replaced by indexes into the log.
struct LoggedRun {
  std::int64_t id = 0;
  UnixTime started_at = 0;
  double elapsed_seconds = 0;
  std::optional<Interval> predicted_seconds;
  std::size_t first_node = 0;
  /// 0 if its nodes are not known.
  std::uint32_t node_count = 0;
  std::uint32_t workload = 0;
  /// The workload of its very name, which differs where numbered names are pooled.
  std::uint32_t named_workload = 0;
  std::uint32_t partition = 0;
  std::uint32_t changes = 0;
  float wait_seconds = 0;
  /// 0 for none.
  float time_limit_seconds = 0;
  Ending ending = Ending::completed;
  Arm arm = Arm::not_eligible;
  bool suspect_tier = false;

  /// A run of "0 seconds" took some part of one, and none takes under a millisecond.
  double log_seconds() const { return std::log(elapsed_seconds > 0 ? std::max(elapsed_seconds, 1e-3) : 0.5); }
  double ended_at() const { return static_cast<double>(started_at) + elapsed_seconds; }
  /// It ran until its work was done or its time was up.
  bool is_timed() const { return ending == Ending::completed || ending == Ending::timed_out; }
};

using RunIndex = std::uint32_t;

/// Bounds the time and the memory that some runs take. Both grow with the runs, and with their nodes.
struct RunBudget {
  std::size_t runs = 0;
  std::size_t nodes = 0;

  /// Spends one run's share, if that much is left.
  bool take(std::size_t node_count) {
    if (runs == 0 || nodes < node_count) return false;
    --runs;
    nodes -= node_count;
    return true;
  }
};

/// How a log stands to all the runs of its cluster, which may be too many to hold.
struct LogExtent {
  /// Of the cluster's first run, and of the last that was offered to the log.
  UnixTime first_start = 0;
  UnixTime last_start = 0;
  /// Set if runs were left out. The log has all that started after this time, and some earlier ones.
  std::optional<UnixTime> complete_after;
  std::size_t left_out_runs = 0;

  bool is_complete_at(UnixTime start) const { return !complete_after || start > *complete_after; }
  /// Where the log becomes complete, for a period that begins at `from` or else with the first run. Nothing
  /// if it has all of that period.
  std::optional<UnixTime> complete_from(std::optional<UnixTime> from) const {
    if (!complete_after || is_complete_at(from.value_or(first_start))) return std::nullopt;
    return *complete_after + 1;
  }
};

/// Numbers distinct values from 0, and holds each once.
template <class Value, class Map = std::unordered_map<Value, std::uint32_t>>
class Numbering {
 public:
  Numbering() = default;
  Numbering(Numbering&&) noexcept = default;
  Numbering& operator=(Numbering&&) noexcept = default;

  Numbering copy() const {
    Numbering result;
    for (const Value* value : values_) result.add(*value);
    return result;
  }

  std::uint32_t add(const Value& value) {
    const auto [entry, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) values_.push_back(&entry->first);
    return entry->second;
  }

  std::optional<std::uint32_t> find(const Value& value) const {
    const auto entry = numbers_.find(value);
    return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
  }

  const Value& operator[](std::uint32_t number) const { return *values_[number]; }
  std::size_t size() const { return values_.size(); }

 private:
  Map numbers_;
  std::vector<const Value*> values_;
};

/// The runs of one cluster, at about 90 bytes each and 4 more for each node.
class RunLog {
 public:
  using Workloads = Numbering<WorkloadKey, std::unordered_map<WorkloadKey, std::uint32_t, WorkloadKey::Hash>>;

  explicit RunLog(LogExtent extent) : extent_(extent) {}
  RunLog() = default;

  /// In any order. A time that is negative or not finite is an Error. A run may lack its nodes.
  void add(RunRecord record);
  /// For a node that may have no run here.
  void add_node(const std::string& name) { node_names_.add(name); }
  /// The runs with these ids, which are ascending. The others keep their order.
  void erase(std::span<const std::int64_t> ids);
  /// Some of the runs, for a fit of their own. Nodes and workloads keep their indexes, but a workload cannot
  /// be found by its key.
  RunLog excerpt(std::span<const RunIndex> runs) const;

  /// Sorts the runs by start, and merges workloads that differ only in missing data, since not every source
  /// tells a run's CPUs and its program. A run without CPUs joins the latest workload that is otherwise the
  /// same. A run without a program joins such a workload only if there is exactly one. Names that differ only
  /// in their numbers are pooled if their run times agree. Call it again after adding runs.
  void sort_and_merge_workloads();
  /// Completes a key that lacks its CPUs or its program by the same rule, and returns its workload.
  std::optional<std::uint32_t> find_workload(const WorkloadKey& key) const;
  /// The same, without pooling.
  std::optional<std::uint32_t> find_named_workload(const WorkloadKey& key) const;

  const LogExtent& extent() const { return extent_; }
  const std::vector<LoggedRun>& runs() const { return runs_; }
  const Workloads& workloads() const { return workloads_; }
  const Numbering<std::string>& node_names() const { return node_names_; }
  const Numbering<std::string>& partitions() const { return partitions_; }

  /// Indexes into node_names(), ascending.
  std::span<const std::uint32_t> nodes_of(const LoggedRun& run) const {
    return std::span(nodes_).subspan(run.first_node, run.node_count);
  }
  const std::vector<std::string>& changes_of(const LoggedRun& run) const { return changes_[run.changes]; }
  RunRecord record_of(const LoggedRun& run) const;

 private:
  friend struct StoredMembers;

  void pool_numbered_names();

  LogExtent extent_;
  std::vector<LoggedRun> runs_;
  std::vector<std::uint32_t> nodes_;
  Workloads workloads_;
  /// What a key that lacks its CPUs, or its program, is taken to have.
  std::unordered_map<WorkloadKey, std::uint32_t, WorkloadKey::Hash> latest_cpus_;
  std::unordered_map<WorkloadKey, std::optional<std::uint32_t>, WorkloadKey::Hash> only_program_;
  /// The workloads whose name is a pattern, and which have taken over the runs of the names that fit it.
  std::unordered_set<std::uint32_t> pools_;
  Numbering<std::string> node_names_;
  Numbering<std::string> partitions_;
  Numbering<std::vector<std::string>, std::map<std::vector<std::string>, std::uint32_t>> changes_;
};

}  // namespace sadvise
