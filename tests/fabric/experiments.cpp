#include "tests/fabric/experiments.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "advisor/formats/topology/fabric_generator.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "models/network/queueing/hypercube.hpp"
#include "models/network/routing/route_figures.hpp"
#include "models/schedules/evaluator.hpp"

namespace sadvise::testing {
namespace {

constexpr double shares_of_saturation[] = {0.2, 0.4, 0.6};

const GraphRouting& routing_of(const Network& network) {
  return dynamic_cast<const GraphRouting&>(*network.routing);
}

RandomTraffic uniform(const SimulatedFabric& fabric, double load) {
  RandomTraffic source{std::vector<int>(fabric.hosts), load};
  std::iota(source.hosts.begin(), source.hosts.end(), 0);
  return source;
}

double highest_uniform_load(const Network& network, const SimulatedFabric& fabric, std::int64_t cycles) {
  // The bound only saves steps. The search goes well past it, so a wrong one would not cap the result.
  const double ceiling = 1.5 * analyse_routes(network.cluster, routing_of(network)).throughput_bound;
  return highest_load(ceiling, [&](double load) {
    return simulate_random_traffic(fabric, uniform(fabric, load), cycles).keeps_up;
  });
}

void keep_worse(double& worst, double model, double simulator) {
  if (const double error = model / simulator - 1; std::abs(error) > std::abs(worst)) worst = error;
}

/// The mean time of one packet between two nodes, in cycles, when every node sends `load` to all others.
double evaluated_cycles(Network network, CongestionModel congestion, double load, int flits) {
  network.choice.congestion = congestion;
  // A byte stands for a flit, and a second for a cycle.
  for (LinkId id = 0; id < network.cluster.links().size(); ++id)
    network.cluster.link(id).latency_seconds = network.cluster.link(id).seconds_per_byte = {1};
  Placement all{std::vector<NodeId>(network.cluster.nodes().size())};
  std::iota(all.node_of_rank.begin(), all.node_of_rank.end(), 0);
  std::vector<double> background = link_bytes(network, all, PatternTraffic{Pattern::alltoall, all.ranks()});
  for (double& flows : background) flows *= load / (all.ranks() - 1);

  const TrafficMatrix packet{2, {{0, 1, static_cast<double>(flits)}}};
  double sum = 0;
  for (const NodeId from : all.node_of_rank) {
    for (const NodeId to : all.node_of_rank)
      sum += from == to ? 0 : predict_seconds(network, {{from, to}}, packet, background).value;
  }
  return sum / (all.ranks() * (all.ranks() - 1));
}

}  // namespace

Topology generated(const std::string& description) {
  return read_topology({description, generate_fabric(description)});
}

Network routed(const std::string& description, RoutingMethod method, const std::string& root) {
  Network network = Network::from_topology(generated(description), {}, {method, root});
  if (!network.routing_warning.empty()) throw Error(network.routing_warning);
  return network;
}

SimulatedFabric simulated(const Network& network, FlitSimulator::Hardware hardware, int packet_flits) {
  const GraphRouting& routing = routing_of(network);
  // By destination, lane and origin.
  std::vector<std::vector<std::vector<Hops>>> paths(network.cluster.switches().size());
  for (const SwitchId to : routing.shortest_paths().graph().with_nodes()) {
    for (std::size_t lane = 0; lane < routing.lane_shares(to).size(); ++lane)
      paths[to].push_back(routing.paths_of(to, lane));
  }
  const auto way = [&network, &routing, paths = std::move(paths)](int from, int to, unsigned turn) {
    const Cluster& cluster = network.cluster;
    const std::vector<std::vector<LinkId>>& adapters = routing.shortest_paths().graph().adapters;
    const LinkId last = cluster.nodes()[to].uplinks.front();
    const SwitchId leaf = cluster.leaf_of(to);
    const bool rotates = network.choice.method == RoutingMethod::in_transit_rotation;
    const std::size_t lane =
        rotates ? from + to + turn : std::ranges::find(adapters[leaf], last) - adapters[leaf].begin();

    Way pieces{{static_cast<int>(cluster.nodes()[from].uplinks.front())}};
    for (const Hop& hop : paths[leaf][lane % paths[leaf].size()][cluster.leaf_of(from)]) {
      if (hop.relayed) {
        const std::vector<LinkId>& relays = adapters[cluster.links()[hop.link].from.index];
        const LinkId relay = relays[(from + to) % relays.size()];
        pieces.back().push_back(reverse_of(relay));
        pieces.push_back({static_cast<int>(relay)});
      }
      pieces.back().push_back(hop.link);
    }
    pieces.back().push_back(reverse_of(last));
    return pieces;
  };
  return {network.cluster.links().size(), static_cast<int>(network.cluster.nodes().size()), hardware,
          packet_flits, way};
}

double saturation_load(const Network& network, int channels, std::int64_t cycles) {
  return highest_uniform_load(network, simulated(network, {channels}, 32), cycles);
}

CubeErrors cube_errors(const CubeSetup& setup, std::int64_t message_times) {
  Hypercube cube{.broadcast_share = setup.broadcast_share};
  cube.dimensions = setup.dimensions;
  cube.flits = setup.flits;
  cube.channels = setup.channels;
  const double saturation = cube_saturation_rate(setup, message_times * setup.flits / 2);
  CubeErrors errors{.saturation_ratio = hypercube_saturation_rate(cube) / saturation};
  for (const double share : shares_of_saturation) {
    const CubeOutcome seen = simulate_cube(setup, share * saturation, message_times * setup.flits);
    const HypercubeLatency model = hypercube_latency(cube, share * saturation).value();
    keep_worse(errors.unicast, model.unicast_cycles, seen.unicast_cycles);
    keep_worse(errors.broadcast, model.broadcast_cycles, seen.broadcast_cycles);
  }
  return errors;
}

std::vector<CongestionErrors> congestion_errors(const std::string& description, RoutingMethod method,
                                                std::int64_t cycles) {
  const Network network = routed(description, method);
  const SimulatedFabric fabric = simulated(network, {.channels = Contention::virtual_channels}, 32);
  const double saturation = highest_uniform_load(network, fabric, cycles);
  std::vector<CongestionErrors> errors;
  for (const double share : shares_of_saturation) {
    const double load = share * saturation;
    const double seen = simulate_random_traffic(fabric, uniform(fabric, load), 2 * cycles).latency_cycles;
    errors.push_back(
        {evaluated_cycles(network, CongestionModel::wormhole, load, fabric.packet_flits) / seen - 1,
         evaluated_cycles(network, CongestionModel::fair, load, fabric.packet_flits) / seen - 1});
  }
  return errors;
}

}  // namespace sadvise::testing
