#include "advisor/jobs/job_service.hpp"

#include <spdlog/spdlog.h>

#include <utility>

namespace sadvise::jobs {

JobService::JobService(const Config& config, db::Database& database, std::function<Snapshot()> read_snapshot,
                       SetWeights set_weights, ClusterMonitor::ReadStep read_step)
    : settings(config),
      pause(config.database.string() + ".paused"),
      weights(std::move(set_weights), submissions),
      lease_(weights, [this](Clock::time_point until) { monitor.watch_closely(until); }),
      records(database, config.database.string() + ".spool", metrics),
      hints_directory(HintsDirectory::open(config.hints_directory)),
      read_snapshot_(std::move(read_snapshot)),
      monitor([this](Clock::time_point begun_at) { return observe(begun_at); }, std::move(read_step)) {}

void JobService::record_cluster_changes() {
  const auto view = monitor.latest();
  std::unique_lock lock(guesses_mutex_);
  const auto guesses = std::exchange(guessed_tokens_, {});
  lock.unlock();
  for (const auto& [source, token] : guesses) records.record_token(source, token, /*is_guess=*/true);
  if (view && std::exchange(last_recorded_view_, view->begun_at) != view->begun_at)
    records.see(view->snapshot);
}

DatabaseStatus JobService::database_status() const {
  const std::scoped_lock lock(status_mutex_);
  return database_status_;
}

void JobService::set_database_status(DatabaseStatus database_status) {
  const std::scoped_lock lock(status_mutex_);
  database_status_ = std::move(database_status);
}

std::optional<std::string> JobService::slurm_problem() const {
  const std::scoped_lock lock(status_mutex_);
  return slurm_problem_;
}

std::optional<std::string> JobService::exchange_slurm_problem(std::optional<std::string> problem) {
  const std::scoped_lock lock(status_mutex_);
  return std::exchange(slurm_problem_, std::move(problem));
}

std::optional<Snapshot> JobService::observe(Clock::time_point begun_at) {
  try {
    Snapshot snapshot = read_snapshot_();
    if (exchange_slurm_problem(std::nullopt)) spdlog::info("slurmctld answers again");
    const NewJobs jobs{
        submissions.match(snapshot, begun_at),
        unasked_jobs.review(snapshot, submissions, !settings.present()->off_everywhere(), Clock::now())};
    steering.on_snapshot(snapshot, begun_at, jobs);
    incomplete_nodes.see(snapshot, Clock::now());
    const std::scoped_lock lock(guesses_mutex_);
    for (const auto& [token, job] : jobs.matched)
      guessed_tokens_.push_back({{job->key.id, job->user_id}, token});
    return snapshot;
  } catch (const std::exception& error) {
    if (!exchange_slurm_problem(error.what()))
      spdlog::warn("{}; no job is steered until that works again", error.what());
    return std::nullopt;
  }
}

}  // namespace sadvise::jobs
