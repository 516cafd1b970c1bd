#include "models/schedules/catalogue.hpp"

#include <fmt/core.h>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/mpich.hpp"
#include "models/schedules/openmpi.hpp"

namespace sadvise {
namespace {

Schedule within(Scope scope, Schedule schedule) {
  for (Phase& phase : schedule) phase.scope = scope;
  return schedule;
}

/// Data climbs to each node's leader, crosses the network, and is handed down again.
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

Run flat_run(Library library, Collective collective, const Algorithm* hinted, const Call& call) {
  if (hinted != nullptr) return {hinted, hinted->schedule(call)};
  if (is_openmpi(library))
    return {&openmpi::own_choice(collective, call), openmpi::default_schedule(collective, call)};
  const Algorithm& own = mpich::own_choice(library, collective, call);
  return {&own, own.schedule(call)};
}

}  // namespace

std::span<const Algorithm> algorithms_of(Library library) {
  return is_openmpi(library) ? openmpi::algorithms(library) : mpich::algorithms(library);
}

const Algorithm* find_algorithm(Library library, Collective collective, std::string_view name) {
  for (const Algorithm& algorithm : algorithms_of(library)) {
    if (algorithm.collective == collective && algorithm.name == name) return &algorithm;
  }
  return nullptr;
}

const Algorithm& parse_algorithm(Library library, Collective collective, std::string_view name) {
  if (const Algorithm* found = find_algorithm(library, collective, name)) return *found;
  std::string known(default_algorithm);
  for (const Algorithm& algorithm : algorithms_of(library)) {
    if (algorithm.collective == collective) known.append(", ").append(algorithm.name);
  }
  throw Error(fmt::format("{} has no {} algorithm '{}', only {}", name_of(library), name_of(collective), name,
                          known));
}

bool han_takes_over(Library library, Collective collective, Rank ranks, Rank nodes) {
  return library == Library::openmpi_5_0 && nodes > 1 && ranks > nodes &&
         collective != Collective::alltoall && collective != Collective::reduce_scatter;
}

Run run_of(Library library, Collective collective, const Algorithm* hinted, const Call& call, Rank nodes) {
  // han picks among its leaders by tables of its own. The choice of `tuned` stands in for them.
  const bool layered = is_openmpi(library)
                           ? hinted == nullptr && han_takes_over(library, collective, call.ranks, nodes)
                           : nodes > 1 && call.ranks > nodes && mpich::works_in_layers(collective, call);
  if (!layered) return flat_run(library, collective, hinted, call);
  Call among_leaders = call;
  among_leaders.ranks = nodes;
  const Run run = flat_run(library, collective, hinted, among_leaders);
  return {run.algorithm, in_layers(collective, run.schedule, call, nodes)};
}

}  // namespace sadvise
