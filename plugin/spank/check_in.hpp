#pragma once

#include <cstdint>
#include <optional>
#include <string>

// How the nodes of a step learn that they all have the plugin. Each connects to srun and waits. srun says yes
// once it holds every node's connection, and otherwise closes them all.

namespace sadvise::plugin {

/// Starts a thread that waits for nodes 0 to `node_count` - 1, and returns its TCP port. Nothing if srun
/// could not spare a descriptor for each node.
std::optional<std::uint16_t> await_nodes(std::uint32_t node_count, std::uint64_t token);

/// Whether all nodes have checked in. `address` is numeric.
bool check_in(const std::string& address, std::uint16_t port, std::uint64_t token, std::uint32_t node);

}  // namespace sadvise::plugin
