#pragma once

#include <cstdint>
#include <optional>

// Latency in a wormhole-routed hypercube, after Shahrabi, Ould-Khaoua and Mackenzie (2000). Nodes create
// messages at random, and a flit crosses a link in one cycle. A unicast goes to a random node by Duato's
// adaptive routing. A broadcast follows a binomial tree, in copies of one hop that are stored whole and sent
// on.

namespace sadvise {

struct Hypercube {
  std::uint64_t dimensions = 1;
  /// Of a message.
  std::uint64_t flits = 1;
  /// Virtual channels of a link: one in dimension order, and the others adaptive.
  std::uint64_t channels = 2;
  double broadcast_share = 0;
};

/// From a message's creation until its last flit has reached its last node, on average.
struct HypercubeLatency {
  double unicast_cycles = 0;
  double broadcast_cycles = 0;
};

/// With `rate` new messages a node and cycle; nothing past saturation. A figure out of range is an Error.
std::optional<HypercubeLatency> hypercube_latency(const Hypercube& cube, double rate);

double hypercube_saturation_rate(const Hypercube& cube);

}  // namespace sadvise
