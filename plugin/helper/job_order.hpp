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
  /// The job's nodes and token, which distinguish it from an earlier job with the same id.
  std::string allocation_;
  Descriptor file_;
  std::optional<std::string> nodes_;
};

/// Makes all the job's steps keep Slurm's own order, unless an earlier step has already fixed an order.
void keep_slurms_order(const HelperInput& input);

}  // namespace sadvise::helper
