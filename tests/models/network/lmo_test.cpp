#include "models/network/fit/lmo.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "models/network/fit/probe_passes.hpp"
#include "models/network/fit/three_node_estimator.hpp"
#include "planted_cluster.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::Names;
using Lmo = testing::PlantedCluster;

TEST(ThreeNodeEstimator, RecoversPlantedParameters) {
  // Microseconds and bytes.
  constexpr double bytes = 10000;
  const TwoSizes pair01{60, 170};
  const TwoSizes pair02{80, 220};
  const TwoSizes pair12{100, 270};
  const Delay node0 = initiator_delay({100, 250}, pair01, pair02, bytes);
  const Delay node1 = initiator_delay({140, 330}, pair01, pair12, bytes);
  const Delay node2 = initiator_delay({160, 360}, pair02, pair12, bytes);
  const std::pair<Delay, Delay> found_and_planted[] = {{node0, {10, 0.001}},
                                                       {node1, {20, 0.002}},
                                                       {node2, {30, 0.003}},
                                                       {pair_delay(pair01, node0, node1, bytes), {0, 0.008}},
                                                       {pair_delay(pair02, node0, node2, bytes), {0, 0.010}},
                                                       {pair_delay(pair12, node1, node2, bytes), {0, 0.012}}};
  for (const auto& [found, planted] : found_and_planted) {
    EXPECT_NEAR(found.fixed_seconds, planted.fixed_seconds, 1e-12);
    EXPECT_NEAR(found.seconds_per_byte, planted.seconds_per_byte, 1e-15);
  }
}

TEST_F(Lmo, FindsSlowAdaptersAndNoOthers) {
  mb_s = {{"n2", 6.25}, {"n3", 12.5}, {"n9", 12.5}};
  probe();
  EXPECT_THAT(with_verdict(Verdict::suspect), ElementsAre("n2", "n3", "n9"));
  EXPECT_THAT(with_verdict(Verdict::unknown), IsEmpty());
  EXPECT_NEAR(node_mb_s(0), 25, 1.5);
  EXPECT_NEAR(node_mb_s(1), 6.25, 0.3);
  EXPECT_NEAR(node_mb_s(8), 12.5, 0.6);
  for (SwitchId leaf = 0; leaf < 3; ++leaf) EXPECT_NEAR(uplink_mb_s(leaf), 50, 3);
}

TEST_F(Lmo, BlamesASlowUplinkAndNotItsNodes) {
  mb_s = {{"leaf2", 6}};
  probe();
  EXPECT_EQ(with_verdict(Verdict::healthy).size(), 12);
  EXPECT_NEAR(uplink_mb_s(1), 6, 0.3);
  EXPECT_NEAR(uplink_mb_s(0), 50, 3);
  EXPECT_NEAR(uplink_mb_s(2), 50, 3);
}

TEST_F(Lmo, DoesNotInventARateForAnUplinkThatWasNeverFull) {
  mb_s = {{"leaf1", 8}, {"leaf2", 1000}, {"leaf3", 1000}};
  probe();
  EXPECT_NEAR(uplink_mb_s(0), 8, 0.4);
  EXPECT_EQ(uplink(1).seconds_per_byte.source, Source::configured);
}

TEST_F(Lmo, TellsANodesDelaysFromALinks) {
  fixed_us = {{"n6", 40}};
  ns_per_byte = {{"n11", 20}};
  probe();
  const Cluster& cluster = network.cluster;
  EXPECT_NEAR(cluster.nodes()[5].fixed_delay_seconds.value, 40e-6, 3e-6);
  EXPECT_NEAR(cluster.nodes()[4].fixed_delay_seconds.value, 10e-6, 3e-6);
  EXPECT_NEAR(cluster.links()[cluster.nodes()[5].uplinks[0]].latency_seconds.value, 5e-6, 3e-6);
  EXPECT_NEAR(uplink(1).latency_seconds.value, 10e-6, 3e-6);
  EXPECT_NEAR(cluster.nodes()[10].seconds_per_byte.value, 20e-9, 3e-9);
  EXPECT_NEAR(node_mb_s(10), 25, 2.5);
  EXPECT_THAT(with_verdict(Verdict::suspect), ElementsAre("n11"));
}

TEST_F(Lmo, FollowsFaultsAndRepairsAndKeepsWhatWasNotMeasuredAgain) {
  mb_s = {{"n2", 6}, {"n12", 6}};
  probe();
  mb_s = {{"n3", 6}};
  probe({0, 1, 2, 3});
  EXPECT_THAT(with_verdict(Verdict::suspect), ElementsAre("n3", "n12"));
  EXPECT_EQ(access_cost(network.cluster, 1).measured_at, 2);
  EXPECT_EQ(access_cost(network.cluster, 11).measured_at, 1);
}

TEST_F(Lmo, LendsUnmeasuredNodesTheirPeersRateButNoVerdict) {
  probe({0, 1, 2});
  EXPECT_EQ(with_verdict(Verdict::unknown).size(), 9);
  EXPECT_EQ(access_cost(network.cluster, 7).source, Source::borrowed);
  EXPECT_NEAR(node_mb_s(7), 25, 1.5);
}

TEST_F(Lmo, ConvictsOnlyWhatAFewPairsProve) {
  mb_s = {{"n1", 5}, {"n9", 5}};
  time_pairs(
      {{"n1", "n2"}, {"n1", "n3"}, {"n3", "n4"}, {"n5", "n6"}, {"n6", "n7"}, {"n7", "n8"}, {"n9", "n10"}});
  EXPECT_THAT(with_verdict(Verdict::suspect), ElementsAre("n1"));
  EXPECT_THAT(with_verdict(Verdict::unknown), ElementsAre("n2", "n9", "n10", "n11", "n12"));
}

TEST_F(Lmo, PrefersOneSlowUplinkToFourSlowNodes) {
  mb_s = {{"leaf1", 5}};
  time_pairs(
      {{"n1", "n5"}, {"n2", "n6"}, {"n3", "n9"}, {"n4", "n10"}, {"n5", "n9"}, {"n6", "n10"}, {"n7", "n11"}});
  EXPECT_THAT(with_verdict(Verdict::suspect), IsEmpty());
  EXPECT_NEAR(uplink_mb_s(0), 5, 0.3);
}

TEST_F(Lmo, DoesNotReadAHighRateFromADisturbedEmptyRun) {
  disturb = [](Observation& observation) {
    if (observation.bytes == 0 && observation.experiment.nodes == Names{"n4", "n5"})
      observation.seconds = {0.03, 0.015};
  };
  probe();
  for (NodeId node = 0; node < 12; ++node) EXPECT_NEAR(node_mb_s(node), 25, 2) << node;
  EXPECT_EQ(with_verdict(Verdict::healthy).size(), 12);
}

TEST_F(Lmo, DoesNotTakeOneDisturbedPairForASlowHost) {
  disturb = [](Observation& observation) {
    const Names& nodes = observation.experiment.nodes;
    if (observation.bytes > 0 &&
        (nodes == Names{"n5", "n6"} || nodes == Names{"n6", "n5"} || nodes == Names{"n5", "n6", "n7"}))
      observation.seconds.value += 0.028;
  };
  probe();
  for (NodeId node = 0; node < 12; ++node) EXPECT_NEAR(node_mb_s(node), 25, 2) << node;
  EXPECT_EQ(with_verdict(Verdict::healthy).size(), 12);
}

TEST_F(Lmo, NoLinkReadsFasterThanItIsUnderAnyPatternOfBusyProcessors) {
  const std::vector<std::function<bool(const Observation&)>> patterns{
      [](const Observation& each) { return each.bytes == 0; },
      [](const Observation& each) { return each.bytes > 0; },
      [](const Observation& each) { return each.bytes == 0 && each.experiment.nodes.size() == 3; },
      [](const Observation& each) {
        const Names& nodes = each.experiment.nodes;
        return each.bytes > 0 && std::ranges::count(nodes, "n5") + std::ranges::count(nodes, "n6") > 0;
      }};
  for (const auto& is_delayed : patterns) {
    disturb = [&](Observation& observation) {
      observation.seconds.value += is_delayed(observation) ? 0.028 : 0;
    };
    probe();
    for (NodeId node = 0; node < 12; ++node) EXPECT_LT(node_mb_s(node), 34) << node << " in probe " << now;
  }
}

TEST_F(Lmo, DoesNotAccuseANodeOnTimingsThatScatter) {
  mb_s = {{"n6", 17}};
  disturb = [](Observation& observation) {
    if (observation.bytes > 0 && std::ranges::count(observation.experiment.nodes, "n6") > 0)
      observation.seconds.uncertainty = 0.1 * observation.seconds.value;
  };
  probe();
  EXPECT_THAT(with_verdict(Verdict::unknown), ElementsAre("n6"));
}

std::vector<ProbeRound> plan_for(const Network& network) {
  std::vector<NodeId> nodes(network.cluster.nodes().size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return plan_probe(network, nodes);
}

TEST(ProbePlan, GrowsWithNodesAndKeepsItsRoundsApart) {
  const auto small = Network::from_topology(testing::two_level_tree(std::vector<std::size_t>(4, 16)));
  const auto large = Network::from_topology(testing::two_level_tree(std::vector<std::size_t>(40, 16)));
  const std::vector<ProbeRound> rounds = plan_for(large);
  EXPECT_LE(rounds.size(), plan_for(small).size() + 2);

  std::size_t experiments = 0;
  for (const ProbeRound& round : rounds) {
    std::set<std::string> busy;
    for (const Experiment& experiment : round) {
      std::set<std::string> used(experiment.nodes.begin(), experiment.nodes.end());
      std::set<std::string> leaves;
      for (const NodeId node : large.cluster.ids_of(experiment.nodes)) {
        leaves.insert(large.cluster.switches()[large.cluster.leaf_of(node)].name);
      }
      if (leaves.size() > 1) used.merge(leaves);
      for (const std::string& name : used) EXPECT_TRUE(busy.insert(name).second) << name;
      ++experiments;
    }
  }
  EXPECT_LE(experiments, 5 * 640 + 2 * 40);
}

/// One experiment whose passes take the given seconds, beside a round trip that never varies.
class Passes : public ::testing::Test {
 protected:
  /// Returns how often the experiment ran.
  std::size_t run(ExperimentKind kind, const std::vector<TwoSizes>& seconds) {
    const Experiment steady{ExperimentKind::round_trip, {"n8", "n9"}};
    ProbePasses passes({{{kind, {"n1", "n2"}}, steady}});
    std::size_t runs = 0;
    for (auto rounds = passes.next_pass(); !rounds.empty(); rounds = passes.next_pass()) {
      for (const Experiment& experiment : rounds.at(0)) {
        const bool is_steady = experiment.nodes == steady.nodes;
        const TwoSizes timed = is_steady ? TwoSizes{1, 100} : seconds.at(runs++);
        steady_runs += is_steady ? 1 : 0;
        passes.add({experiment, 0, {timed.empty_seconds, 0}});
        passes.add({experiment, 1000, {timed.loaded_seconds, 0.5}});
      }
    }
    for (const Observation& observation : passes.observations()) {
      if (observation.experiment.nodes != steady.nodes) found[observation.bytes] = observation.seconds;
    }
    return runs;
  }

  std::size_t steady_runs = 0;
  std::map<std::uint64_t, Estimate> found;
};

TEST_F(Passes, ASlowReadingCountsOnceALaterPassConfirmsIt) {
  EXPECT_EQ(run(ExperimentKind::round_trip, {{1, 400}, {1, 404}}), 2);
  EXPECT_EQ(found[1000], (Estimate{400, 4}));
}

TEST_F(Passes, ADisturbedPassIsOutvotedAndOnlyItsExperimentRunsAgain) {
  EXPECT_EQ(run(ExperimentKind::round_trip, {{1, 128}, {1, 100}, {1, 129}, {1, 100}}), 4);
  EXPECT_EQ(found[1000], (Estimate{100, 0.5}));
  EXPECT_EQ(steady_runs, 2);
}

TEST_F(Passes, ADisturbedEmptyRunIsRepeatedToo) {
  EXPECT_EQ(run(ExperimentKind::round_trip, {{70, 100}, {1, 100}, {2, 100}}), 3);
  EXPECT_EQ(found[0], (Estimate{1, 1}));
}

TEST_F(Passes, ReadingsThatNeverAgreeEndWithTheirSpread) {
  EXPECT_EQ(run(ExperimentKind::crossing, {{0, 300}, {0, 130}, {0, 200}, {0, 160}, {0, 250}, {0, 180}}),
            ProbePasses::max_passes);
  EXPECT_EQ(found[1000], (Estimate{130, 30}));
}

TEST_F(Passes, OneToTwoRunsOnce) { EXPECT_EQ(run(ExperimentKind::one_to_two, {{1, 200}}), 1); }

}  // namespace
}  // namespace sadvise
