#include "advisor/service/live/ledger.hpp"

#include <ctime>
#include <set>

#include "advisor/formats/text.hpp"
#include "advisor/service/live/metrics.hpp"
#include "advisor/service/profiles.hpp"
#include "db/upkeep_queries.hpp"

namespace sadvise::service {
namespace {

using protocol::Note;

constexpr std::size_t max_batch_notes = 5000;
constexpr UnixTime max_wait_for_job_seconds = 120;
/// Ids are used again, so a note is not for a run that was over this long before it.
constexpr UnixTime max_lateness_seconds = 600;

/// A damaged line must not hold up those that follow.
std::optional<Note> read_note(const std::string& line) {
  try {
    return protocol::decode<Note>(line);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::uint32_t newest_job_in(db::Database& database, const Spool& spool) {
  std::uint32_t newest = db::newest_slurm_id(database);
  for (const Spool::Entry& entry : spool.after(0, spool.backlog())) {
    if (const auto note = read_note(entry.line); note && note->run) newest = std::max(newest, note->job);
  }
  return newest;
}

}  // namespace

/// The work of one transaction. It changes nothing of the ledger's, since the transaction may fail.
class Ledger::Batch {
 public:
  explicit Batch(db::Database& database) : database_(database) {}

  /// Returns false if the note must wait for its job.
  bool write(const Note& note) {
    if (note.decision) db::add_decision(database_, *note.decision);
    if (note.run) write_run(*note.run, note);
    return note.decision || note.run || write_on_job(note);
  }

  /// Returns those that must wait.
  Waiting write_all(const std::vector<Spool::Entry>& entries, Losses& losses) {
    Waiting waiting;
    for (const auto& [number, line] : entries) {
      std::optional<Note> note = read_note(line);
      if (!note) ++losses[Loss::spool_gap];
      if (note && !write(*note)) waiting.emplace(number, std::move(*note));
    }
    return waiting;
  }

  void describe_starts(const OnStart& on_start) {
    // Read back, since the notes may have brought the job's tag.
    for (JobRecord& job : db::load_jobs(database_, started_)) {
      if (job.tier) continue;
      on_start(job);
      db::note_start(database_, job);
    }
  }

  bool has_shown(std::uint32_t job) const { return shown_.contains(job); }
  bool has_outcome() const { return has_outcome_; }

 private:
  void write_run(const JobRecord& run, const Note& note) {
    const db::JobRow row = db::save_job(database_, run);
    db::note_owner(database_, row, note.user_id, run.user);
    if (note.resumption) db::add_resumption(database_, row, *note.resumption);
    shown_.insert(note.job);
    // After a restore, today's model and tier say nothing about an old start.
    if (run.started_at && std::time(nullptr) - note.made_at < max_lateness_seconds) started_.push_back(row);
    if (run.elapsed_seconds) has_outcome_ = true;
  }

  bool write_on_job(const Note& note) {
    const auto run = db::find_run(database_, note.job, note.made_at - max_lateness_seconds,
                                  note.step_end ? note.step_end->id : "");
    if (!run) return false;
    if (run->user_id != note.user_id) return true;
    if (note.token)
      db::link_decision(database_, run->row, note.token->token, note.user_id, note.token->is_guess);
    if (note.step) db::save_step(database_, run->row, *note.step);
    if (note.confirmation)
      db::confirm_step(database_, run->row, note.confirmation->id, note.confirmation->has_hints);
    if (note.step_end)
      db::finish_step(database_, run->row, note.step_end->id, note.step_end->elapsed_seconds);
    if (note.profile) {
      const auto report = protocol::decode<protocol::StoreProfile>(*note.profile);
      save_profile(database_, run->row, report);
      db::confirm_step(database_, run->row, report.step, /*has_hints=*/true);
    }
    // srun may report its step's time after Slurm has ended the job, and a profile serves the job's next
    // step.
    if (run->has_ended || note.profile) has_outcome_ = true;
    return true;
  }

  db::Database& database_;
  std::set<std::uint32_t> shown_;
  std::vector<db::JobRow> started_;
  bool has_outcome_ = false;
};

Ledger::Ledger(db::Database& database, const std::filesystem::path& spool, Metrics& metrics,
               Spool::Limits limits)
    : database_(database),
      metrics_(metrics),
      spool_(spool, db::load_spool_position(database), limits),
      watch_(newest_job_in(database, spool_), spool_.last_touched_at()),
      opened_at_(std::time(nullptr)),
      taken_through_(db::load_spool_position(database)) {
  if (spool_.missing_at_start() > 0) unsaved_losses_[Loss::spool_gap] = spool_.missing_at_start();
}

bool Ledger::add(Note note) {
  note.made_at = std::time(nullptr);
  if (spool_.append(protocol::encode(note))) return true;
  ++overflowed_;
  return false;
}

void Ledger::add_for_good(Note note) {
  if (!add(std::move(note)))
    throw Error("cannot keep the outcome: too many are waiting for the database", Fault::unavailable);
  spool_.sync();
}

void Ledger::note_decision(Decision decision) {
  metrics_.count_decision("nodes", decision.advice);
  add({.decision = std::move(decision)});
}

void Ledger::note_token(Source source, std::string token, bool is_guess) {
  add({.job = source.job, .user_id = source.user_id, .token = {{std::move(token), is_guess}}});
}

void Ledger::note_step(Source source, StepRecord step) {
  metrics_.count_decision("order", step.order);
  metrics_.count_decision("hints", step.hints);
  add({.job = source.job, .user_id = source.user_id, .step = std::move(step)});
}

void Ledger::note_confirmation(Source source, protocol::StepConfirmation confirmation) {
  add({.job = source.job, .user_id = source.user_id, .confirmation = std::move(confirmation)});
}

void Ledger::note_step_end(Source source, std::string step_id, double elapsed_seconds) {
  add_for_good(
      {.job = source.job, .user_id = source.user_id, .step_end = {{std::move(step_id), elapsed_seconds}}});
}

void Ledger::note_profile(Source source, const protocol::StoreProfile& report) {
  add_for_good({.job = source.job, .user_id = source.user_id, .profile = protocol::encode(report)});
}

void Ledger::see(const Snapshot& snapshot) {
  const std::scoped_lock lock(storing_);
  JobWatch::News news = watch_.compare(snapshot);
  for (auto& [run, user_id, resumption] : news.changed) {
    // An older job has asked an earlier daemon.
    if (run.node_count > 1 && run.elapsed_seconds && run.name != probe_job_name &&
        run.submitted_at > opened_at_)
      metrics_.count_parallel_job();
    const std::uint32_t id = run.raw_id.value_or(parse_count(run.id).value_or(0));
    add({.job = id, .user_id = user_id, .run = std::move(run), .resumption = resumption});
  }
  if (news.unseen_jobs > 0) unsaved_losses_[Loss::unseen_job] += news.unseen_jobs;
  if (news.may_have_missed_an_end && !snapshot.jobs_hidden) has_lost_jobs_ = true;
  cluster_ = snapshot.cluster;
  last_snapshot_at_ = snapshot.taken_at;
  spool_.touch();
}

bool Ledger::store(const OnStart& on_start) {
  const std::scoped_lock lock(storing_);
  if (const std::uint64_t count = overflowed_.exchange(0); count > 0)
    unsaved_losses_[Loss::overflow] += count;
  bool has_outcome = false;
  for (bool is_last = false; !is_last;) {
    const std::vector<Spool::Entry> entries = spool_.after(taken_through_, max_batch_notes);
    is_last = entries.size() < max_batch_notes;
    if (store_batch(entries, is_last, on_start)) has_outcome = true;
  }
  return has_outcome;
}

bool Ledger::store_batch(const std::vector<Spool::Entry>& entries, bool is_last, const OnStart& on_start) {
  const auto has_expired = [&](const Note& note) {
    return is_last && last_snapshot_at_ - note.made_at > max_wait_for_job_seconds;
  };
  const bool is_due = has_lost_jobs_ || !unsaved_losses_.empty() ||
                      (!waiting_.empty() && has_expired(waiting_.begin()->second));
  if (entries.empty() && !is_due) return false;

  Batch batch(database_);
  Losses losses = unsaved_losses_;
  Waiting arrived;
  std::set<std::uint64_t> settled;
  const std::uint64_t taken_through = entries.empty() ? taken_through_ : entries.back().number;
  std::uint64_t stored_through = taken_through;
  database_.write([&](SQLite::Database&) {
    arrived = batch.write_all(entries, losses);
    for (const Waiting* notes : {&waiting_, &arrived}) {
      for (const auto& [number, note] : *notes) {
        if (batch.has_shown(note.job) && batch.write(note)) {
          settled.insert(number);
        } else if (has_expired(note)) {
          settled.insert(number);
          ++losses[Loss::unconfirmed_note];
        } else {
          stored_through = std::min(stored_through, number - 1);
        }
      }
    }
    if (on_start) batch.describe_starts(on_start);
    if (is_last && has_lost_jobs_)
      db::close_lost_jobs(database_, cluster_, [&](const JobRecord& run) { return watch_.end_of(run); });
    db::add_losses(database_, losses);
    db::save_spool_position(database_, stored_through);
  });

  waiting_.merge(arrived);
  for (const std::uint64_t number : settled) waiting_.erase(number);
  taken_through_ = taken_through;
  has_lost_jobs_ = has_lost_jobs_ && !is_last;
  unsaved_losses_.clear();
  spool_.mark_stored(stored_through);
  return batch.has_outcome();
}

}  // namespace sadvise::service
