#pragma once

#include <optional>
#include <string>

#include "advisor/system/descriptor.hpp"
#include "plugin/helper/helper_input.hpp"

namespace sadvise::helper {

/// The one order of nodes that a job's steps share, unless the user asks for another. A step may leave files
/// on a node's own disk for the same rank of the next step.
///
/// It is kept in the user's shared memory on the host where srun runs, so that it holds without the daemon.
/// While one step has it open, the job's other steps wait.
class JobOrder {
 public:
  /// It is an Error if there is no private place to keep it.
  explicit JobOrder(const HelperInput& input);

  /// A hostlist, which is empty for Slurm's own order. Nothing before the job's first step.
  const std::optional<std::string>& nodes() const { return nodes_; }
  void save(const std::string& nodes);

 private:
  /// Tells the job from an earlier one with its number.
  std::string allocation_;
  Descriptor file_;
  std::optional<std::string> nodes_;
};

/// Settles the job on Slurm's own order, unless a step has settled it before.
void keep_slurms_order(const HelperInput& input);

}  // namespace sadvise::helper
