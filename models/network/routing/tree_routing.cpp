#include "models/network/routing/tree_routing.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <numeric>

namespace sadvise {
namespace {

void add_paths(Route& links, LinkShare used) {
  const auto known = std::ranges::find(links, used.link, &LinkShare::link);
  if (known == links.end()) {
    links.push_back(used);
  } else {
    known->share += used.share;
  }
}

/// Calls `visit` with the two ascents to each ancestor that both ordered lists hold.
template <class Ascents, class Visit>
void for_common_ancestors(const Ascents& left, const Ascents& right, Visit visit) {
  auto other = right.begin();
  for (const auto& ascent : left) {
    while (other != right.end() && other->ancestor < ascent.ancestor) ++other;
    if (other != right.end() && other->ancestor == ascent.ancestor) visit(ascent, *other);
  }
}

}  // namespace

TreeRouting::TreeRouting(const Cluster& cluster) : ascents_(cluster.switches().size()) {
  std::vector<SwitchId> parents_first(cluster.switches().size());
  std::iota(parents_first.begin(), parents_first.end(), 0);
  std::ranges::sort(parents_first, std::greater{}, [&](SwitchId id) { return cluster.switches()[id].level; });

  for (const SwitchId id : parents_first) {
    std::map<SwitchId, Ascent> shortest{{id, {id, 0, 1, {}}}};
    for (const LinkId up : cluster.switches()[id].uplinks) {
      for (const Ascent& onward : ascents_[cluster.links()[up].to.index]) {
        const Ascent fresh{onward.ancestor, onward.hops + 1, 0, {}};
        Ascent& ascent = shortest.try_emplace(onward.ancestor, fresh).first->second;
        if (fresh.hops > ascent.hops) continue;
        if (fresh.hops < ascent.hops) ascent = fresh;
        ascent.paths += onward.paths;
        add_paths(ascent.links, {up, onward.paths});
        for (const LinkShare& used : onward.links) add_paths(ascent.links, used);
      }
    }
    for (auto& [ancestor, ascent] : shortest) ascents_[id].push_back(std::move(ascent));
  }
}

bool TreeRouting::append_route(SwitchId from, SwitchId to, double share, Route& route) const {
  std::uint32_t hops = std::numeric_limits<std::uint32_t>::max();
  double paths = 0;
  for_common_ancestors(ascents_[from], ascents_[to], [&](const Ascent& up, const Ascent& down) {
    if (up.hops + down.hops < hops) {
      hops = up.hops + down.hops;
      paths = 0;
    }
    if (up.hops + down.hops == hops) paths += up.paths * down.paths;
  });
  if (paths == 0) return false;

  const double per_path = share / paths;
  for_common_ancestors(ascents_[from], ascents_[to], [&](const Ascent& up, const Ascent& down) {
    if (up.hops + down.hops != hops) return;
    for (const auto& [link, uses] : up.links) route.push_back({link, uses * down.paths * per_path});
    for (const auto& [link, uses] : down.links)
      route.push_back({reverse_of(link), uses * up.paths * per_path});
  });
  return true;
}

}  // namespace sadvise
