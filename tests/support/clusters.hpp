#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/network/graph/network.hpp"

namespace sadvise::testing {

/// The lab's links: 200 Mbit/s to a node, twice that to the spine.
inline constexpr NetworkDefaults lab_defaults{.latency_us = 50, .node_mb_s = 25, .uplink_mb_s = 50};

/// Leaves leaf1, leaf2... with the given numbers of nodes n1, n2... under one switch, spine.
Topology two_level_tree(const std::vector<std::size_t>& nodes_per_leaf);

/// Sets the rate of the cables that lead up from a node or a switch, as if it had been probed.
void set_uplink_rate(Network& network, const std::string& node_or_switch, double mb_s);

/// The path of a public data set beside the checkout, or nothing where it is absent.
std::optional<std::filesystem::path> shared_data(const std::string& relative_path);

}  // namespace sadvise::testing
