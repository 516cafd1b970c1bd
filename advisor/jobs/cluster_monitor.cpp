#include "advisor/jobs/cluster_monitor.hpp"

#include <algorithm>

namespace sadvise::jobs {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration usual_period = 1s;
constexpr Clock::duration close_period = 200ms;
constexpr Clock::duration longest_period = 30s;

/// Between readings, a large or busy controller is left alone for this many times as long as one took.
constexpr int rest_per_reading_time = 10;

}  // namespace

const SlurmJob* ClusterView::find_job(std::uint32_t id) const {
  const auto found = std::ranges::find(snapshot.jobs, id, [](const SlurmJob& job) { return job.key.id; });
  return found == snapshot.jobs.end() ? nullptr : &*found;
}

ClusterMonitor::ClusterMonitor(Read read)
    : read_(std::move(read)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

Clock::duration ClusterMonitor::period() const {
  return std::clamp(rest_per_reading_time * reading_time_,
                    Clock::now() < watched_until_ ? close_period : usual_period, longest_period);
}

std::shared_ptr<const ClusterView> ClusterMonitor::usable_view() const {
  const bool overdue = view_ && Clock::now() - view_->begun_at > 3 * std::max(period(), usual_period);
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
    view_ =
        snapshot ? std::make_shared<const ClusterView>(ClusterView{std::move(*snapshot), begun_at}) : nullptr;
    changed_.notify_all();
    const Clock::time_point rested_from = Clock::now();
    while (!wanted_ && !stop.stop_requested() && Clock::now() < rested_from + period()) {
      changed_.wait_for(lock, stop, close_period, [&] { return wanted_; });
    }
  }
}

}  // namespace sadvise::jobs
