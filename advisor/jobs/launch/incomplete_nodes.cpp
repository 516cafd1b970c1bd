#include "advisor/jobs/launch/incomplete_nodes.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "advisor/formats/text/hostlist.hpp"

namespace sadvise::jobs {

void IncompleteNodes::add(std::uint32_t job) {
  const std::scoped_lock lock(mutex_);
  reported_jobs_.insert(job);
}

void IncompleteNodes::see(const Snapshot& snapshot, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_node_, [&](const auto& entry) { return entry.second.expires_at <= now; });
  if (reported_jobs_.empty()) return;
  const std::set<std::uint32_t> reported = std::exchange(reported_jobs_, {});
  for (const SlurmJob& job : snapshot.jobs) {
    if (!reported.contains(job.key.id)) continue;
    if (job.pending()) reported_jobs_.insert(job.key.id);
    if (std::ranges::all_of(job.nodes, [&](const std::string& node) { return by_node_.contains(node); }))
      continue;
    for (const std::string& node : job.nodes) by_node_[node] = {job.key.id, now + kept_for};
    spdlog::warn(
        "some ranks of job {} lacked the preload, so {} go without it for {} hours; run `sadvise doctor`",
        job.key.id, compress_hostlist(job.nodes), kept_for.count());
  }
}

void IncompleteNodes::clear() {
  const std::scoped_lock lock(mutex_);
  by_node_.clear();
}

std::map<std::string, std::uint32_t> IncompleteNodes::jobs_by_node() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::uint32_t> jobs;
  for (const auto& [node, report] : by_node_) jobs.emplace(node, report.job);
  return jobs;
}

std::optional<std::uint32_t> IncompleteNodes::job_on_any_of(const std::vector<std::string>& nodes) const {
  const std::scoped_lock lock(mutex_);
  for (const std::string& node : nodes) {
    if (const auto found = by_node_.find(node); found != by_node_.end()) return found->second.job;
  }
  return std::nullopt;
}

}  // namespace sadvise::jobs
