#pragma once

#include <thread>

#include "advisor/jobs/select/selector_service.hpp"
#include "advisor/system/accounts.hpp"
#include "advisor/system/descriptor.hpp"

namespace sadvise::daemon {

/// Makes the socket where the selector looks for the daemon. It refuses connections until a SelectorServer
/// has it. A missing folder is made, and given to `owner`. It is an Error if that is not allowed, or if
/// another daemon listens there.
Descriptor bind_selector_socket(const Account& owner);

/// Answers the selector on a thread of its own, one connection at a time.
class SelectorServer {
 public:
  /// Both must outlive it.
  SelectorServer(const Descriptor& listener, jobs::SelectorService& service);

 private:
  std::jthread thread_;
};

}  // namespace sadvise::daemon
