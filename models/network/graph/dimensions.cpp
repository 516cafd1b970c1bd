#include "models/network/graph/dimensions.hpp"

#include <map>

#include "models/core/error.hpp"
#include "models/network/graph/disjoint_sets.hpp"

// In a product of rings and lines, two cables of one switch lie in different dimensions exactly if they span
// a square, and a square's opposite sides lie in the same. A ring of four comes out as two dimensions of two.

namespace sadvise {
namespace {

/// More than any grid has within the limit on switches.
constexpr std::size_t max_neighbours = 24;

/// For each neighbour of a switch, one of the cables to it.
using Neighbours = std::map<SwitchId, std::uint32_t>;

[[noreturn]] void refuse() {
  throw Error("cannot route in dimension order: the fabric is not a whole torus, mesh or hypercube");
}

void relate_cables_of(SwitchId corner, const std::vector<Neighbours>& neighbours, DisjointSets& dimensions) {
  for (const auto& [one, to_one] : neighbours[corner]) {
    for (const auto& [other, to_other] : neighbours[corner]) {
      if (one == other) continue;
      bool spans_square = false;
      for (const auto& [far, from_one] : neighbours[one]) {
        if (far == corner || !neighbours[other].contains(far)) continue;
        spans_square = true;
        dimensions.join(from_one, to_other);
      }
      if (!spans_square) dimensions.join(to_one, to_other);
    }
  }
}

}  // namespace

TurnRules dimension_order_rules(const SwitchGraph& graph) {
  DisjointSets dimensions(graph.end_of.size() / 2);
  std::vector<Neighbours> neighbours(graph.size());
  for (SwitchId id = 0; id < graph.size(); ++id) {
    for (const auto& [link, to] : graph.ports[id])
      dimensions.join(cable_of(link), neighbours[id].try_emplace(to, cable_of(link)).first->second);
    if (neighbours[id].size() > max_neighbours) refuse();
  }
  for (SwitchId id = 0; id < graph.size(); ++id) relate_cables_of(id, neighbours, dimensions);

  for (const Neighbours& around : neighbours) {
    std::map<std::uint32_t, int> in_dimension;
    for (const auto& [neighbour, cable] : around) {
      if (++in_dimension[dimensions.set_of(cable)] > 2) refuse();
    }
  }
  TurnRules rules;
  for (LinkId link = 0; link < graph.end_of.size(); ++link)
    rules.dimension.push_back(dimensions.set_of(cable_of(link)));
  return rules;
}

}  // namespace sadvise
