#include "models/network/fit/findings.hpp"

#include "planted_cluster.hpp"

namespace sadvise {
namespace {

using testing::described;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Findings = testing::PlantedCluster;

TEST_F(Findings, ASlowUplinkIsOneFindingAndAccusesNoNode) {
  mb_s = {{"leaf2", 7.5}};
  probe();
  ASSERT_THAT(described(findings), ElementsAre("link leaf2-spine bandwidth"));
  EXPECT_NEAR(findings[0].slowdown.value(), 6.7, 0.4);
  EXPECT_EQ(findings[0].link, network.cluster.switches()[1].uplinks[0]);
  EXPECT_EQ(findings[0].probability, 1);
  EXPECT_EQ(with_verdict(Verdict::healthy).size(), 12);
}

TEST_F(Findings, AnUplinkIsNeverComparedWithAConfiguredRate) {
  mb_s = {{"leaf1", 5}, {"leaf2", 1000}, {"leaf3", 1000}};
  probe();
  ASSERT_THAT(described(findings), ElementsAre("link leaf1-spine bandwidth"));
  EXPECT_NEAR(findings[0].slowdown.value(), 20, 2);  // four pairs filled the others to 100 MB/s
}

TEST_F(Findings, BetweenTwoLeavesEitherUplinkMayBeTheSlowOne) {
  mb_s = {{"leaf1", 5}};
  probe({0, 1, 2, 3, 4, 5, 6, 7});
  ASSERT_THAT(described(findings), ElementsAre("link leaf1-spine bandwidth", "link leaf2-spine bandwidth"));
  EXPECT_EQ(findings[0].probability, 0.5);
  EXPECT_THAT(findings[0].evidence, HasSubstr("may as well be leaf2-spine"));
}

TEST_F(Findings, ALeafWhoseNodesAreAllSlowIsTheSwitchsFault) {
  mb_s = {{"n5", 6}, {"n6", 6}, {"n7", 6}, {"n8", 6}};
  probe();
  EXPECT_THAT(described(findings), ElementsAre("switch leaf2 bandwidth"));
  EXPECT_THAT(with_verdict(Verdict::unknown), ElementsAre("n5", "n6", "n7", "n8"));

  mb_s.erase("n8");
  observe({{ExperimentKind::round_trip, {"n8", "n1"}}, {ExperimentKind::round_trip, {"n8", "n2"}}});
  EXPECT_THAT(described(findings),
              ElementsAre("node n5 bandwidth", "node n6 bandwidth", "node n7 bandwidth"));
  EXPECT_EQ(findings.at(0).since, 1);
}

TEST_F(Findings, LatencyIsBlamedOnTheNodeOrTheUplinkThatAddsIt) {
  fixed_us = {{"n3", 300}, {"leaf3", 500}};
  probe();
  EXPECT_THAT(described(findings), ElementsAre("node n3 latency", "link leaf3-spine latency"));
  EXPECT_THAT(with_verdict(Verdict::suspect), ElementsAre("n3"));
}

TEST_F(Findings, AFaultKeepsItsOnsetUntilAMeasurementOrAResetEndsIt) {
  probe();
  mb_s = {{"n2", 6}, {"leaf3", 6}};
  probe();
  probe();
  ASSERT_THAT(described(findings), ElementsAre("node n2 bandwidth", "link leaf3-spine bandwidth"));
  EXPECT_EQ(findings[0].since, 2);
  EXPECT_EQ(findings[0].last_good_at, 1);

  reset("spine-leaf3");
  mb_s = {};
  probe();
  mb_s = {{"n2", 6}};
  probe();
  EXPECT_THAT(described(findings), ElementsAre("link leaf3-spine bandwidth 2 to 4",
                                               "node n2 bandwidth 2 to 5", "node n2 bandwidth"));
  EXPECT_EQ(findings.back().since, 6);
}

TEST_F(Findings, AResetOfASwitchEndsItsOwnFaultAlone) {
  mb_s = {{"n1", 6}, {"n5", 6}, {"n6", 6}, {"n7", 6}, {"n8", 6}};
  probe();
  reset("leaf1");
  reset("leaf2");
  EXPECT_THAT(described(findings), ElementsAre("switch leaf2 bandwidth 1 to 3", "node n1 bandwidth"));
}

TEST_F(Findings, OneProbeAccusesNobodyAndASecondDecides) {
  needs_confirmation = true;
  mb_s = {{"n2", 6}, {"n7", 12}};
  probe();
  EXPECT_THAT(findings, IsEmpty());
  EXPECT_THAT(described(unconfirmed), ElementsAre("node n2 bandwidth", "node n7 bandwidth"));
  EXPECT_THAT(with_verdict(Verdict::unknown), ElementsAre("n2", "n7"));

  mb_s.erase("n7");
  probe();
  ASSERT_THAT(described(findings), ElementsAre("node n2 bandwidth"));
  EXPECT_EQ(findings[0].since, 1);
  EXPECT_EQ(with_verdict(Verdict::healthy).size(), 11);
}

TEST_F(Findings, AProbeInWhichAllNodesReadSlowConfirmsNothing) {
  needs_confirmation = true;
  probe();
  mb_s = {{"n1", 12}, {"n2", 12}, {"n3", 12}};
  probe({0, 1, 2});
  probe({0, 1, 2});
  EXPECT_THAT(findings, IsEmpty());
}

/// All pairs of twelve nodes, as a benchmark's file gives them.
class AllPairs : public ::testing::Test {
 protected:
  using OfPair = std::function<double(int, int)>;

  /// A latency of 0 is a dead pair.
  testing::Names faults_with(const OfPair& latency_us, const std::vector<std::size_t>& leaves = {12}) {
    Survey survey{Source::imported, 1};
    for (int from = 1; from <= 12; ++from) {
      for (int to = 1; to <= 12; ++to) {
        const testing::Names nodes{"n" + std::to_string(from), "n" + std::to_string(to)};
        const double seconds = 2e-6 * latency_us(from, to);
        const ExperimentKind kind = seconds > 0 ? ExperimentKind::round_trip : ExperimentKind::dead_pair;
        if (from != to) survey.observations.push_back({{kind, nodes}, 0, {seconds, 0.03 * seconds}});
      }
    }
    network = Network::from_topology(testing::two_level_tree(leaves));
    return described(findings = fit_lmo(network, {&survey, 1}));
  }

  Network network = Network::from_topology(testing::two_level_tree({12}));
  std::vector<Finding> findings;
};

TEST_F(AllPairs, LatenciesAloneGiveVerdicts) {
  ASSERT_THAT(faults_with([](int from, int to) { return from == 4 || to == 4 ? 20 : 1; }),
              ElementsAre("node n4 latency"));
  EXPECT_NEAR(findings[0].slowdown.value(), 20, 0.01);
  EXPECT_EQ(network.cluster.nodes()[3].verdict, Verdict::suspect);
  EXPECT_EQ(network.cluster.nodes()[4].verdict, Verdict::healthy);
  EXPECT_FALSE(access_cost(network.cluster, 4).measured());
}

TEST_F(AllPairs, SwitchesThatTheTopologyHidesAndStrayReadingsAccuseNobody) {
  // Leaves of 4, 4, 3 and 1 nodes.
  const auto leaf = [](int node) { return node == 12 ? 9 : (node - 1) / 4; };
  EXPECT_THAT(faults_with([&](int from, int to) { return leaf(from) == leaf(to) ? 1 : 3; }), IsEmpty());
  EXPECT_THAT(faults_with([](int from, int to) { return (3 * from + to) % 7 == 0 ? 50 : 1; }), IsEmpty());
}

TEST_F(AllPairs, ASwitchThatDelaysEverythingIsOneFault) {
  EXPECT_THAT(faults_with([](int from, int to) { return std::min(from, to) <= 4 ? 20 : 1; }, {4, 4, 4}),
              ElementsAre("switch leaf1 latency"));
}

TEST_F(AllPairs, DeadPairsAreBlamedOnWhatTheyShare) {
  ASSERT_THAT(faults_with([](int from, int to) { return from == 7 && to == 2 ? 0 : 1; }),
              ElementsAre("link n2-n7 bandwidth"));
  EXPECT_EQ(findings[0].slowdown, std::nullopt);
  EXPECT_EQ(network.cluster.nodes()[1].verdict, Verdict::healthy);

  EXPECT_THAT(faults_with([](int from, int) { return from == 7 ? 0 : 1; }), ElementsAre("node n7 bandwidth"));
  ASSERT_THAT(faults_with([](int from, int to) { return (from == 7 && to < 6) || from * to == 72 ? 0 : 1; }),
              ElementsAre("node n7 bandwidth", "link n6-n12 bandwidth", "link n8-n9 bandwidth"));
  EXPECT_THAT(findings[0].evidence, HasSubstr("5 of its 11 pairs"));
  EXPECT_THAT(faults_with([](int from, int to) { return (from <= 4) != (to <= 4) ? 0 : 1; }, {4, 4, 4}),
              ElementsAre("link leaf1-spine bandwidth"));
  EXPECT_THAT(faults_with([](int from, int to) { return std::min(from, to) <= 4 ? 0 : 1; }, {4, 4, 4}),
              ElementsAre("switch leaf1 bandwidth"));
}

TEST(Parts, ParallelCablesAndHyphensInNamesAreToldApart) {
  const Topology topology{
      {"a-1", "a-2"},
      {"sw-1", "top"},
      {{{true, 0}, 0}, {{true, 1}, 0}, {{false, 0}, 1, 0, 17, 3}, {{false, 0}, 1, 0, 18, 4}}};
  const Cluster cluster(topology, {});
  EXPECT_EQ(cable_name(cluster, 3), "sw-1/18-top/4");
  EXPECT_EQ(find_part(cluster, "top/3-sw-1/17").value().cable, 2);
  EXPECT_EQ(find_part(cluster, "a-2-a-1").value().name, "a-1-a-2");
  EXPECT_EQ(find_part(cluster, "sw-1").value().kind, PartKind::network_switch);
  EXPECT_FALSE(find_part(cluster, "a-1-a-1"));
}

}  // namespace
}  // namespace sadvise
