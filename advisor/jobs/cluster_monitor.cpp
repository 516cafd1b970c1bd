#include "advisor/jobs/cluster_monitor.hpp"

#include <algorithm>
#include <utility>

#include "advisor/decide/slurm_model/step_managers.hpp"
#include "models/core/error.hpp"

namespace sadvise::jobs {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration shortest_usual_period = 1s;
constexpr Clock::duration close_period = 200ms;
constexpr Clock::duration longest_period = 30s;

/// Between readings, a large or busy controller is left alone for this many times as long as one took.
constexpr int rest_per_reading_time = 10;

/// Under rl_enable, a reading makes two calls. The usual readings get half of what is allowed, and extra ones
/// a third. The rest is for the tables that seldom change, and for routine probes.
RateLimiter extra_readings_within(const std::optional<CallLimit>& limit) {
  constexpr int burst = 20;
  constexpr Clock::duration interval = 500ms;
  if (!limit) return {burst, interval};
  return {static_cast<int>(std::min<std::uint32_t>(burst, limit->burst / 3)),
          std::max<Clock::duration>(interval, 6 * limit->interval)};
}

Clock::duration usual_period_within(const std::optional<CallLimit>& limit) {
  return limit ? std::max<Clock::duration>(shortest_usual_period, 4 * limit->interval)
               : shortest_usual_period;
}

}  // namespace

const SlurmJob* ClusterView::find_job(std::uint32_t id) const {
  const auto found = std::ranges::find(snapshot.jobs, id, [](const SlurmJob& job) { return job.key.id; });
  return found == snapshot.jobs.end() ? nullptr : &*found;
}

ClusterMonitor::ClusterMonitor(Read read, ReadStep read_step)
    : read_(std::move(read)),
      read_step_(std::move(read_step)),
      extra_readings_(extra_readings_within(std::nullopt)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Clock::duration ClusterMonitor::period() const {
  return std::max(std::min(rest_per_reading_time * reading_time_, longest_period),
                  usual_period_within(call_limit_));
}

Clock::duration ClusterMonitor::usual_period() const {
  const std::scoped_lock lock(mutex_);
  return period();
}

bool ClusterMonitor::is_reading_due(Clock::time_point rested_from) {
  const Clock::time_point now = Clock::now();
  if (wanted_ || now >= rested_from + period()) return true;
  return now < watched_until_ &&
         now >= rested_from + std::max(close_period, rest_per_reading_time * reading_time_) &&
         (!call_limit_ || extra_readings_.take(now));
}

void ClusterMonitor::keep_to(const std::optional<CallLimit>& limit) {
  if (std::exchange(call_limit_, limit) != limit) extra_readings_ = extra_readings_within(limit);
}

std::shared_ptr<const ClusterView> ClusterMonitor::usable_view() const {
  const bool overdue = view_ && Clock::now() - view_->begun_at > 3 * period();
  return overdue ? nullptr : view_;
}

std::shared_ptr<const ClusterView> ClusterMonitor::latest() const {
  const std::scoped_lock lock(mutex_);
  return usable_view();
}

std::shared_ptr<const ClusterView> ClusterMonitor::fresh(Clock::duration patience) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  if (view_ && reading_time_ < patience && (wanted_ || extra_readings_.take(now))) {
    wanted_ = true;
    changed_.notify_all();
    changed_.wait_until(lock, now + patience, [&] { return !view_ || view_->begun_at >= now; });
  }
  return usable_view();
}

std::vector<std::string> ClusterMonitor::nodes_of_step(std::uint32_t job, std::uint32_t step,
                                                       Clock::duration patience) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  if (!read_step_ || !view_) return {};
  const StepManager manager = step_manager_of(view_->find_job(job), view_->snapshot);
  if (!may_ask_for_layout(view_->snapshot, manager, step) ||
      !(call_limit_ ? extra_readings_ : step_readings_).take(now))
    return {};
  lock.unlock();
  const std::unique_lock turn(step_reader_mutex_, now + patience);
  if (!turn) return {};
  try {
    return step_reader_
        .run([this, job, step, manager] { return read_step_(job, step, manager); }, now + patience)
        .value_or(std::vector<std::string>{});
  } catch (const Error&) {
    return {};
  }
}

void ClusterMonitor::await_first_reading(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return view_ != nullptr; });
}

void ClusterMonitor::watch_closely(Clock::time_point until) {
  const std::scoped_lock lock(mutex_);
  watched_until_ = until;
}

void ClusterMonitor::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    wanted_ = false;
    const Clock::time_point begun_at = Clock::now();
    lock.unlock();
    std::optional<Snapshot> snapshot = read_(begun_at);
    lock.lock();

    // Smoothed, so that one slow reading does not put a stop to fresh ones.
    if (snapshot) reading_time_ = (3 * reading_time_ + (Clock::now() - begun_at)) / 4;
    if (snapshot) keep_to(snapshot->call_limit);
    view_ =
        snapshot ? std::make_shared<const ClusterView>(ClusterView{std::move(*snapshot), begun_at}) : nullptr;
    changed_.notify_all();
    const Clock::time_point rested_from = Clock::now();
    while (!stop.stop_requested() && !is_reading_due(rested_from)) {
      changed_.wait_for(lock, stop, close_period, [&] { return wanted_; });
    }
  }
}

}  // namespace sadvise::jobs
