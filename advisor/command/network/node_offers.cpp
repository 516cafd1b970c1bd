#include "advisor/command/network/node_offers.hpp"

#include <algorithm>

#include "advisor/command/slurm_clients.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise::command {
namespace {

/// From a state with its flags, such as "idle+drain".
protocol::NodeUse use_in_state(const std::string& state) {
  using protocol::NodeUse;
  const std::vector<std::string> words = split_list(lower_case(state), '+');
  const auto has_any = [&](std::initializer_list<std::string_view> flags) {
    return std::ranges::any_of(words, [&](const std::string& word) { return is_one_of(word, flags); });
  };
  const bool is_off = has_any({"powered_down", "powering_down", "powering_up", "reboot_issued"});
  const bool is_withdrawn = has_any({"drain", "down", "fail"});
  if (has_any({"not_responding", "future", "unknown"}) || (is_off && is_withdrawn))
    return NodeUse::unreachable;
  const bool is_empty = has_any({"idle", "down"}) && !has_any({"completing"});
  if (is_withdrawn) return is_empty ? NodeUse::drained : NodeUse::draining;
  if (has_any({"reserved", "maintenance", "maint"})) return NodeUse::reserved;
  return is_empty && !is_off ? NodeUse::idle : NodeUse::busy;
}

}  // namespace

SlurmOffer ask_for_nodes() {
  SlurmOffer offer;
  // A line for each node and partition, sorted by node.
  for (const std::string& line : ask_slurm({"sinfo", "--noheader", "--all", "--Node", "--sort=N",
                                            "--Format=NodeList:|,StateComplete:|,Partition:|,Available:|"})) {
    std::vector<std::string> fields = split_list(line, '|');
    if (fields.size() != 4) continue;
    if (offer.nodes.empty() || offer.nodes.back().name != fields[0])
      offer.nodes.push_back({fields[0], use_in_state(fields[1])});
    if (fields[3] != "up") continue;
    std::string& partition = fields[2];
    const bool is_default = partition.ends_with('*');
    if (is_default) partition.pop_back();
    offer.nodes.back().partitions.push_back(partition);
    if (std::ranges::count(offer.partitions, partition) == 0)
      offer.partitions.insert(is_default ? offer.partitions.begin() : offer.partitions.end(), partition);
  }
  return offer;
}

}  // namespace sadvise::command
