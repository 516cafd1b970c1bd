#pragma once

#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/nodes/node_speed.hpp"
#include "advisor/decide/nodes/switch_tree.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"

namespace sadvise {

/// What every search for nodes derives from a network, for a caller that searches often. The network must
/// outlive it.
struct PreparedNetwork {
  explicit PreparedNetwork(const Network& its_network)
      : network(its_network),
        tree(network.cluster),
        best_fit(network.cluster),
        residuals(residual_slowdowns(network.cluster)) {}

  const Network& network;
  SwitchTree tree;
  BestFit best_fit;
  std::vector<double> residuals;
};

NodeChoice choose_nodes(const PreparedNetwork& prepared, const NodeQuery& query);

}  // namespace sadvise
