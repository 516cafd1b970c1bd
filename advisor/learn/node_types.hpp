#pragma once

#include "db/history_queries.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise {

/// Equal for nodes that should be equally fast: with the same processors, GRES and features, and about the
/// same memory. Features that say where a node stands do not count. Without any other, the name's prefix
/// does, since Slurm does not tell one processor model from another.
std::string type_of(const SlurmNode& node);

/// Gives each node of the cluster its stored type, if it has one.
void set_node_types(const db::NodeTypes& types, Cluster& cluster);

}  // namespace sadvise
