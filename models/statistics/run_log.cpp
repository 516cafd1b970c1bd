#include "models/statistics/run_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/core/error.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

/// Nothing for a name without a number, or where a tag stands for the name.
std::optional<WorkloadKey> pattern_key(const WorkloadKey& key) {
  if (!key.tag.empty() || key.name.find_first_of("0123456789") == std::string::npos) return std::nullopt;
  WorkloadKey pattern = key;
  pattern.name = pattern_of(key.name);
  return pattern;
}

/// How far log time moves from one completed run of a pattern to the next.
class NameSteps {
 public:
  /// `same_name` is the last run before it with its very name, if any.
  void add(const LoggedRun& run, const LoggedRun* same_name) {
    const auto step_from = [&](const LoggedRun& other) {
      return std::abs(run.log_seconds() - other.log_seconds());
    };
    if (same_name != nullptr) within_names_.push_back(step_from(*same_name));
    if (latest_ != nullptr && latest_->workload != run.workload)
      between_names_.push_back(step_from(*latest_));
    latest_ = &run;
  }

  /// Where names repeat, another name must differ little more than a repeat does. Where they do not, the runs
  /// must be about as close as like runs on real logs are. The figures were chosen by judgement.
  bool show_the_same_work() const {
    constexpr std::size_t min_steps = 4;
    constexpr double max_usual_step = 0.5;
    if (between_names_.size() < min_steps) return false;
    if (within_names_.size() < std::max(min_steps, between_names_.size() / 4))
      return median(between_names_) <= max_usual_step;
    return median(between_names_) <= 1.5 * median(within_names_) + 0.02;
  }

 private:
  std::vector<double> within_names_;
  std::vector<double> between_names_;
  const LoggedRun* latest_ = nullptr;
};

}  // namespace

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

void RunLog::erase(std::span<const std::int64_t> ids) {
  std::erase_if(runs_, [&](const LoggedRun& run) { return std::ranges::binary_search(ids, run.id); });
}

RunLog RunLog::excerpt(std::span<const RunIndex> runs) const {
  RunLog result;
  result.workloads_ = workloads_.copy();
  result.node_names_ = node_names_.copy();
  result.partitions_ = partitions_.copy();
  result.changes_ = changes_.copy();
  for (const RunIndex index : runs) {
    const auto nodes = nodes_of(runs_[index]);
    result.runs_.emplace_back(runs_[index]).first_node = result.nodes_.size();
    result.nodes_.insert(result.nodes_.end(), nodes.begin(), nodes.end());
  }
  return result;
}

void RunLog::sort_and_merge_workloads() {
  const auto unsorted = std::ranges::is_sorted_until(runs_, {}, &LoggedRun::started_at);
  std::ranges::stable_sort(unsorted, runs_.end(), {}, &LoggedRun::started_at);
  std::ranges::inplace_merge(runs_, unsorted, {}, &LoggedRun::started_at);
  latest_cpus_.clear();
  only_program_.clear();
  pools_.clear();
  std::vector<bool> seen(workloads_.size());
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse
  for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
    if (seen[run->named_workload]) continue;
    seen[run->named_workload] = true;
    WorkloadKey key = workloads_[run->named_workload];
    if (key.tag.empty() && !key.program.empty()) {
      WorkloadKey unnamed = key;
      unnamed.program.clear();
      // With several programs under one name, a run that does not say which belongs to none of them.
      const auto [known, is_first] = only_program_.try_emplace(std::move(unnamed), run->named_workload);
      if (!is_first) known->second.reset();
    }
    key.program.clear();
    if (const std::uint32_t cpus = std::exchange(key.tasks, 0); cpus > 0)
      latest_cpus_.try_emplace(std::move(key), cpus);
  }
  std::vector<std::uint32_t> joined(workloads_.size());
  for (std::uint32_t index = 0; index < joined.size(); ++index)
    joined[index] = find_named_workload(workloads_[index]).value_or(index);
  for (LoggedRun& run : runs_) run.workload = run.named_workload = joined[run.named_workload];
  pool_numbered_names();
}

void RunLog::pool_numbered_names() {
  Workloads patterns;
  std::vector<std::optional<std::uint32_t>> pattern_of_workload(workloads_.size());
  for (std::uint32_t index = 0; index < workloads_.size(); ++index) {
    if (const auto key = pattern_key(workloads_[index])) pattern_of_workload[index] = patterns.add(*key);
  }
  std::vector<NameSteps> steps(patterns.size());
  std::vector<const LoggedRun*> latest_of_name(workloads_.size());
  for (const LoggedRun& run : runs_) {
    const auto pattern = pattern_of_workload[run.workload];
    if (!pattern || run.ending != Ending::completed) continue;
    steps[*pattern].add(run, std::exchange(latest_of_name[run.workload], &run));
  }
  std::vector<std::optional<std::uint32_t>> pools(patterns.size());
  for (std::uint32_t pattern = 0; pattern < pools.size(); ++pattern) {
    if (steps[pattern].show_the_same_work())
      pools[pattern] = *pools_.insert(workloads_.add(patterns[pattern])).first;
  }
  for (LoggedRun& run : runs_) {
    if (const auto pattern = pattern_of_workload[run.workload])
      run.workload = pools[*pattern].value_or(run.workload);
  }
}

std::optional<std::uint32_t> RunLog::find_workload(const WorkloadKey& key) const {
  const auto named = find_named_workload(key);
  const auto pattern = pools_.empty() ? std::nullopt : pattern_key(named ? workloads_[*named] : key);
  const auto pool = pattern ? workloads_.find(*pattern) : std::nullopt;
  return pool && pools_.contains(*pool) ? pool : named;
}

std::optional<std::uint32_t> RunLog::find_named_workload(const WorkloadKey& key) const {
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
