#include "models/statistics/run_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/core/error.hpp"

namespace sadvise {

bool WorkloadKey::operator==(const WorkloadKey& other) const {
  return nodes == other.nodes && tasks == other.tasks && user == other.user && tag == other.tag &&
         (!tag.empty() || (program == other.program && name == other.name));
}

std::size_t WorkloadKey::Hash::operator()(const WorkloadKey& key) const {
  const std::hash<std::string> hash;
  const std::size_t work = key.tag.empty() ? hash(key.program) * 31 + hash(key.name) : hash(key.tag);
  return ((hash(key.user) * 31 + work) * 31 + key.nodes) * 8191 + key.tasks;
}

Ending ending_of(std::string_view state) {
  if (state == "COMPLETED") return Ending::completed;
  if (state == "TIMEOUT") return Ending::timed_out;
  if (state == "FAILED") return Ending::failed;
  return state == "NODE_FAIL" || state == "BOOT_FAIL" ? Ending::node_failed : Ending::stopped;
}

std::string pattern_of(std::string_view name) {
  std::string pattern;
  for (const char each : name) {
    if (each < '0' || each > '9') {
      pattern += each;
    } else if (!pattern.ends_with('#')) {
      pattern += '#';
    }
  }
  return pattern;
}

bool WorkloadKey::covers(const std::string& job_name) const {
  return name == job_name || name == pattern_of(job_name);
}

void RunLog::add(RunRecord record) {
  const auto refuse = [&](std::string_view cause) {
    return Error(fmt::format("cannot learn from run {}: {}", record.id, cause));
  };
  for (const double seconds : {record.elapsed_seconds, record.wait_seconds}) {
    if (!std::isfinite(seconds) || seconds < 0) throw refuse(fmt::format("{} is not a duration", seconds));
  }

  const std::size_t first_node = nodes_.size();
  for (const std::string& name : record.nodes) nodes_.push_back(node_names_.add(name));
  std::sort(nodes_.begin() + first_node, nodes_.end());
  nodes_.erase(std::unique(nodes_.begin() + first_node, nodes_.end()), nodes_.end());
  const auto node_count = static_cast<std::uint32_t>(nodes_.size() - first_node);
  if (node_count > 0) record.workload.nodes = node_count;
  const std::uint32_t workload = workloads_.add(record.workload);

  runs_.push_back({.id = record.id,
                   .started_at = record.started_at,
                   .elapsed_seconds = record.elapsed_seconds,
                   .predicted_seconds = record.predicted_seconds,
                   .first_node = first_node,
                   .node_count = node_count,
                   .workload = workload,
                   .named_workload = workload,
                   .partition = partitions_.add(record.partition),
                   .changes = changes_.add(record.changes),
                   .wait_seconds = static_cast<float>(record.wait_seconds),
                   .time_limit_seconds = static_cast<float>(record.time_limit_seconds.value_or(0)),
                   .ending = record.ending,
                   .arm = record.arm,
                   .suspect_tier = record.suspect_tier});
}

void RunLog::sort_and_merge_workloads() {
  if (!std::ranges::is_sorted(runs_, {}, &LoggedRun::started_at)) {
    std::ranges::stable_sort(runs_, {}, &LoggedRun::started_at);
  }
  std::vector<bool> seen(workloads_.size());
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse
  for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
    if (seen[run->workload]) continue;
    seen[run->workload] = true;
    WorkloadKey key = workloads_[run->workload];
    if (key.tag.empty() && !key.program.empty()) {
      WorkloadKey unnamed = key;
      unnamed.program.clear();
      // With several programs under one name, a run that does not say which belongs to none of them.
      const auto [known, is_first] = only_program_.try_emplace(std::move(unnamed), run->workload);
      if (!is_first) known->second.reset();
    }
    key.program.clear();
    if (const std::uint32_t cpus = std::exchange(key.tasks, 0); cpus > 0)
      latest_cpus_.try_emplace(std::move(key), cpus);
  }
  std::vector<std::uint32_t> joined(workloads_.size());
  for (std::uint32_t index = 0; index < joined.size(); ++index)
    joined[index] = find_workload(workloads_[index]).value_or(index);
  for (LoggedRun& run : runs_) run.workload = run.named_workload = joined[run.workload];
}

std::optional<std::uint32_t> RunLog::find_workload(const WorkloadKey& key) const {
  WorkloadKey whole = key;
  if (const auto cpus = latest_cpus_.find(whole); cpus != latest_cpus_.end()) whole.tasks = cpus->second;
  const auto only = only_program_.find(whole);
  return only != only_program_.end() && only->second ? only->second : workloads_.find(whole);
}

RunRecord RunLog::record_of(const LoggedRun& run) const {
  RunRecord record{.id = run.id,
                   .workload = workloads_[run.named_workload],
                   .partition = partitions_[run.partition],
                   .started_at = run.started_at,
                   .elapsed_seconds = run.elapsed_seconds,
                   .wait_seconds = run.wait_seconds,
                   .ending = run.ending,
                   .arm = run.arm,
                   .changes = changes_of(run),
                   .suspect_tier = run.suspect_tier,
                   .predicted_seconds = run.predicted_seconds};
  if (run.time_limit_seconds > 0) record.time_limit_seconds = run.time_limit_seconds;
  for (const std::uint32_t node : nodes_of(run)) record.nodes.push_back(node_names_[node]);
  return record;
}

}  // namespace sadvise
