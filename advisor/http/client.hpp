#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "advisor/protocol/codec.hpp"

namespace sadvise::http {

struct Daemon {
  std::string host;
  std::uint16_t port = 0;
  /// A reply that anyone else signed is an Error.
  std::uint32_t user_id = 0;
};

struct Limits {
  /// For a whole call. It does not bound name look-ups or MUNGE's own waits.
  std::chrono::milliseconds time{};
  std::size_t reply_bytes = 0;
};

/// If the calling thread has a ProgressObserver, a call that lasts asks the daemon for its progress about
/// once a second, and reports that. The limit on time then counts from the last advance.
protocol::Transport connect_to(const Daemon& daemon, const Limits& limits);

}  // namespace sadvise::http
