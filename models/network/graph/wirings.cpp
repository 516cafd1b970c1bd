#include "models/network/graph/wirings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "models/core/error.hpp"
#include "models/network/graph/disjoint_sets.hpp"
#include "models/network/graph/switch_graph.hpp"

namespace sadvise {
namespace {

constexpr std::size_t max_links = 254;

std::size_t switch_count(std::span<const std::size_t> factors) {
  std::size_t product = 1;
  for (const std::size_t factor : factors)
    product = std::min(product * factor, SwitchGraph::max_switches + 1);
  if (factors.empty() || product == 0) throw Error("every size must be above 0");
  if (product > SwitchGraph::max_switches)
    throw Error(fmt::format("it would have over {} switches", SwitchGraph::max_switches));
  return product;
}

/// Returns the first one's id.
SwitchId add_switches(Wiring& wiring, std::string_view prefix, std::initializer_list<std::size_t> factors) {
  const SwitchId first = wiring.names.size();
  const std::size_t count = switch_count(factors);
  switch_count(std::array{first + count});
  for (std::size_t index = 0; index < count; ++index)
    wiring.names.push_back(fmt::format("{}{}", prefix, index));
  return first;
}

/// std::shuffle differs between standard libraries.
template <class Item>
void shuffle(std::vector<Item>& items, std::mt19937& random) {
  for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[random() % left]);
}

std::pair<SwitchId, SwitchId> ordered(SwitchId one, SwitchId other) { return std::minmax(one, other); }

bool is_connected(const Wiring& wiring) {
  DisjointSets parts(wiring.names.size());
  for (const auto& [one, other] : wiring.cables) parts.join(one, other);
  for (SwitchId id = 0; id < wiring.names.size(); ++id) {
    if (parts.set_of(id) != 0) return false;
  }
  return true;
}

}  // namespace

Wiring fat_tree_wiring(std::span<const std::size_t> sizes) {
  if (sizes.size() != 2 && sizes.size() != 4)
    throw Error("a fat tree's size is LEAVESxSPINES, or PODSxLEAVESxSPINESxCORES");
  const bool has_cores = sizes.size() == 4;
  const std::size_t pods = has_cores ? sizes[0] : 1;
  const std::size_t leaves = sizes[has_cores ? 1 : 0];
  const std::size_t spines = sizes[has_cores ? 2 : 1];
  Wiring wiring{.leaves = pods * leaves};
  add_switches(wiring, "leaf", {pods, leaves});
  const SwitchId first_spine = add_switches(wiring, "spine", {pods, spines});
  const SwitchId first_core = has_cores ? add_switches(wiring, "core", {spines, sizes[3]}) : 0;
  for (std::size_t spine = 0; spine < pods * spines; ++spine) {
    for (std::size_t leaf = 0; leaf < leaves; ++leaf)
      wiring.cables.emplace_back(spine / spines * leaves + leaf, first_spine + spine);
    for (std::size_t core = 0; has_cores && core < sizes[3]; ++core)
      wiring.cables.emplace_back(first_spine + spine, first_core + spine % spines * sizes[3] + core);
  }
  return wiring;
}

Wiring grid_wiring(std::span<const std::size_t> sides, bool wraps) {
  Wiring wiring{.leaves = switch_count(sides)};
  add_switches(wiring, "s", {wiring.leaves});
  std::size_t stride = wiring.leaves;
  for (const std::size_t side : sides) {
    stride /= side;
    for (SwitchId id = 0; id < wiring.leaves; ++id) {
      const std::size_t place = id / stride % side;
      if (place + 1 < side) wiring.cables.emplace_back(id, id + stride);
      if (place + 1 == side && wraps && side > 2) wiring.cables.emplace_back(id, id - place * stride);
    }
  }
  return wiring;
}

Wiring irregular_wiring(std::size_t switches, std::size_t links, std::uint32_t seed) {
  Wiring wiring{.leaves = switches};
  add_switches(wiring, "s", {switches});
  if (links < 3 || links >= switches || links > max_links || switches * links % 2 != 0) {
    throw Error(fmt::format("links must be from 3 to {}, fewer than the switches, and even if those are odd",
                            max_links));
  }
  // From a ring with chords, by swapping the ends of random pairs of cables, which keeps every switch's
  // count.
  for (SwitchId id = 0; id < switches; ++id) {
    for (std::size_t gap = 1; gap <= links / 2; ++gap)
      wiring.cables.push_back(ordered(id, (id + gap) % switches));
    if (links % 2 != 0 && id < switches / 2) wiring.cables.emplace_back(id, id + switches / 2);
  }
  std::set present(wiring.cables.begin(), wiring.cables.end());
  std::mt19937 random(seed);
  constexpr std::size_t swaps_a_cable = 10;
  for (std::size_t swap = 1; swap % (swaps_a_cable * present.size()) != 0 || !is_connected(wiring); ++swap) {
    auto& first = wiring.cables[random() % wiring.cables.size()];
    auto& second = wiring.cables[random() % wiring.cables.size()];
    const bool crosswise = random() % 2 == 0;
    const auto one = ordered(first.first, crosswise ? second.second : second.first);
    const auto other = ordered(first.second, crosswise ? second.first : second.second);
    if (one.first == one.second || other.first == other.second || present.contains(one) ||
        present.contains(other))
      continue;
    present.erase(std::exchange(first, one));
    present.erase(std::exchange(second, other));
    present.insert({one, other});
  }
  return wiring;
}

void fail_cables(Wiring& wiring, std::size_t count, std::uint32_t seed) {
  std::vector<std::pair<SwitchId, SwitchId>> shuffled = wiring.cables;
  std::mt19937 random(seed);
  shuffle(shuffled, random);
  // The cables outside a random spanning tree can all be removed without splitting the fabric.
  DisjointSets parts(wiring.names.size());
  std::vector<std::pair<SwitchId, SwitchId>> spare;
  for (const auto& [one, other] : shuffled) {
    if (parts.set_of(one) == parts.set_of(other)) spare.emplace_back(one, other);
    parts.join(one, other);
  }
  if (count > spare.size())
    throw Error(fmt::format("more than {} failed {} would split the fabric", spare.size(),
                            spare.size() == 1 ? "cable" : "cables"));
  const std::set failed(spare.end() - static_cast<std::ptrdiff_t>(count), spare.end());
  std::erase_if(wiring.cables, [&](const auto& cable) { return failed.contains(cable); });
}

}  // namespace sadvise
