#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "advisor/system/descriptor.hpp"

namespace sadvise {

/// A program whose standard input and output are one socket of ours. Writing to one that has ended raises
/// SIGPIPE.
class Child {
 public:
  enum class Signals {
    /// It stays in our process group, and blocks what we block.
    as_ours,
    /// It leads a group of its own, which `terminate` reaches.
    apart
  };

  /// `command[0]` is looked up on the PATH unless it has a slash.
  explicit Child(const std::vector<std::string>& command, Signals signals = Signals::as_ours);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { wait(); }

  Descriptor& channel() { return *channel_; }

  /// Lets it see the end of its input.
  void end_input();

  /// Sends the signal to the child's process group. Only for `Signals::apart`, and not after `wait`.
  void terminate(int signal = SIGTERM) const;

  /// Ends its input and waits for it. Returns whether it exited with 0.
  bool wait();

 private:
  std::optional<Descriptor> channel_;
  pid_t process_ = 0;
  bool succeeded_ = false;
};

struct Output {
  std::vector<std::string> lines;
  bool succeeded = false;
};

/// Runs a program with no input. One that has not closed its output within `timeout` is killed, with all
/// that it has started, and gives nothing.
std::optional<Output> run_with_timeout(const std::vector<std::string>& command,
                                       std::chrono::milliseconds timeout);

}  // namespace sadvise
