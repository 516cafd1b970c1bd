#pragma once

#include <string>
#include <vector>

#include "models/network/graph/network.hpp"
#include "tests/fabric/cube_simulation.hpp"
#include "tests/fabric/path_simulation.hpp"

// Experiments that compare the models with the flit simulator, which takes only the routes from them.

namespace sadvise::testing {

/// Of a description as `sadvise generate` takes it, by way of its text.
Topology generated(const std::string& description);
Network routed(const std::string& description, RoutingMethod method, const std::string& root = {});

/// The network's links and routes. Each node must have one adapter.
SimulatedFabric simulated(const Network& network, FlitSimulator::Hardware hardware, int packet_flits);

/// Under uniform traffic of 32-flit packets, in flits a node and cycle.
double saturation_load(const Network& network, int channels, std::int64_t cycles);

/// The model's latency over the simulator's, less one, where that is farthest from 0.
struct CubeErrors {
  double unicast = 0;
  double broadcast = 0;
  /// The model's saturation rate over the simulator's.
  double saturation_ratio = 0;
};

/// At 20, 40 and 60% of the simulator's saturation rate. A run lasts `message_times` times the message
/// length.
CubeErrors cube_errors(const CubeSetup& setup, std::int64_t message_times);

/// The evaluator's time for a message under uniform traffic over the simulator's, less one.
struct CongestionErrors {
  double wormhole = 0;
  double fair = 0;
};

/// At 20, 40 and 60% of the simulator's saturation load.
std::vector<CongestionErrors> congestion_errors(const std::string& description, RoutingMethod method,
                                                std::int64_t cycles);

}  // namespace sadvise::testing
