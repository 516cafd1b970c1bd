#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "advisor/system/periodic.hpp"

namespace sadvise::http {

/// Cuts off the connections that take too long to bring a request or to take a reply. An idle timeout does
/// not: a byte now and then would hold one for ever.
class ArrivalWatch {
 public:
  ArrivalWatch();

  /// From now on the socket has this long.
  void allow(int socket, std::chrono::seconds time);
  /// Must be called before the socket is closed.
  void release(int socket);

 private:
  void cut_off_late();

  std::mutex mutex_;
  std::map<int, std::chrono::steady_clock::time_point> deadlines_;
  Periodic watcher_;
};

}  // namespace sadvise::http
