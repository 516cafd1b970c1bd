#include "advisor/jobs/record/job_record_writer.hpp"

#include <algorithm>
#include <ctime>
#include <map>
#include <set>

#include "advisor/formats/measurements/profile_lines.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/jobs/metrics.hpp"
#include "advisor/jobs/record/preload_outcome.hpp"
#include "db/maintenance_queries.hpp"
#include "db/network_queries.hpp"
#include "db/node_time_queries.hpp"
#include "db/profile_queries.hpp"

namespace sadvise::jobs {
namespace {

using protocol::JobEvent;

constexpr std::size_t max_batch_events = 5000;
constexpr UnixTime max_wait_for_job_seconds = 120;
/// Ids are used again, so an event is not for a run that was over this long before it.
constexpr UnixTime max_lateness_seconds = 600;

/// A damaged line must not hold up those that follow.
std::optional<JobEvent> read_event(const std::string& line) {
  try {
    return protocol::decode<JobEvent>(line);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::uint32_t newest_job_in(db::Database& database, const Spool& spool) {
  std::uint32_t newest = db::newest_slurm_id(database);
  for (const Spool::Entry& entry : spool.after(0, spool.backlog())) {
    if (const auto event = read_event(entry.line); event && event->run) newest = std::max(newest, event->job);
  }
  return newest;
}

}  // namespace

/// The work of one transaction. It changes nothing of the writer's, since the transaction may fail.
class JobRecordWriter::Batch {
 public:
  /// `waiting` must outlive it.
  Batch(db::Database& database, const Waiting& waiting) : database_(database) {
    for (const Waiting::value_type& event : waiting) unwritten_.emplace(event.second.job, &event);
  }

  /// Events that have waited for their job follow its record at once, so that a job's events keep their
  /// order.
  void write_all(const std::vector<Spool::Entry>& entries, Losses& losses) {
    for (const auto& [number, line] : entries) {
      std::optional<JobEvent> event = read_event(line);
      if (!event) {
        ++losses[Loss::spool_gap];
      } else if (const std::uint32_t job = event->job; !write(*event)) {
        unwritten_.emplace(job, &*arrived_.emplace(number, std::move(*event)).first);
      } else if (event->run) {
        write_waiting(job);
      }
    }
  }

  /// Calls `visit` with the number and the event of each, old or new, that has not found its job.
  template <class Visit>
  void for_each_unwritten(Visit visit) const {
    for (const auto& [job, event] : unwritten_) visit(event->first, event->second);
  }
  /// The new events that had to wait, if only for a later one of the batch.
  Waiting& arrived() { return arrived_; }

  void describe_starts(const OnStart& on_start) {
    if (!on_start) return;
    // Read back, since the events may have brought the job's tag.
    for (JobRecord& job : db::load_jobs(database_, started_)) {
      if (job.tier) continue;
      on_start(job);
      db::record_start(database_, job);
    }
  }

  bool has_outcome() const { return has_outcome_; }
  bool has_timings() const { return has_timings_; }

 private:
  /// Returns false if the event must wait for its job.
  bool write(const JobEvent& event) {
    if (event.decision) db::add_decision(database_, *event.decision);
    if (event.run) write_run(*event.run, event);
    return event.decision || event.run || write_on_job(event);
  }

  void write_waiting(std::uint32_t job) {
    for (auto [each, end] = unwritten_.equal_range(job); each != end;)
      each = write(each->second->second) ? unwritten_.erase(each) : std::next(each);
  }

  void write_run(const JobRecord& run, const JobEvent& event) {
    const db::JobRow row = db::save_job(database_, run);
    db::record_owner(database_, row, event.user_id, run.user);
    if (event.resumption) db::add_resumption(database_, row, *event.resumption);
    // After a restore, today's model and tier say nothing about an old start.
    if (run.started_at && std::time(nullptr) - event.made_at < max_lateness_seconds) started_.push_back(row);
    if (run.elapsed_seconds) has_outcome_ = true;
  }

  bool write_on_job(const JobEvent& event) {
    const auto run = db::find_run(database_, event.job, event.made_at - max_lateness_seconds,
                                  event.step_end ? event.step_end->id : "",
                                  event.start ? std::optional(event.start->restarts) : std::nullopt);
    if (!run) return false;
    if (run->user_id != event.user_id) return true;
    if (event.token)
      db::link_decision(database_, run->row, event.token->token, event.user_id, event.token->is_guess);
    if (event.start)
      db::add_start_decision(database_, run->row, event.start->decision, event.start->submission_token);
    if (event.step) db::save_step(database_, run->row, *event.step);
    if (event.confirmation)
      db::confirm_step(database_, run->row, event.confirmation->id, event.confirmation->has_hints);
    if (event.step_end)
      db::finish_step(database_, run->row, event.step_end->id, event.step_end->elapsed_seconds);
    if (event.profile)
      write_profile(run->row, protocol::decode<protocol::StoreProfile>(*event.profile), event.made_at);
    // srun may report its step's time after Slurm has ended the job, and a profile serves the job's next
    // step.
    if (run->has_ended || event.profile) has_outcome_ = true;
    return true;
  }

  void write_profile(db::JobRow row, const protocol::StoreProfile& report, UnixTime made_at) {
    const Profile profile = read_profile(report.lines);
    db::save_profile(database_, row, report.step, profile, report.lines);
    db::save_node_times(database_, row, report.step, profile);
    db::confirm_step(database_, row, report.step, /*has_hints=*/true);
    for (JobRecord& job : db::load_jobs(database_, {row})) {
      const auto step = std::ranges::find(job.steps, report.step, &StepRecord::id);
      if (step == job.steps.end()) continue;
      note_used_choices(*step, profile);
      db::save_step(database_, row, *step);
      const std::vector<Timing> timings = timings_of(job, *step, profile);
      if (timings.empty()) continue;
      db::add_timings(database_, timings, made_at);
      has_timings_ = true;
    }
  }

  db::Database& database_;
  Waiting arrived_;
  /// By job, and for each in the spool's order.
  std::multimap<std::uint32_t, const Waiting::value_type*> unwritten_;
  std::vector<db::JobRow> started_;
  bool has_outcome_ = false;
  bool has_timings_ = false;
};

JobRecordWriter::JobRecordWriter(db::Database& database, const std::filesystem::path& spool, Metrics& metrics,
                                 Spool::Limits limits)
    : database_(database),
      metrics_(metrics),
      spool_(spool, db::load_spool_position(database), limits),
      opened_at_(std::time(nullptr)),
      watch_(newest_job_in(database, spool_), spool_.last_touched_at()),
      taken_through_(db::load_spool_position(database)) {
  if (spool_.missing_at_start() > 0) unsaved_losses_[Loss::spool_gap] = spool_.missing_at_start();
}

bool JobRecordWriter::add(JobEvent event) {
  event.made_at = std::time(nullptr);
  if (spool_.append(protocol::encode(event))) return true;
  ++overflowed_;
  return false;
}

void JobRecordWriter::add_durably(JobEvent event) {
  if (!add(std::move(event)))
    throw Error("cannot keep the outcome: too many are waiting for the database", Fault::unavailable);
  spool_.sync();
}

void JobRecordWriter::record_decision(Decision decision) {
  metrics_.count_decision("nodes", decision.advice);
  add({.decision = std::move(decision)});
}

void JobRecordWriter::record_start(std::uint32_t job, protocol::StartDecision start) {
  metrics_.count_decision("selector", start.decision.advice);
  const std::uint32_t owner = start.decision.user_id;
  add({.job = job, .user_id = owner, .start = std::move(start)});
}

void JobRecordWriter::record_token(Source source, std::string token, bool is_guess) {
  add({.job = source.job, .user_id = source.user_id, .token = {{std::move(token), is_guess}}});
}

void JobRecordWriter::record_step(Source source, StepRecord step) {
  metrics_.count_decision("order", step.order);
  metrics_.count_decision("hints", step.hints);
  add({.job = source.job, .user_id = source.user_id, .step = std::move(step)});
}

void JobRecordWriter::record_confirmation(Source source, protocol::StepConfirmation confirmation) {
  add({.job = source.job, .user_id = source.user_id, .confirmation = std::move(confirmation)});
}

void JobRecordWriter::record_step_end(Source source, std::string step_id, double elapsed_seconds) {
  add_durably(
      {.job = source.job, .user_id = source.user_id, .step_end = {{std::move(step_id), elapsed_seconds}}});
}

void JobRecordWriter::record_profile(Source source, const protocol::StoreProfile& report) {
  add_durably({.job = source.job, .user_id = source.user_id, .profile = protocol::encode(report)});
}

void JobRecordWriter::see(const Snapshot& snapshot) {
  const std::scoped_lock lock(watching_);
  JobWatch::News news = watch_.compare(snapshot);
  for (auto& [run, user_id, resumption] : news.changed) {
    // A job submitted before this daemon started sent its request to the previous one, so it is not counted.
    if (run.node_count > 1 && run.elapsed_seconds && run.name != probe_job_name &&
        run.submitted_at > opened_at_)
      metrics_.count_parallel_job();
    const std::uint32_t id = run.raw_id.value_or(parse_count(run.id).value_or(0));
    add({.job = id, .user_id = user_id, .run = std::move(run), .resumption = resumption});
  }
  observed_.unseen_jobs += news.unseen_jobs;
  if (news.may_have_missed_an_end && !snapshot.jobs_hidden) observed_.has_lost_jobs = true;
  observed_.cluster = snapshot.cluster;
  observed_.taken_at = snapshot.taken_at;
  spool_.touch();
}

void JobRecordWriter::take_observed() {
  const std::scoped_lock lock(watching_);
  if (observed_.unseen_jobs > 0) unsaved_losses_[Loss::unseen_job] += std::exchange(observed_.unseen_jobs, 0);
  if (std::exchange(observed_.has_lost_jobs, false)) has_lost_jobs_ = true;
  cluster_ = observed_.cluster;
  last_snapshot_at_ = observed_.taken_at;
}

bool JobRecordWriter::store(const OnStart& on_start) {
  const std::scoped_lock lock(storing_);
  take_observed();
  if (const std::uint64_t count = overflowed_.exchange(0); count > 0)
    unsaved_losses_[Loss::overflow] += count;
  bool has_outcome = false;
  for (bool is_last = false; !is_last;) {
    const std::vector<Spool::Entry> entries = spool_.after(taken_through_, max_batch_events);
    is_last = entries.size() < max_batch_events;
    if (store_batch(entries, is_last, on_start)) has_outcome = true;
  }
  return has_outcome;
}

bool JobRecordWriter::store_batch(const std::vector<Spool::Entry>& entries, bool is_last,
                                  const OnStart& on_start) {
  const auto has_expired = [&](const JobEvent& event) {
    return is_last && last_snapshot_at_ - event.made_at > max_wait_for_job_seconds;
  };
  const bool is_due = has_lost_jobs_ || !unsaved_losses_.empty() ||
                      (!waiting_.empty() && has_expired(waiting_.begin()->second));
  if (entries.empty() && !is_due) return false;

  Batch batch(database_, waiting_);
  Losses losses = unsaved_losses_;
  std::set<std::uint64_t> still_waiting;
  const std::uint64_t taken_through = entries.empty() ? taken_through_ : entries.back().number;
  std::uint64_t stored_through = taken_through;
  database_.write([&](db::Connection&) {
    batch.write_all(entries, losses);
    batch.for_each_unwritten([&](std::uint64_t number, const JobEvent& event) {
      if (has_expired(event)) {
        ++losses[Loss::unconfirmed_note];
      } else {
        still_waiting.insert(number);
      }
    });
    if (!still_waiting.empty()) stored_through = *still_waiting.begin() - 1;
    batch.describe_starts(on_start);
    if (is_last && has_lost_jobs_) {
      db::close_lost_jobs(database_, cluster_, [&](const JobRecord& run) {
        const std::scoped_lock lock(watching_);
        return watch_.end_of(run);
      });
    }
    db::add_losses(database_, losses);
    db::save_spool_position(database_, stored_through);
  });

  waiting_.merge(batch.arrived());
  std::erase_if(waiting_, [&](const auto& event) { return !still_waiting.contains(event.first); });
  taken_through_ = taken_through;
  has_lost_jobs_ = has_lost_jobs_ && !is_last;
  unsaved_losses_.clear();
  spool_.mark_stored(stored_through);
  if (batch.has_timings()) has_new_timings_ = true;
  return batch.has_outcome();
}

}  // namespace sadvise::jobs
