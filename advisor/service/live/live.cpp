#include "advisor/service/live/live.hpp"

#include <spdlog/spdlog.h>

#include <utility>

namespace sadvise::service {

Live::Live(const Config& config, db::Database& database, std::function<Snapshot()> read_snapshot,
           SetWeights set_weights)
    : settings(config),
      pause(config.database.string() + ".paused"),
      weights(std::move(set_weights), submissions),
      ledger(database, config.database.string() + ".spool", metrics),
      hints_directory(HintsDirectory::open(config.hints_directory)),
      read_snapshot_(std::move(read_snapshot)),
      monitor([this](Clock::time_point begun_at) { return observe(begun_at); }) {}

Books Live::books() const {
  const std::scoped_lock lock(books_mutex_);
  return books_;
}

void Live::set_books(Books books) {
  const std::scoped_lock lock(books_mutex_);
  books_ = std::move(books);
}

std::optional<Snapshot> Live::observe(Clock::time_point begun_at) {
  try {
    Snapshot snapshot = read_snapshot_();
    if (std::exchange(unreachable_, false)) spdlog::info("slurmctld answers again");
    weights.restore_site_weights(snapshot, begun_at);
    const std::vector<Submissions::Match> matches = submissions.match(snapshot, begun_at);
    for (const auto& [token, job] : matches)
      ledger.note_token({job->key.id, job->user_id}, token, /*is_guess=*/true);
    const bool plugin_asks = !settings.present()->off_everywhere();
    for (const SlurmJob* job : unasked_jobs.review(snapshot, submissions, plugin_asks, Clock::now()))
      weights.note_unasked_job(*job, Clock::now());
    weights.review_lease(snapshot, matches, Clock::now());
    return snapshot;
  } catch (const std::exception& error) {
    if (!std::exchange(unreachable_, true))
      spdlog::warn("{}; no job is steered until that works again", error.what());
    return std::nullopt;
  }
}

}  // namespace sadvise::service
