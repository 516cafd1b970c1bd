#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "advisor/system/periodic.hpp"

namespace sadvise::http {

/// Shuts down the connections that take too long to send a request or to read a reply. An idle timeout is not
/// enough: a client that sends a byte now and then would keep its connection for ever.
class ConnectionDeadlines {
 public:
  ConnectionDeadlines();

  /// Sets the socket's deadline to `time` from now, in place of any earlier one.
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
