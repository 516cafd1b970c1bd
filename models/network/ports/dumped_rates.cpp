#include "models/network/ports/dumped_rates.hpp"

#include <algorithm>

namespace sadvise {

std::vector<DumpedRates> dumped_rates_of(const Cluster& cluster) {
  std::vector<DumpedRates> rates;
  std::map<std::string, std::vector<double>> by_type;
  for (const Node& node : cluster.nodes()) {
    double& fastest = rates.emplace_back().own_mb_s;
    for (const LinkId link : node.uplinks) fastest = std::max(fastest, cluster.links()[link].nominal_mb_s);
    if (fastest > 0) by_type[node.type].push_back(fastest);
  }
  for (auto& [type, speeds] : by_type) std::ranges::sort(speeds);
  for (NodeId id = 0; id < rates.size(); ++id) {
    const std::vector<double>& speeds = by_type[cluster.nodes()[id].type];
    if (rates[id].own_mb_s > 0) rates[id].peers_mb_s = speeds[(speeds.size() - 1) / 2];
  }
  return rates;
}

}  // namespace sadvise
