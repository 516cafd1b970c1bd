#pragma once

#include <vector>

#include "advisor/slurm/controller.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise::daemon {

bool is_tree(const slurm::SlurmTopology& topology);

/// One network from Slurm's topologies, of which the default one is the first.
///
/// Trees say more than blocks, so they come first. A topology is left out if it describes a node that an
/// earlier one has. `nodes` are those that Slurm may give a job without regard to a tree, and the ones in no
/// topology get a switch of their own. One more switch joins all the roots. But if the default topology is a
/// tree and no tree has one of `nodes`, Slurm keeps a job under one root of a tree, and the trees stay apart.
Topology join_topologies(const std::vector<slurm::SlurmTopology>& topologies,
                         const std::vector<std::string>& nodes);

}  // namespace sadvise::daemon
