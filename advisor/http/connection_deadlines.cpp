#include "advisor/http/connection_deadlines.hpp"

#include <sys/socket.h>

namespace sadvise::http {

using Clock = std::chrono::steady_clock;

ConnectionDeadlines::ConnectionDeadlines()
    : checker_([this](const std::stop_token&) {
        shut_down_expired();
        return std::chrono::milliseconds(500);
      }) {}

void ConnectionDeadlines::set_timeout(int socket, std::chrono::seconds time) {
  const std::scoped_lock lock(mutex_);
  deadlines_[socket] = Clock::now() + time;
}

void ConnectionDeadlines::release(int socket) {
  const std::scoped_lock lock(mutex_);
  deadlines_.erase(socket);
}

void ConnectionDeadlines::shut_down_expired() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  for (const auto& [socket, deadline] : deadlines_) {
    if (deadline < now) shutdown(socket, SHUT_RDWR);
  }
}

}  // namespace sadvise::http
