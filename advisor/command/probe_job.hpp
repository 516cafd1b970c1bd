#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sadvise::command {

/// A run of sadvise-probe through srun, alone on its nodes and without advice.
struct ProbeJob {
  std::vector<std::string> nodes;
  /// Further options of srun.
  std::vector<std::string> srun_options;
  /// sadvise-probe's own arguments, and its standard input.
  std::vector<std::string> arguments;
  std::string input;

  /// Waits for it, and hands over each line that it prints. A job that fails is an Error.
  void run(const std::function<void(const std::string&)>& take_line) const;
};

}  // namespace sadvise::command
