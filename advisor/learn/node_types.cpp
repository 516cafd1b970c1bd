#include "advisor/learn/node_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "advisor/formats/text/text.hpp"
#include "models/core/request.hpp"

namespace sadvise {
namespace {

std::string prefix_of(const std::string& name) { return name.substr(0, name.find_first_of("0123456789")); }

/// As in "rack12", "ib_switch-3" or "sw2".
bool names_a_location(const std::string& feature) {
  constexpr std::array words{"block",  "cab",  "cabinet", "cell", "chassis", "group", "ibsw", "ibswitch",
                             "island", "leaf", "pod",     "rack", "room",    "row",   "sw",   "switch"};
  const std::string text = lower_case(feature);
  std::string word = prefix_of(text);
  if (word.size() == text.size()) return false;
  word.erase(word.find_last_not_of("-_=:.") + 1);
  return std::ranges::count(words, word.substr(word.find_last_of("-_=:.") + 1)) > 0;
}

/// Nodes of one model report a little less than their memory, and not all the same. So it is rounded up to a
/// size that is sold: a power of two, or one and a half times that.
std::uint64_t nominal_gib(std::uint64_t memory_mb) {
  const std::uint64_t gib = std::clamp<std::uint64_t>((memory_mb + 1023) / 1024, 1, 1U << 30U);
  const std::uint64_t power = std::bit_ceil(gib);
  return gib <= power / 4 * 3 ? power / 4 * 3 : power;
}

}  // namespace

std::string type_of(const SlurmNode& node) {
  std::set<std::string> features(node.features.begin(), node.features.end());
  std::erase_if(features, [&](const std::string& feature) {
    return feature == node.name || names_a_location(feature);
  });
  if (features.empty()) features.insert(prefix_of(node.name) + '*');
  std::set<std::string> resources;
  for (const Gres& gres : parse_gres(node.gres))
    resources.insert(fmt::format("{}:{}:{}", gres.name, gres.type, gres.count));
  return fmt::format("{} CPUs={} ThreadsPerCore={} GiB={} Gres={}", fmt::join(features, ","), node.cpus,
                     node.threads_per_core, nominal_gib(node.memory_mb), fmt::join(resources, ","));
}

void set_node_types(const db::NodeTypes& types, Cluster& cluster) {
  for (const auto& [name, type] : types) {
    if (const auto id = cluster.find_node(name)) cluster.node(*id).type = type;
  }
}

}  // namespace sadvise
