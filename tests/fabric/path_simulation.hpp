#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "tests/fabric/flit_simulator.hpp"

namespace sadvise::testing {

/// The links of a packet's path, in pieces. Between two pieces, a host receives the whole packet and then
/// sends it on.
using Way = std::vector<std::vector<int>>;

/// Any network whose links are all alike, with routes that the sender picks.
struct SimulatedFabric {
  std::size_t links = 0;
  int hosts = 0;
  FlitSimulator::Hardware hardware;
  int packet_flits = 32;
  /// `turn` counts the packets that `from` has sent to `to`.
  std::function<Way(int from, int to, unsigned turn)> way;
};

/// Hosts that each send `load` flits a cycle, in packets at random times to each other.
struct RandomTraffic {
  std::vector<int> hosts;
  double load = 0;
  /// A program waits for its messages: a host with this many packets under way makes no more.
  int window = std::numeric_limits<int>::max();
};

struct RandomTrafficResult {
  double latency_cycles = 0;
  /// Packets arrived as fast as they were made.
  bool keeps_up = false;
};

/// The first fifth of the cycles is not measured.
RandomTrafficResult simulate_random_traffic(const SimulatedFabric& fabric, const RandomTraffic& source,
                                            std::int64_t cycles);

struct JobMessage {
  int from = 0;
  int to = 0;
  int packets = 0;
};

/// The cycles that a job takes beside others. Each round starts when the one before it has ended, and a host
/// sends the packets of its messages by turns.
std::int64_t simulate_job(const SimulatedFabric& fabric, std::span<const std::vector<JobMessage>> rounds,
                          std::span<const RandomTraffic> others);

}  // namespace sadvise::testing
