#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "models/network/routing/shortest_paths.hpp"

// Up*/down* routing (Schroeder et al., Autonet, 1991). A route climbs toward a root and then descends, so no
// circle of packets can wait for each other.

namespace sadvise {

/// A link descends if it leads farther from the root, or as far and to a later switch.
TurnRules updown_rules(const SwitchGraph& graph, SwitchId root);

/// The root that leaves the busiest link least loaded by uniform traffic: of all switches on a small fabric,
/// and of a few likely ones on a large one.
SwitchId choose_root(const std::shared_ptr<const SwitchGraph>& graph);

/// By its name, or by its GUID with or without a leading "0x" or "S-".
std::optional<SwitchId> find_switch(const Cluster& cluster, std::string_view name);
/// The end of a message about a switch that was not found. Empty if no switch is named by its GUID.
std::string hint_on_switch_names(const Cluster& cluster);
/// For a configured root that was not found.
std::string unknown_root_warning(const Cluster& cluster, std::string_view root);

}  // namespace sadvise
