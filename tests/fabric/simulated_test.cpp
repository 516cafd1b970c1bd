// Short runs of what fabric_bench measures in full.

#include <gmock/gmock.h>

#include "models/network/queueing/hypercube.hpp"
#include "tests/fabric/advice_trial.hpp"
#include "tests/fabric/experiments.hpp"

namespace sadvise::testing {
namespace {

/// Hosts 0 and 1 have links 0 and 1 into link 2, which leads to both hosts 2 and 3.
SimulatedFabric bottleneck(int channels) {
  return {5, 4, {channels}, 10, [](int from, int to, unsigned) { return Way{{from, 2, to + 1}}; }};
}

TEST(Simulator, AWormTakesItsLengthPlusItsHops) {
  EXPECT_EQ(simulate_job(bottleneck(1), {{{{0, 2, 1}}}}, {}), 10 + 3);
}

TEST(Simulator, ALinkCarriesOneFlitACycle) {
  for (const int channels : {1, 2})
    EXPECT_NEAR(simulate_job(bottleneck(channels), {{{{0, 2, 50}, {1, 3, 50}}}}, {}), 1000,
                channels == 1 ? 110 : 30);
}

TEST(Simulator, ACircleOfWormsDeadlocksUnlessOneIsRelayed) {
  SimulatedFabric ring{3, 3, {1}, 10, [](int from, int, unsigned) { return Way{{from, (from + 1) % 3}}; }};
  const std::vector<JobMessage> round{{0, 2, 1}, {1, 0, 1}, {2, 1, 1}};
  EXPECT_THROW(simulate_job(ring, {&round, 1}, {}), std::runtime_error);
  ring.way = [](int from, int, unsigned) { return from == 2 ? Way{{2}, {0}} : Way{{from, from + 1}}; };
  EXPECT_LT(simulate_job(ring, {&round, 1}, {}), 50);
}

double gain_by_relays(const std::string& root, int channels) {
  const auto load = [&](RoutingMethod method) {
    return saturation_load(routed("irregular 64 nodes=4", method, root), channels, 15'000);
  };
  return load(RoutingMethod::in_transit) / load(RoutingMethod::updown);
}

TEST(InTransitBuffers, DoubleTheThroughputOfALargeIrregularFabric) { EXPECT_GE(gain_by_relays("s0", 1), 2); }

TEST(InTransitBuffers, DoubleItFromTheChosenRootWithFourChannels) { EXPECT_GE(gain_by_relays("", 4), 2); }

TEST(HypercubeModel, IsWithinATenthOfTheSimulator) {
  for (const CubeSetup& setup : {CubeSetup{4, 32, 3, 0.1}, CubeSetup{6, 16, 3, 0.01}}) {
    const CubeErrors errors = cube_errors(setup, 64'000 >> setup.dimensions);
    EXPECT_NEAR(errors.unicast, 0, 0.1);
    EXPECT_NEAR(errors.broadcast, 0, 0.1);
  }
}

TEST(HypercubeModel, RisesFromTheIdleLatencyUntilItSaturatesBelowCapacity) {
  for (const Hypercube& cube :
       {Hypercube{1, 8, 2, 0}, {3, 16, 2, 1}, {6, 32, 3, 0.01}, {10, 128, 4, 0.1}, {30, 1, 64, 0}}) {
    const double nodes = std::exp2(cube.dimensions);
    const double distance = cube.dimensions * nodes / (2 * (nodes - 1));
    HypercubeLatency last = hypercube_latency(cube, 0).value();
    EXPECT_NEAR(last.unicast_cycles, cube.flits + distance, 1e-9);
    EXPECT_NEAR(last.broadcast_cycles, cube.dimensions * (cube.flits + 1), 1e-9);
    const double saturation = hypercube_saturation_rate(cube);
    for (int tenths = 1; tenths < 10; ++tenths) {
      const HypercubeLatency next = hypercube_latency(cube, saturation * tenths / 10).value();
      EXPECT_GT(next.unicast_cycles, last.unicast_cycles);
      EXPECT_GT(next.broadcast_cycles, last.broadcast_cycles);
      last = next;
    }
    EXPECT_FALSE(hypercube_latency(cube, saturation * 1.001));
    const double hops = (1 - cube.broadcast_share) * distance + cube.broadcast_share * (nodes - 1);
    EXPECT_LE(saturation, cube.dimensions / (cube.flits * hops));
  }
}

TEST(WormholeCongestion, IsNearerToTheSimulatorThanFairSharing) {
  for (const char* fabric : {"fat-tree 4x2 nodes=4", "torus 4x4"}) {
    for (const CongestionErrors& errors : congestion_errors(fabric, RoutingMethod::updown, 20'000))
      EXPECT_LT(std::abs(errors.wormhole), std::abs(errors.fair)) << fabric;
  }
}

TEST(Advice, IsFasterFromTheRealGraphThanFromTheTreeView) {
  for (const AdviceTrial& trial : {damaged_fat_tree, torus}) {
    std::vector<double> all;
    for (const auto& [pattern, speedups] : advice_speedups(trial, std::array<std::size_t, 2>{16, 32}, 2, 1))
      all.insert(all.end(), speedups.begin(), speedups.end());
    EXPECT_GE(geometric_mean(all), 1.15) << trial.fabric;
  }
}

}  // namespace
}  // namespace sadvise::testing
