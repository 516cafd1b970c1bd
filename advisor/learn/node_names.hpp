#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/learn/model_store.hpp"

// Files and people name a node with its domain or without. The model has one name for it: Slurm's, where that
// is known.

namespace sadvise {

/// The topology as it is stored. An imported one gets Slurm's names for its nodes.
std::optional<Topology> load_named_topology(db::Database& database, db::TopologyOrigin origin);

/// What the model calls that node. A name that it does not know stays as it is.
std::string known_name(const Model& model, const std::string& name);
std::vector<std::string> known_names(const Model& model, const std::string& hostlist);

/// Writes each node that the cluster has as the cluster does.
void use_cluster_names(std::vector<std::string>& names, const Cluster& cluster);

/// What is wrong and what to do, if Slurm has nodes that the imported topology lacks. Without the daemon,
/// Slurm's nodes are those of the latest jobs, of which some may have been retired since.
std::optional<std::string> mismatch_of_names(db::Database& database);

}  // namespace sadvise
