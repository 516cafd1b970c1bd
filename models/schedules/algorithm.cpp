#include "models/schedules/algorithm.hpp"

#include "models/schedules/algorithms.hpp"

namespace sadvise {

std::array<Algorithm, all_collectives.size()> named_for_each_collective(std::string_view name) {
  std::array<Algorithm, all_collectives.size()> algorithms{};
  for (const Collective collective : all_collectives)
    algorithms.at(static_cast<std::size_t>(collective)) = {collective, name};
  return algorithms;
}

Schedule within(Scope scope, Schedule schedule) {
  for (Phase& phase : schedule) phase.scope = scope;
  return schedule;
}

Schedule in_layers(Collective collective, const Schedule& among_leaders, const Call& call, Rank nodes) {
  const Call whole{(call.ranks + nodes - 1) / nodes, call.bytes};
  const Call part{whole.ranks, call.bytes / nodes};
  Schedule up;
  Schedule down;
  if (collective == Collective::gather || collective == Collective::allgather) {
    up = gather::binomial(part);
  } else if (collective != Collective::bcast && collective != Collective::scatter) {
    up = reduce::binomial(whole);
  }
  if (collective == Collective::scatter) {
    down = scatter::binomial(part);
  } else if (collective != Collective::reduce && collective != Collective::gather) {
    down = bcast::serial_binomial(whole);
  }
  return within(Scope::each_node, up) + within(Scope::leaders, among_leaders) +
         within(Scope::each_node, down);
}

}  // namespace sadvise
