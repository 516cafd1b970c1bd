#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The two ways to learn a running step's nodes. Both give them in the order of their first ranks.

namespace sadvise::slurm {

/// Only for a job without a step manager. To reach one, libslurm looks up its node's address. Before 26.05 it
/// frees a stray pointer if that fails, and every release keeps the address of a node that has since moved.
std::vector<std::string> step_nodes_from_library(std::uint32_t job, std::uint32_t step);

/// For any job. The same call is made in a process of its own.
std::vector<std::string> step_nodes_from_sattach(std::uint32_t job, std::uint32_t step);

/// From the output of `sattach --layout`.
std::vector<std::string> nodes_in_layout(const std::vector<std::string>& lines);

}  // namespace sadvise::slurm
