#include "advisor/service/live/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "advisor/formats/hostlist.hpp"
#include "advisor/service/profiles.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::service {
namespace {

/// Bounds memory while the database or the controller is away. Notes past it are lost; their jobs are not.
constexpr std::size_t max_notes = 100'000;
constexpr std::chrono::minutes max_wait_for_job{2};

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

void Ledger::add(Note note) {
  const std::scoped_lock lock(mutex_);
  if (notes_.size() < max_notes) notes_.push_back(std::move(note));
}

void Ledger::note_decision(Decision decision) {
  add({std::nullopt, [decision = std::move(decision)](db::Database& database, db::JobRow) {
         db::add_decision(database, decision);
       }});
}

void Ledger::note_token(Source source, std::string token, bool is_guess) {
  add({source, [=, token = std::move(token)](db::Database& database, db::JobRow job) {
         db::link_decision(database, job, token, source.user_id, is_guess);
       }});
}

void Ledger::note_step(Source source, StepRecord step) {
  add({source, [step = std::move(step)](db::Database& database, db::JobRow job) {
         db::save_step(database, job, step);
       }});
}

void Ledger::note_step_end(Source source, std::string step_id, double elapsed_seconds) {
  add({source, [=, step_id = std::move(step_id)](db::Database& database, db::JobRow job) {
         db::finish_step(database, job, step_id, elapsed_seconds);
       }});
}

void Ledger::note_profile(Source source, const protocol::StoreProfile& report) {
  add({source, [report](db::Database& database, db::JobRow job) { save_profile(database, job, report); }});
}

Ledger::Progress Ledger::write_jobs(db::Database& database, const Snapshot& snapshot) const {
  Progress progress;
  std::unordered_set<db::JobRow> rows;
  for (const SlurmJob& job : snapshot.jobs) {
    if (job.printed_id.empty()) continue;
    Written now{0,
                job.user_id,
                job.ended_at.has_value(),
                {job.key.submitted_at, job.key.restarts, job.printed_id, job.state}};
    const bool is_known = written_ && written_->contains(job.key.id);
    if (is_known && (job.state == "COMPLETING" || written_->at(job.key.id).mark == now.mark)) {
      now = written_->at(job.key.id);
    } else if (job.state == "COMPLETING") {
      continue;
    } else {
      now.row = db::save_job(database, record_of(job));
      if (job.started_at) progress.started.push_back(now.row);
      if (job.started_at && job.ended_at) progress.has_outcome = true;
    }
    rows.insert(now.row);
    progress.written.emplace(job.key.id, std::move(now));
  }

  const auto is_lost = [&](db::JobRow row) { return !rows.contains(row); };
  const bool may_have_missed_an_end = !written_ || std::ranges::any_of(*written_, [&](const auto& entry) {
    return !entry.second.has_ended && is_lost(entry.second.row);
  });
  if (may_have_missed_an_end && !snapshot.jobs_hidden)
    db::close_lost_jobs(database, snapshot.cluster, is_lost);
  return progress;
}

std::vector<Ledger::Note> Ledger::write_notes(db::Database& database, std::vector<Note>& notes,
                                              Clock::time_point now, Progress& progress) {
  std::vector<Note> waiting;
  for (Note& note : notes) {
    if (!note.source) {
      note.write(database, 0);
      continue;
    }
    const auto job = progress.written.find(note.source->job);
    if (job == progress.written.end()) {
      if (now - note.made_at < max_wait_for_job) waiting.push_back(std::move(note));
    } else if (job->second.user_id == note.source->user_id) {
      note.write(database, job->second.row);
      // srun may report its step's time after Slurm has ended the job.
      if (job->second.has_ended) progress.has_outcome = true;
    }
  }
  return waiting;
}

bool Ledger::write(db::Database& database, const Snapshot& snapshot, Clock::time_point now,
                   const OnStart& on_start) {
  std::vector<Note> notes;
  {
    const std::scoped_lock lock(mutex_);
    notes = notes_;
  }
  Progress progress;
  std::vector<Note> waiting;
  database.write([&](SQLite::Database&) {
    progress = write_jobs(database, snapshot);
    waiting = write_notes(database, notes, now, progress);
    if (!on_start || progress.started.empty()) return;
    // Read back, since the notes may have brought the job's tag.
    for (JobRecord& job : db::load_jobs(database, progress.started)) {
      if (job.tier) continue;
      on_start(job);
      db::note_start(database, job);
    }
  });
  written_ = std::move(progress.written);

  const std::scoped_lock lock(mutex_);
  std::move(notes_.begin() + std::ssize(notes), notes_.end(), std::back_inserter(waiting));
  notes_ = std::move(waiting);
  return progress.has_outcome;
}

}  // namespace sadvise::service
