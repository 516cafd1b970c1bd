#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/experiments.hpp"
#include "advisor/system/child.hpp"

namespace sadvise::command {

/// The allocation of a sensitivity experiment, with its emulated job. Both end with this object or this
/// process.
class ExperimentAllocation {
 public:
  /// Waits for the nodes. `srun_options` go to every step.
  ExperimentAllocation(protocol::LoadPlan plan, const std::vector<std::string>& salloc_options,
                       std::vector<std::string> srun_options);

  /// Returns when the emulated job communicates for this share of its time. 0 lets it rest.
  void set_load(double load);

  /// The seconds of a fixed exchange among the program's nodes.
  double time_exchange() const;

  /// The seconds that a program's slowest task takes. Its standard output is dropped, and a failure is an
  /// Error.
  double time_program(const std::vector<std::string>& command, std::uint64_t tasks_per_node) const;

 private:
  std::vector<std::string> step(const std::vector<std::string>& nodes, std::uint64_t tasks_per_node) const;
  std::vector<std::string> probe_step(const std::string& task, const std::vector<std::string>& nodes) const;

  protocol::LoadPlan plan_;
  std::vector<std::string> srun_options_;
  Child allocation_;
  std::string job_id_;
  std::optional<Child> emulator_;
};

}  // namespace sadvise::command
