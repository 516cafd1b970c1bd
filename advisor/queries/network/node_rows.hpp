#pragma once

#include <string>
#include <vector>

#include "advisor/learn/model_store.hpp"
#include "advisor/protocol/network.hpp"

namespace sadvise::queries {

/// Those of the topology and those that only past jobs name, in the order of Slurm's table.
std::vector<std::string> known_nodes(const Model& model);

/// Why a name is none of those, for an error.
std::string describe_unknown_node(const Model& model, const std::string& name);

/// What people are shown of each node. An unknown name is an Error.
std::vector<protocol::NodeRow> node_rows(const Model& model, const std::vector<std::string>& names);

protocol::Rate rate_of(const Figure& seconds_per_byte);

}  // namespace sadvise::queries
