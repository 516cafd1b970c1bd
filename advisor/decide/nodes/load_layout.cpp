#include "advisor/decide/nodes/load_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/core/error.hpp"
#include "models/core/plural.hpp"

namespace sadvise {

LoadLayout lay_out_load(const Cluster& cluster, const std::vector<NodeId>& candidates,
                        std::size_t program_nodes) {
  if (program_nodes < 2) throw Error("cannot load the network under a program on one node: it uses no link");
  std::vector<std::vector<NodeId>> leaves(cluster.switches().size());
  for (const NodeId id : candidates) leaves[cluster.leaf_of(id)].push_back(id);
  std::ranges::stable_sort(leaves, std::greater{}, &std::vector<NodeId>::size);

  for (std::size_t used = 2; used <= std::min(leaves.size(), program_nodes); ++used) {
    const std::size_t each = leaves[used - 1].size();
    if (2 * ((program_nodes + used - 1) / used) > each) continue;
    LoadLayout layout;
    for (std::size_t leaf = 0; leaf < used; ++leaf) {
      const auto first = leaves[leaf].begin();
      const auto border = first + program_nodes / used + (leaf < program_nodes % used ? 1 : 0);
      layout.program.insert(layout.program.end(), first, border);
      layout.load.insert(layout.load.end(), border, first + each);
    }
    return layout;
  }
  throw Error(
      fmt::format("cannot lay out the experiment on {}: it takes two or more leaf switches, with {} "
                  "nodes for the program and at least as many for the load",
                  quantity(candidates.size(), "node"), program_nodes));
}

}  // namespace sadvise
