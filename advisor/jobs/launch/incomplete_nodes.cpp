#include "advisor/jobs/launch/incomplete_nodes.hpp"

namespace sadvise::jobs {

void IncompleteNodes::add(std::uint32_t job, const std::vector<std::string>& nodes, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_node_, [&](const auto& entry) { return entry.second.expires_at <= now; });
  for (const std::string& node : nodes) by_node_[node] = {job, now + kept_for};
}

void IncompleteNodes::clear() {
  const std::scoped_lock lock(mutex_);
  by_node_.clear();
}

std::map<std::string, std::uint32_t> IncompleteNodes::jobs_by_node(Clock::time_point now) const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::uint32_t> jobs;
  for (const auto& [node, report] : by_node_) {
    if (now < report.expires_at) jobs.emplace(node, report.job);
  }
  return jobs;
}

std::optional<std::uint32_t> IncompleteNodes::job_on_any_of(const std::vector<std::string>& nodes,
                                                            Clock::time_point now) const {
  const std::scoped_lock lock(mutex_);
  for (const std::string& node : nodes) {
    const auto found = by_node_.find(node);
    if (found != by_node_.end() && now < found->second.expires_at) return found->second.job;
  }
  return std::nullopt;
}

}  // namespace sadvise::jobs
