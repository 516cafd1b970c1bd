#include "models/schedules/evaluator.hpp"

#include <fmt/core.h>

#include "models/schedules/algorithm.hpp"
#include "models/schedules/algorithms.hpp"
#include "models/schedules/pricer.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise {
namespace {

Schedule schedule_of(const PatternTraffic& traffic, Rank ranks, Rank nodes) {
  const Call call{ranks, static_cast<double>(traffic.bytes)};
  if (traffic.pattern == Pattern::ring) return {{shapes::ring, call.bytes}};
  if (traffic.pattern == Pattern::halo3d) return {{shapes::halo, call.bytes}};
  if (traffic.pattern == Pattern::alltoall) return alltoall::linear(call);
  if (traffic.library != nullptr)
    return traffic.library->run_of(parse_named<Collective>(name_of(traffic.pattern)), nullptr, call, nodes)
        .schedule;
  if (traffic.pattern == Pattern::bcast) return bcast::scatter_ring(call);
  return traffic.pattern == Pattern::allgather ? allgather::recursive_doubling(call)
                                               : allreduce::rabenseifner(call);
}

Messages messages_of(const TrafficMatrix& matrix, const Placement& placement) {
  Messages messages;
  messages.reserve(matrix.transfers.size());
  for (const auto& [from, to, bytes] : matrix.transfers) {
    if (from >= placement.ranks() || to >= placement.ranks()) {
      throw Error(fmt::format("cannot price the traffic from rank {} to rank {}: the job has {} ranks", from,
                              to, placement.ranks()));
    }
    if (from != to && bytes > 0) messages.push_back({from, to, 0, 1, bytes});
  }
  return messages;
}

}  // namespace

Estimate predict_seconds(const Network& network, const Placement& placement, const Traffic& traffic,
                         BackgroundLoad background) {
  if (placement.ranks() < 2) return {};
  Pricer pricer(network, placement, background);
  if (const auto* matrix = std::get_if<TrafficMatrix>(&traffic))
    return pricer.price(messages_of(*matrix, placement)).total();
  return pricer.price(schedule_of(std::get<PatternTraffic>(traffic), placement.ranks(), pricer.nodes()))
      .total();
}

std::vector<double> link_bytes(const Network& network, const Placement& placement, const Traffic& traffic) {
  std::vector<double> bytes(network.cluster.links().size());
  if (placement.ranks() < 2) return bytes;
  LinkLoads loads(network, placement);
  if (const auto* matrix = std::get_if<TrafficMatrix>(&traffic)) {
    for (const Message& message : messages_of(*matrix, placement))
      loads.add(message.from, message.to, message.size);
  } else {
    // As if each rank had a node of its own, since a phase's messages are listed without its layer.
    for (const Phase& phase :
         schedule_of(std::get<PatternTraffic>(traffic), placement.ranks(), placement.ranks())) {
      const double scale = phase.bytes * phase.repeats;
      if (phase.shape == shapes::all_pairs) {
        loads.add_all_pairs(scale);
        continue;
      }
      for (const Message& message : messages_of(phase, placement.ranks()))
        loads.add(message.from, message.to, message.size * scale);
    }
  }
  for (const LinkLoad& load : loads.take().links) bytes[load.link] = load.size;
  return bytes;
}

}  // namespace sadvise
