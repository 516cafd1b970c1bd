#include "models/schedules/algorithm.hpp"

#include "models/schedules/algorithms.hpp"

namespace sadvise {
namespace {

Schedule within(Scope scope, Schedule schedule) {
  for (Phase& phase : schedule) phase.scope = scope;
  return schedule;
}

}  // namespace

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
