#include "advisor/learn/retest_pool.hpp"

namespace sadvise {

RetestPool pool_of_sound_nodes(const Model& model, std::vector<NodeId> idle, std::vector<NodeId> busy) {
  const Cluster& cluster = model.require_network().cluster;
  std::vector<Finding> findings(model.faults.begin(), model.faults.end());
  findings.insert(findings.end(), model.unconfirmed_findings.begin(), model.unconfirmed_findings.end());
  RetestPool pool{std::move(idle), std::move(busy)};
  std::set<NodeId> unsound_nodes;
  for (Part& part : parts_named_by(cluster, findings)) {
    unsound_nodes.insert(part.nodes.begin(), part.nodes.end());
    if (part.nodes.empty()) pool.unsound.push_back(std::move(part));
  }
  const auto is_unsound = [&](NodeId node) {
    return unsound_nodes.contains(node) || cluster.nodes()[node].verdict == Verdict::suspect;
  };
  std::erase_if(pool.idle, is_unsound);
  std::erase_if(pool.busy, is_unsound);
  return pool;
}

}  // namespace sadvise
