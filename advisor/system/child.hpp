#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "advisor/system/descriptor.hpp"

namespace sadvise {

/// A program whose standard input and output are one socket of ours. Writing to one that has ended raises
/// SIGPIPE.
class Child {
 public:
  /// `command[0]` is looked up on the PATH unless it has a slash.
  explicit Child(const std::vector<std::string>& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { wait(); }

  Descriptor& channel() { return *channel_; }

  /// Lets it see the end of its input.
  void end_input();

  /// Ends its input and waits for it. Returns whether it exited with 0.
  bool wait();

 private:
  std::optional<Descriptor> channel_;
  pid_t process_ = 0;
  bool succeeded_ = false;
};

}  // namespace sadvise
