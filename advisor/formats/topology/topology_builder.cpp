#include "advisor/formats/topology/topology_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "advisor/formats/text/hostlist.hpp"
#include "models/core/error.hpp"

namespace sadvise {
namespace {

/// Real trees have up to five. Routes and searches take time by the depth.
constexpr std::size_t max_tree_levels = 64;
/// InfiniBand has fewer addresses than this, for switches and adapters together.
constexpr std::size_t max_tree_switches = 50'000;

[[noreturn]] void refuse(const SwitchDeclaration& declaration, std::string_view cause) {
  throw Error(fmt::format("{}: {}", declaration.place, cause));
}

void check_node_count(const SwitchDeclaration& declaration, std::size_t nodes) {
  if (nodes > max_cluster_nodes)
    refuse(declaration, fmt::format("the topology has over {} nodes", max_cluster_nodes));
}

/// Counts before anything is expanded, so that many lists under the limit cannot add up to more.
void check_lists(const std::vector<SwitchDeclaration>& declarations) {
  if (declarations.size() > max_tree_switches)
    refuse(declarations[max_tree_switches],
           fmt::format("the topology has over {} switches", max_tree_switches));
  std::size_t names = 0;
  for (const SwitchDeclaration& declaration : declarations) {
    try {
      if (count_hostlist(declaration.name) != 1)
        throw Error(fmt::format("'{}' is not one name", declaration.name));
      names += count_hostlist(declaration.nodes) + count_hostlist(declaration.switches);
    } catch (const Error& error) {
      refuse(declaration, error.what());
    }
    if (names > max_hostlist_names) refuse(declaration, "the topology has over a million names");
  }
}

std::vector<std::string> distinct_names(const std::string& hostlist) {
  std::vector<std::string> names = expand_hostlist(hostlist);
  std::unordered_set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

/// Refuses a tree that is too deep, or has a cycle. It removes leaves until none is left. Walking down from a
/// switch that remains then ends in a cycle.
void check_levels(const Topology& topology, const std::vector<SwitchDeclaration>& declarations) {
  std::vector<std::vector<SwitchId>> parents(declarations.size());
  std::vector<std::size_t> children_left(declarations.size());
  for (const Cable& cable : topology.cables) {
    if (cable.lower.is_node) continue;
    parents[cable.lower.index].push_back(cable.upper);
    ++children_left[cable.upper];
  }
  std::vector<SwitchId> removed;
  for (SwitchId id = 0; id < declarations.size(); ++id) {
    if (children_left[id] == 0) removed.push_back(id);
  }
  std::vector<std::size_t> levels(declarations.size(), 1);
  for (std::size_t next = 0; next < removed.size(); ++next) {
    for (const SwitchId parent : parents[removed[next]]) {
      levels[parent] = std::max(levels[parent], levels[removed[next]] + 1);
      if (levels[parent] > max_tree_levels)
        refuse(declarations[parent], fmt::format("the tree has over {} levels of switches", max_tree_levels));
      if (--children_left[parent] == 0) removed.push_back(parent);
    }
  }
  if (removed.size() == declarations.size()) return;

  std::vector<SwitchId> remaining_child(declarations.size());
  SwitchId in_cycle = 0;
  for (const Cable& cable : topology.cables) {
    if (cable.lower.is_node || children_left[cable.lower.index] == 0) continue;
    in_cycle = remaining_child[cable.upper] = cable.lower.index;
  }
  for (std::size_t step = 0; step < declarations.size(); ++step) in_cycle = remaining_child[in_cycle];
  refuse(declarations[in_cycle], fmt::format("switch {} is below itself", declarations[in_cycle].name));
}

}  // namespace

Topology build_tree(const std::vector<SwitchDeclaration>& declarations) {
  check_lists(declarations);
  Topology topology;
  std::unordered_map<std::string, SwitchId> switch_ids;
  for (const SwitchDeclaration& declaration : declarations) {
    const auto [known, is_new] = switch_ids.emplace(declaration.name, topology.switches.size());
    if (!is_new) {
      refuse(declaration, fmt::format("{} is already declared at {}", declaration.name,
                                      declarations[known->second].place));
    }
    topology.switches.push_back(declaration.name);
  }

  std::unordered_map<std::string, NodeId> node_ids;
  for (SwitchId id = 0; id < declarations.size(); ++id) {
    const SwitchDeclaration& declaration = declarations[id];
    if (!declaration.nodes.empty() && !declaration.switches.empty()) {
      refuse(declaration, fmt::format("switch {} has both nodes and switches below it", declaration.name));
    }
    check_node_count(declaration, count_hostlist(declaration.nodes));
    for (const std::string& name : distinct_names(declaration.nodes)) {
      const auto [node, is_new] = node_ids.emplace(name, topology.nodes.size());
      if (is_new) topology.nodes.push_back(name);
      check_node_count(declaration, topology.nodes.size());
      topology.cables.push_back({{true, node->second}, id});
    }
    for (const std::string& name : distinct_names(declaration.switches)) {
      const auto child = switch_ids.find(name);
      if (child == switch_ids.end()) refuse(declaration, fmt::format("switch {} is not declared", name));
      topology.cables.push_back({{false, child->second}, id});
    }
  }
  check_levels(topology, declarations);
  if (topology.nodes.empty()) refuse(declarations.at(0), "no switch has any nodes");
  return topology;
}

Topology build_blocks(std::vector<SwitchDeclaration> blocks, const std::vector<std::uint64_t>& block_sizes) {
  // The ':' keeps these names apart from the site's own.
  std::size_t level_start = 0;
  const auto add_level = [&](std::size_t per_group, const std::string& name) {
    const std::size_t level_end = blocks.size();
    for (std::size_t child = level_start; child < level_end; ++child) {
      if ((child - level_start) % per_group == 0) {
        blocks.push_back(
            {blocks[child].place, fmt::format("{}:{}", name, (child - level_start) / per_group + 1)});
      }
      blocks.back().switches += blocks[child].name + ',';
    }
    level_start = level_end;
  };
  for (std::size_t level = 1; level < block_sizes.size() && blocks.size() - level_start > 1; ++level) {
    const std::uint64_t per_group = block_sizes[level] / std::max<std::uint64_t>(block_sizes[level - 1], 1);
    if (per_group > 1) add_level(per_group, fmt::format("size{}", block_sizes[level]));
  }
  if (blocks.size() - level_start > 1) add_level(blocks.size(), "root");
  return build_tree(blocks);
}

}  // namespace sadvise
