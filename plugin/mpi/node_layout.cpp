#include "plugin/mpi/node_layout.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>

#include "models/schedules/round_optimal.hpp"

namespace sadvise::preload {
namespace {

/// FNV-1a. Two nodes that collide are taken for one, which costs time and nothing else.
std::uint32_t hash_of(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return hash;
}

/// Slurm gives each task the path of switches down to its node, as in "spine.leaf1.n01".
std::string_view own_switch() {
  const char* const address = std::getenv("SLURM_TOPOLOGY_ADDR");
  const std::string_view way = address != nullptr ? address : "";
  const std::size_t last_dot = way.rfind('.');
  return {way.data(), last_dot == std::string_view::npos ? 0 : last_dot};
}

RankGroup rank_group_of(std::span<const int> ranks, int own_rank) {
  const auto own = std::ranges::find(ranks, own_rank);
  return {ranks, own == ranks.end() ? std::nullopt : std::optional<int>(own - ranks.begin())};
}

}  // namespace

bool NodeLayout::reserve(int ranks) {
  members_ = Buffer<Member>(ranks);
  starts_ = Buffer<std::uint32_t>(ranks + 1);
  group_ranks_ = Buffer<int>(ranks + 1);
  return !members_.empty() && !starts_.empty() && !group_ranks_.empty();
}

void NodeLayout::release() {
  members_ = {};
  starts_ = {};
  group_ranks_ = {};
}

void NodeLayout::discover_layout(const Mpi& mpi, Handle comm, int own_rank) {
  own_rank_ = own_rank;
  // Longer than any MPI_MAX_PROCESSOR_NAME.
  std::array<char, 1024> name{};
  int length = 0;
  mpi.get_processor_name(name.data(), &length);
  const Member own{hash_of(own_switch()), hash_of(name.data()), own_rank};
  mpi.share_with_all(own, members_.begin(), comm);

  // Ranks that are close in number tend to be close in the network, so their order is kept.
  for (std::uint32_t Member::*const name_of : {&Member::node, &Member::leaf_switch}) {
    std::ranges::sort(members_, {}, [&](const Member& each) { return std::pair(each.*name_of, each.rank); });
    Member first = members_[0];
    for (Member& each : members_) {
      if (each.*name_of != first.*name_of) first = each;
      each.*name_of = first.rank;
    }
  }
  std::ranges::sort(members_, {},
                    [](const Member& each) { return std::tuple(each.leaf_switch, each.node, each.rank); });
  for (std::uint32_t index = 0; index < members_.size(); ++index) {
    if (index == 0 || members_[index].node != members_[index - 1].node) {
      starts_[nodes_++] = index;
    } else if (members_[index].rank != members_[index - 1].rank + 1) {
      has_consecutive_ranks_ = false;
    }
  }
  starts_[nodes_] = members_.size();
}

const NodeLayout::Groups& NodeLayout::groups_for(int root, bool is_by_switch) {
  if (const std::pair key(root, is_by_switch); std::exchange(groups_key_, key) != key)
    build_groups(root, is_by_switch);
  return groups_;
}

void NodeLayout::build_groups(int root, bool is_by_switch) {
  const auto node_of = [&](int rank) -> std::uint32_t {
    const std::uint32_t index = std::ranges::find(members_, rank, &Member::rank) - members_.begin();
    return std::upper_bound(starts_.begin(), &starts_[nodes_], index) - starts_.begin() - 1;
  };
  const std::uint32_t roots_node = node_of(root);
  const auto first_on = [&](std::uint32_t node) { return members_[starts_[(roots_node + node) % nodes_]]; };
  assign_processes_to_nodes(
      nodes_,
      [&](std::uint32_t node) { return first_on(node).leaf_switch == first_on(node + 1).leaf_switch; },
      [&](std::uint32_t node, std::uint32_t place) {
        group_ranks_[place] = node == 0 ? root : first_on(node).rank;
      });
  if (!is_by_switch)
    std::ranges::sort(group_ranks_.begin(), &group_ranks_[nodes_], {},
                      [&](int rank) { return (rank - root + ranks()) % ranks(); });

  const std::uint32_t own_node = node_of(own_rank_);
  const std::span<int> neighbours(&group_ranks_[nodes_], starts_[own_node + 1] - starts_[own_node]);
  for (std::size_t place = 0; place < neighbours.size(); ++place)
    neighbours[place] = members_[starts_[own_node] + place].rank;
  if (own_node == roots_node) std::swap(neighbours.front(), *std::ranges::find(neighbours, root));
  groups_ = {rank_group_of({group_ranks_.begin(), nodes_}, own_rank_), rank_group_of(neighbours, own_rank_)};
}

}  // namespace sadvise::preload
