#include "advisor/jobs/record/job_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::jobs {
namespace {

/// Snapshots are at most 30 s apart while slurmctld answers.
constexpr UnixTime outage_seconds = 60;

JobRecord record_of(const SlurmJob& job) {
  JobRecord record{.cluster = job.key.cluster,
                   .id = job.printed_id,
                   .submitted_at = job.key.submitted_at,
                   .restarts = job.key.restarts,
                   .name = job.name,
                   .user = user_name(job.user_id),
                   .account = job.account,
                   .partition = fmt::format("{}", fmt::join(job.partitions, ",")),
                   .state = job.state,
                   .started_at = job.started_at,
                   .time_limit_seconds = job.time_limit_seconds,
                   .nodes = compress_hostlist(job.nodes),
                   .node_count = job.node_count,
                   .tasks = job.tasks};
  if (job.printed_id != std::to_string(job.key.id)) record.raw_id = job.key.id;
  record.cpus = job.cpus;
  if (job.started_at && job.ended_at)
    record.elapsed_seconds = static_cast<double>(*job.ended_at - *job.started_at - job.suspended_seconds);
  return record;
}

}  // namespace

JobWatch::News JobWatch::compare(const Snapshot& snapshot) {
  News news{.may_have_missed_an_end = std::exchange(is_first_, false), .unseen_jobs = count_unseen(snapshot)};
  std::unordered_map<std::string, Seen> present;
  for (const SlurmJob& job : snapshot.jobs) {
    if (job.printed_id.empty()) continue;
    const Seen now{job.key.submitted_at,     job.key.restarts, job.state,
                   job.ended_at.has_value(), job.resumed_at,   time_of_requeue(job, snapshot.taken_at)};
    const auto before = seen_.find(job.printed_id);
    const bool is_known = before != seen_.end() && before->second.is_run(now);
    // While it is COMPLETING, Slurm tells neither how it ended nor all its nodes.
    if (job.state == "COMPLETING") {
      present.emplace(job.printed_id, Seen{now.submitted_at, now.restarts, {}, false, {}, now.requeued_at});
      continue;
    }
    if (!is_known || before->second.state != now.state || before->second.resumed_at != now.resumed_at) {
      news.changed.push_back({record_of(job), job.user_id});
      if (job.resumed_at) news.changed.back().resumption = {*job.resumed_at, job.suspended_seconds};
    }
    present.emplace(job.printed_id, now);
  }
  for (const auto& [id, before] : seen_) {
    const auto now = present.find(id);
    if (!before.has_ended && (now == present.end() || !now->second.is_run(before)))
      news.may_have_missed_an_end = true;
  }
  seen_ = std::move(present);
  watched_until_ = snapshot.taken_at;
  return news;
}

// A requeue raises the restart count at once. The job gets a new submit time when its nodes have cleaned up,
// and Slurm keeps no other trace of the run's end.
std::optional<UnixTime> JobWatch::time_of_requeue(const SlurmJob& job, UnixTime now) const {
  if (job.key.restarts == 0) return std::nullopt;
  const auto before = seen_.find(job.printed_id);
  if (before != seen_.end() && before->second.restarts == job.key.restarts) return before->second.requeued_at;
  return job.state == "COMPLETING" ? now : job.key.submitted_at;
}

std::uint64_t JobWatch::count_unseen(const Snapshot& snapshot) {
  if (snapshot.taken_at - watched_until_ > outage_seconds) had_outage_ = true;
  std::uint32_t newest = newest_id_;
  std::uint64_t newer_jobs = 0;
  for (const SlurmJob& job : snapshot.jobs) {
    newest = std::max(newest, job.key.id);
    if (job.key.id > newest_id_) ++newer_jobs;
  }
  if (newer_jobs == 0) return 0;
  const std::uint32_t last = std::exchange(newest_id_, newest);
  // In a federation the upper bits of an id name a cluster, and a missing job may have run on another.
  constexpr std::uint32_t first_federated_id = 1U << 26U;
  const bool can_tell =
      std::exchange(had_outage_, false) && last != 0 && !snapshot.jobs_hidden && newest < first_federated_id;
  return can_tell ? newest - last - newer_jobs : 0;
}

std::optional<RunEnd> JobWatch::end_of(const JobRecord& run) const {
  const auto found = seen_.find(run.id);
  if (found == seen_.end()) return RunEnd{"UNKNOWN"};
  const Seen& now = found->second;
  if (now.is_run({run.submitted_at, run.restarts})) return std::nullopt;
  if (now.restarts <= run.restarts) return RunEnd{"UNKNOWN"};
  return RunEnd{"REQUEUED", now.restarts == run.restarts + 1 ? now.requeued_at : std::nullopt};
}

}  // namespace sadvise::jobs
