#include "plugin/select/reporter.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include "plugin/select/daemon_socket.hpp"

namespace sadvise::selector {
namespace {

constexpr std::chrono::milliseconds report_interval{250};
constexpr std::chrono::seconds report_timeout{1};
constexpr std::size_t max_unreported_starts = 2000;

}  // namespace

void Reporter::start() {
  // The thread inherits this mask, and so takes none of slurmctld's signals.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const auto run = [](void* self) -> void* {
    for (;; std::this_thread::sleep_for(report_interval)) {
      try {
        static_cast<Reporter*>(self)->report();
      } catch (const std::bad_alloc&) {
        // The next report may fit.
      }
    }
  };
  const bool has_started = pthread_create(&thread, nullptr, run, this) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!has_started) log_line("the selector cannot start its thread, and does nothing");
}

std::shared_ptr<const wire::Settings> Reporter::settings() const {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

void Reporter::count_start(Outcome outcome, wire::Start start) {
  const std::scoped_lock lock(mutex_);
  ++counts_.starts;
  if (outcome == Outcome::missed) ++counts_.missed;
  if (outcome != Outcome::decided) return;
  ++counts_.decided;
  if (!start.moved_to.empty()) ++counts_.moved;
  if (!start.record.empty() && unreported_.size() < max_unreported_starts)
    unreported_.push_back(std::move(start));
}

void Reporter::report() {
  std::unique_lock lock(mutex_);
  wire::Report message{counts_};
  std::size_t bytes = 0;
  for (const wire::Start& start : unreported_) {
    if (bytes > wire::max_message_bytes / 4) break;
    bytes += start.record.size() + start.moved_to.size();
    message.starts.push_back(start);
  }
  lock.unlock();

  auto settings =
      wire::decode_settings(exchange_with_daemon(wire::encode(message), Clock::now() + report_timeout));
  if (settings) std::ranges::sort(settings->slow_nodes);

  lock.lock();
  const bool was_connected = settings_ != nullptr;
  settings_ = settings ? std::make_shared<const wire::Settings>(std::move(*settings)) : nullptr;
  if (settings) unreported_.erase(unreported_.begin(), unreported_.begin() + std::ssize(message.starts));
  lock.unlock();
  if (settings && !was_connected) log_line("the selector is connected to sadvised");
  if (!settings && was_connected) log_line("sadvised does not answer, so Slurm chooses nodes alone");
}

}  // namespace sadvise::selector
