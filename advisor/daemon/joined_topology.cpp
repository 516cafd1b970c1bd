#include "advisor/daemon/joined_topology.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "advisor/decide/slurm_model/slurm_topology.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/topology/topology_builder.hpp"

namespace sadvise::daemon {
namespace {

class TopologyJoiner {
 public:
  void add(const std::vector<slurm::SwitchInfo>& switches) {
    std::vector<std::string> nodes;
    for (const slurm::SwitchInfo& each : switches)
      std::ranges::move(expand_hostlist(each.nodes), std::back_inserter(nodes));
    if (has_any_of(nodes)) return;
    nodes_.insert(nodes.begin(), nodes.end());

    // Each topology has names of its own. The ':' keeps a prefix apart from them.
    const bool has_known_name = std::ranges::any_of(
        switches, [&](const slurm::SwitchInfo& each) { return names_.contains(each.name); });
    const std::string prefix = has_known_name ? "topology" + std::to_string(++renamed_ + 1) + ':' : "";
    for (const slurm::SwitchInfo& each : switches) {
      std::string children;
      for (const std::string& child : expand_hostlist(each.switches)) {
        children.append(prefix).append(child).push_back(',');
        children_.insert(prefix + child);
      }
      declare(prefix + each.name, each.nodes, children);
    }
  }

  void add_other_nodes(const std::vector<std::string>& nodes) {
    std::string others;
    for (const std::string& node : nodes) {
      if (!nodes_.contains(node)) others.append(node).push_back(',');
    }
    if (!others.empty() || declarations_.empty())
      declare(declarations_.empty() ? "flat" : "flat:1", others, "");
  }

  bool has_any_of(const std::vector<std::string>& nodes) const {
    return std::ranges::any_of(nodes, [&](const std::string& node) { return nodes_.contains(node); });
  }

  std::size_t switches() const { return declarations_.size(); }

  /// Among the switches from that one on.
  void join_roots(std::size_t first) {
    std::string roots;
    for (const SwitchDeclaration& declaration : std::span(declarations_).subspan(first)) {
      if (!children_.contains(declaration.name)) roots.append(declaration.name).push_back(',');
    }
    if (std::ranges::count(roots, ',') > 1) declare("root:1", "", roots);
  }

  Topology build() const { return build_tree(declarations_); }

 private:
  void declare(const std::string& name, const std::string& nodes, const std::string& switches) {
    names_.insert(name);
    declarations_.push_back({"Slurm's topology", name, nodes, switches});
  }

  std::vector<SwitchDeclaration> declarations_;
  std::unordered_set<std::string> nodes_;
  std::unordered_set<std::string> names_;
  std::unordered_set<std::string> children_;
  int renamed_ = 0;
};

}  // namespace

bool is_tree(const slurm::SlurmTopology& topology) {
  return topology_kind(topology.plugin) == TopologyKind::tree && !topology.switches.empty();
}

Topology join_topologies(const std::vector<slurm::SlurmTopology>& topologies,
                         const std::vector<std::string>& nodes) {
  TopologyJoiner joiner;
  for (const slurm::SlurmTopology& topology : topologies) {
    if (is_tree(topology)) joiner.add(topology.switches);
  }
  const bool keeps_trees_apart = is_tree(topologies.front()) && !joiner.has_any_of(nodes);
  const std::size_t first_to_join = keeps_trees_apart ? joiner.switches() : 0;
  for (const slurm::SlurmTopology& topology : topologies) {
    if (!is_tree(topology)) joiner.add(topology.switches);
  }
  joiner.add_other_nodes(nodes);
  joiner.join_roots(first_to_join);
  return joiner.build();
}

}  // namespace sadvise::daemon
