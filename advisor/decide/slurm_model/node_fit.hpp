#pragma once

#include <cstdint>

#include "models/core/request.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise {

/// Whether a node is in the partition, has the features and is not excluded. `request.excluded_nodes` must
/// be sorted.
bool is_allowed(const SlurmNode& node, const Request& request, const SlurmPartition& partition);

/// How many of the request's tasks a node has the CPUs, memory and generic resources for, beside the jobs
/// that it runs now. A completing node counts as idle.
std::uint32_t room_for_tasks(const SlurmNode& node, const Request& request, const SlurmPartition& partition,
                             bool memory_is_allocated);

}  // namespace sadvise
