#include "advisor/http/arrival_watch.hpp"

#include <sys/socket.h>

namespace sadvise::http {

using Clock = std::chrono::steady_clock;

ArrivalWatch::ArrivalWatch()
    : watcher_([this](const std::stop_token&) {
        cut_off_late();
        return std::chrono::milliseconds(500);
      }) {}

void ArrivalWatch::allow(int socket, std::chrono::seconds time) {
  const std::scoped_lock lock(mutex_);
  deadlines_[socket] = Clock::now() + time;
}

void ArrivalWatch::release(int socket) {
  const std::scoped_lock lock(mutex_);
  deadlines_.erase(socket);
}

void ArrivalWatch::cut_off_late() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  for (const auto& [socket, deadline] : deadlines_) {
    if (deadline < now) shutdown(socket, SHUT_RDWR);
  }
}

}  // namespace sadvise::http
