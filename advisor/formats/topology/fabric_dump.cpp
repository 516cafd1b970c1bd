#include "advisor/formats/topology/fabric_dump.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/formats/topology/topology_builder.hpp"
#include "models/network/graph/switch_graph.hpp"

namespace sadvise {
namespace {

using Entry = std::map<std::string, FabricDump::Device>::value_type;
using Kind = FabricDump::Kind;

/// The data rate of one lane in MB/s, without the line code's overhead, from the InfiniBand specification.
constexpr std::pair<std::string_view, double> lane_mb_s[] = {
    {"sdr", 250},  {"ddr", 500},  {"qdr", 1000},  {"fdr10", 1250}, {"fdr", 14062.5 * 64 / 66 / 8},
    {"edr", 3125}, {"hdr", 6250}, {"ndr", 12500}, {"xdr", 25000}};

std::string name_without_description(const Entry& entry) {
  return entry.second.guid != 0 ? name_from_guid(entry.second.guid) : entry.first;
}

/// The first word of an adapter's description is normally its host's name. Until the host sets it, it holds
/// the vendor's default, which names no host.
std::string host_name_of(const Entry& adapter) {
  const std::string description = lower_case(trimmed(adapter.second.description));
  const std::string_view word = std::string_view(description).substr(0, description.find_first_of(" \t"));
  const bool is_vendor_default = description.find("mellanox technologies") != std::string::npos ||
                                 description.starts_with("qlogic ") || word.starts_with("hca-") ||
                                 word.substr(0, word.find('.')) == "localhost";
  const bool is_host_name = !word.empty() && word.size() <= max_name_length &&
                            word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == word.npos;
  if (is_vendor_default || !is_host_name) return name_without_description(adapter);
  return std::string(trimmed(adapter.second.description).substr(0, word.size()));
}

/// SHARP's reduction engine sits inside a switch, and shows as an adapter.
bool is_host(const FabricDump::Device& device) {
  return device.kind == Kind::adapter &&
         lower_case(device.description).find("aggregation node") == std::string::npos;
}

void check_both_ends(const TextFile& file, const FabricDump& dump) {
  for (const auto& [key, device] : dump.devices) {
    for (const auto& [number, port] : device.ports) {
      const auto peer = dump.devices.find(port.peer);
      const bool is_listed = peer != dump.devices.end() && peer->second.ports.contains(port.peer_port);
      const FabricDump::Port* const back = is_listed ? &peer->second.ports.at(port.peer_port) : nullptr;
      if (back != nullptr && back->peer == key && back->peer_port == number) continue;
      const std::string cause = is_listed ? fmt::format("which line {} connects elsewhere", back->line)
                                          : "which is not listed: the dump is truncated";
      throw error_at(
          file, port.line,
          fmt::format("port {} leads to port {} of {:.80}, {}", number, port.peer_port, port.peer, cause));
    }
  }
}

std::vector<const Entry*> sorted_switches(const FabricDump& dump) {
  std::vector<const Entry*> switches;
  for (const Entry& entry : dump.devices) {
    if (entry.second.kind == Kind::fabric_switch) switches.push_back(&entry);
  }
  std::ranges::sort(switches, {},
                    [](const Entry* each) { return std::pair(each->second.guid, each->second.line); });
  return switches;
}

void name_switches(const std::vector<const Entry*>& switches, Topology& topology) {
  std::unordered_map<std::string_view, int> uses;
  for (const Entry* each : switches) ++uses[trimmed(each->second.description)];
  for (const Entry* each : switches) {
    const std::string_view description = trimmed(each->second.description);
    const bool is_usable =
        !description.empty() && description.size() <= max_name_length && uses[description] == 1;
    topology.switches.push_back(is_usable ? std::string(description) : name_without_description(*each));
    topology.switch_guids.push_back(each->second.guid);
  }
}

}  // namespace

std::optional<double> link_mb_s(std::string_view width_and_speed) {
  const std::string text = lower_case(width_and_speed);
  const std::size_t times = text.find('x');
  const std::uint64_t lanes = parse_count(text.substr(0, times)).value_or(0);
  if (times == std::string::npos || lanes == 0 || lanes > 12) return std::nullopt;
  for (const auto& [speed, mb_s] : lane_mb_s) {
    if (text.substr(times + 1) == speed) return lanes * mb_s;
  }
  return std::nullopt;
}

Topology build_fabric(const TextFile& file, const FabricDump& dump) {
  check_both_ends(file, dump);
  const std::vector<const Entry*> switches = sorted_switches(dump);
  Topology topology;
  name_switches(switches, topology);
  std::unordered_map<std::string_view, SwitchId> switch_ids;
  for (const Entry* each : switches) switch_ids.emplace(each->first, switch_ids.size());

  std::unordered_map<std::string, NodeId> node_ids;
  for (SwitchId id = 0; id < switches.size(); ++id) {
    for (const auto& [number, port] : switches[id]->second.ports) {
      const Entry& peer = *dump.devices.find(port.peer);
      const double mb_s = port.mb_s > 0 ? port.mb_s : peer.second.ports.at(port.peer_port).mb_s;
      if (is_host(peer.second)) {
        const auto [node, is_new] = node_ids.emplace(host_name_of(peer), topology.nodes.size());
        if (is_new) topology.nodes.push_back(node->first);
        if (topology.nodes.size() > max_cluster_nodes)
          throw error_at(file, port.line, fmt::format("the topology has over {} nodes", max_cluster_nodes));
        topology.cables.push_back({{true, node->second}, id, mb_s, port.peer_port, number});
      } else if (peer.second.kind == Kind::fabric_switch && switch_ids.at(port.peer) < id) {
        topology.cables.push_back({{false, switch_ids.at(port.peer)}, id, mb_s, port.peer_port, number});
      }
    }
  }
  if (topology.nodes.empty())
    throw Error(fmt::format("{}: no host is on a switch; is the dump truncated?", file.name));
  try {
    point_cables_upward(topology);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", file.name, error.what()));
  }
  return topology;
}

}  // namespace sadvise
