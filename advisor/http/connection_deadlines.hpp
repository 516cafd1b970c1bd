#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "advisor/system/periodic.hpp"

namespace sadvise::http {

/// Cuts off the connections that take too long to bring a request or to take a reply. An idle timeout does
/// not: a byte now and then would hold one for ever.
class ConnectionDeadlines {
 public:
  ConnectionDeadlines();

  /// From now on the socket has this long.
  void set_timeout(int socket, std::chrono::seconds time);
  /// Must be called before the socket is closed.
  void release(int socket);

 private:
  void shut_down_expired();

  std::mutex mutex_;
  std::map<int, std::chrono::steady_clock::time_point> deadlines_;
  Periodic checker_;
};

}  // namespace sadvise::http
