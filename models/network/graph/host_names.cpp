#include "models/network/graph/host_names.hpp"

#include <algorithm>
#include <cctype>

namespace sadvise {
namespace {

std::string without_case(std::string_view name) {
  std::string lower(name);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

bool has_domain(std::string_view name) { return short_host_name(name).size() < name.size(); }

std::vector<std::string> proposed_names(const Topology& topology,
                                        const std::vector<std::string>& slurm_names) {
  const HostIndex slurm(slurm_names);
  std::vector<std::optional<std::string>> matches;
  std::size_t shortened = 0;
  std::size_t kept = 0;
  for (const std::string& name : topology.nodes) {
    const auto& match = matches.emplace_back(slurm.find(name));
    if (match && has_domain(name)) ++(has_domain(*match) ? kept : shortened);
  }
  const bool shortens = shortened + kept == 0 ? !topology.switch_guids.empty() : shortened > kept;
  std::vector<std::string> names;
  for (std::size_t node = 0; node < matches.size(); ++node) {
    const std::string& own = topology.nodes[node];
    names.push_back(matches[node].value_or(shortens ? std::string(short_host_name(own)) : own));
  }
  return names;
}

/// Takes back the proposals that would give different hosts one name, such as n1.east and n1.west.
void keep_hosts_apart(const std::vector<std::string>& own, std::vector<std::string>& proposed) {
  std::unordered_map<std::string, std::string_view> longest;
  for (std::size_t node = 0; node < own.size(); ++node) {
    std::string_view& name = longest[proposed[node]];
    if (own[node].size() > name.size()) name = own[node];
  }
  std::unordered_map<std::string, bool> is_shared;
  for (std::size_t node = 0; node < own.size(); ++node)
    is_shared[proposed[node]] |= !is_same_host(own[node], longest[proposed[node]]);
  for (std::size_t node = 0; node < own.size(); ++node) {
    if (is_shared[proposed[node]]) proposed[node] = own[node];
  }
}

}  // namespace

std::string_view short_host_name(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return is_address || name.starts_with('.') ? name : name.substr(0, name.find('.'));
}

bool is_same_host(std::string_view one, std::string_view other) {
  if (one.size() > other.size()) std::swap(one, other);
  return without_case(one) == without_case(other.substr(0, one.size())) &&
         (one.size() == other.size() || (other[one.size()] == '.' && has_domain(other)));
}

HostIndex::HostIndex(const std::vector<std::string>& names) {
  for (const std::string& name : names) names_.emplace(without_case(short_host_name(name)), name);
}

std::optional<std::string> HostIndex::find(const std::string& name) const {
  std::optional<std::string> found;
  bool is_ambiguous = false;
  const auto [first, last] = names_.equal_range(without_case(short_host_name(name)));
  for (auto entry = first; entry != last; ++entry) {
    if (entry->second == name) return name;
    if (!is_same_host(entry->second, name)) continue;
    is_ambiguous = is_ambiguous || (found && found != entry->second);
    found = entry->second;
  }
  return is_ambiguous ? std::nullopt : found;
}

Topology with_slurm_names(Topology topology, const std::vector<std::string>& slurm_names) {
  std::vector<std::string> names = proposed_names(topology, slurm_names);
  if (names == topology.nodes) return topology;
  keep_hosts_apart(topology.nodes, names);
  topology.nodes.clear();
  std::unordered_map<std::string, NodeId> ids;
  for (const std::string& name : names) {
    if (ids.emplace(name, topology.nodes.size()).second) topology.nodes.push_back(name);
  }
  for (Cable& cable : topology.cables) {
    if (cable.lower.is_node) cable.lower.index = ids.at(names.at(cable.lower.index));
  }
  return topology;
}

}  // namespace sadvise
