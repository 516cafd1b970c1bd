#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <set>

#include "advisor/decide/algorithms/calibration.hpp"
#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/order/rank_order.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

Network tree(const std::vector<std::size_t>& leaves, double uplink_mb_s = 50) {
  Network network = Network::from_topology(testing::two_level_tree(leaves), testing::lab_defaults);
  for (const Node& node : network.cluster.nodes()) testing::set_uplink_rate(network, node.name, 25);
  for (const Switch& each : network.cluster.switches())
    testing::set_uplink_rate(network, each.name, uplink_mb_s);
  return network;
}

NodeQuery among_all(const Network& network, std::size_t nodes, Pattern pattern = Pattern::allreduce) {
  NodeQuery query{.nodes = nodes,
                  .candidates = std::vector<NodeId>(network.cluster.nodes().size()),
                  .traffic = PatternTraffic{pattern}};
  std::iota(query.candidates.begin(), query.candidates.end(), 0);
  return query;
}

std::vector<FreeNode> all_free(std::size_t count) {
  std::vector<FreeNode> free;
  for (NodeId id = 0; id < count; ++id) free.push_back({id});
  return free;
}

TEST(BestFit, TakesTheTightestLeafOrElseTheFullestFirst) {
  const Network network = tree({2, 5, 3, 8});
  EXPECT_THAT(best_fit(network.cluster, all_free(18), 3), ElementsAre(7, 8, 9));
  EXPECT_THAT(best_fit(network.cluster, all_free(18), 4), ElementsAre(2, 3, 4, 5));
  EXPECT_THAT(best_fit(network.cluster, all_free(18), 10), ElementsAre(0, 1, 10, 11, 12, 13, 14, 15, 16, 17));
  EXPECT_THAT(best_fit(network.cluster, all_free(18), 19), ElementsAre());
}

TEST(ChooseNodes, KeepsSlurmsChoiceOnAHealthyLeaf) {
  const Network network = tree({4, 4, 4});
  const NodeChoice choice = choose_nodes(network, among_all(network, 4));
  EXPECT_EQ(choice.advised.placement, choice.baseline.placement);
  EXPECT_FALSE(choice.clear_gain);
}

TEST(ChooseNodes, AvoidsASlowAdapterThatNobodyHasMarked) {
  Network network = tree({4, 4, 4});
  testing::set_uplink_rate(network, "n2", 6.25);
  const NodeChoice choice = choose_nodes(network, among_all(network, 4));
  EXPECT_THAT(choice.advised.placement.node_of_rank, ElementsAre(4, 5, 6, 7));
  EXPECT_TRUE(choice.clear_gain);
  EXPECT_NEAR(choice.baseline.seconds.value / choice.advised.seconds.value, 4, 0.2);
}

TEST(ChooseNodes, RunsAtThePaceOfASlowProcessorAndCountsASlowAdapterOnce) {
  Network network = tree({4, 4});
  network.cluster.node(1).verdict = Verdict::suspect;
  network.cluster.node(1).slowdown = Estimate{2, 0.1};
  const auto gain = [&] {
    const NodeChoice choice = choose_nodes(network, among_all(network, 4));
    EXPECT_THAT(choice.advised.placement.node_of_rank, Not(Contains(1)));
    return choice.baseline.seconds.value / choice.advised.seconds.value;
  };
  EXPECT_NEAR(gain(), 2, 1e-6);
  testing::set_uplink_rate(network, "n2", 12.5);
  EXPECT_NEAR(gain(), 2, 0.1);
}

TEST(ChooseNodes, ReplacesASuspectFromTheLeafOfARequiredNode) {
  Network network = tree({2, 8, 2}, 5);
  network.cluster.node(3).verdict = Verdict::suspect;
  NodeQuery query = among_all(network, 3);
  std::erase(query.candidates, 2);
  query.required = {2};
  query.baseline = {2, 3, 4};
  const NodeChoice choice = choose_nodes(network, query);
  EXPECT_THAT(choice.advised.placement.node_of_rank, ElementsAre(2, 4, 5));
  EXPECT_TRUE(choice.clear_gain);
}

TEST(ChooseNodes, StaysOffASlowOrBusyUplink) {
  Network network = tree({4, 4, 4});
  NodeQuery query = among_all(network, 8, Pattern::alltoall);
  std::vector<double> load(network.cluster.links().size());
  load[network.cluster.switches()[0].uplinks.front()] = 40;
  query.background = load;
  EXPECT_THAT(choose_nodes(network, query).advised.placement.node_of_rank,
              ElementsAre(4, 5, 6, 7, 8, 9, 10, 11));
  query.background = {};
  testing::set_uplink_rate(network, "leaf2", 2);
  EXPECT_THAT(choose_nodes(network, query).advised.placement.node_of_rank,
              ElementsAre(0, 1, 2, 3, 8, 9, 10, 11));
}

TEST(ChooseNodes, DoesNotActOnAFewFlowsThatMayNotBeThere) {
  const Network network = tree({2, 2, 2}, 25);
  NodeQuery query = among_all(network, 4, Pattern::ring);
  std::vector<double> load(network.cluster.links().size());
  query.background = load;
  load[network.cluster.switches()[0].uplinks.front()] = 1;
  EXPECT_FALSE(choose_nodes(network, query).clear_gain);
  load[network.cluster.switches()[0].uplinks.front()] = 4;
  EXPECT_TRUE(choose_nodes(network, query).clear_gain);
}

TEST(ChooseNodes, BreaksUpFreeLeavesOnlyForALargeGain) {
  const auto leaves_used = [](double uplink_mb_s) {
    const Network network = tree({8, 8, 8, 8, 8, 8}, uplink_mb_s);
    std::set<SwitchId> leaves;
    for (const NodeId node :
         choose_nodes(network, among_all(network, 16, Pattern::alltoall)).advised.placement.nodes())
      leaves.insert(network.cluster.leaf_of(node));
    return leaves.size();
  };
  EXPECT_EQ(leaves_used(100), 2);  // spreading would gain 7%
  EXPECT_GT(leaves_used(50), 2);
}

TEST(ChooseNodes, NamesWhyAJobCannotBePlaced) {
  Network network = tree({2, 2});
  NodeQuery query = among_all(network, 5);
  const auto place = [&] { choose_nodes(network, query); };
  query.candidates.push_back(0);
  EXPECT_THAT(place, ThrowsMessage<Error>(HasSubstr("5 nodes: there are only 4")));
  query.nodes = 3;
  query.traffic = TrafficMatrix{4};
  EXPECT_THAT(place, ThrowsMessage<Error>(HasSubstr("it has 4 ranks")));
  Topology forest = testing::two_level_tree({2, 2});
  std::erase_if(forest.cables, [](const Cable& cable) { return !cable.lower.is_node; });
  network = Network::from_topology(forest);
  query.traffic = PatternTraffic{};
  EXPECT_THAT(place, ThrowsMessage<Error>(HasSubstr("no switch joins")));
}

TEST(ChooseOrder, GroupsNodesWhoseNamesAlternateBetweenSwitches) {
  const Network network = tree({4, 4});
  const OrderQuery query{{{0, 4, 1, 5, 2, 6, 3, 7}}, PatternTraffic{}};
  const RankOrder order = choose_order(network, query);
  EXPECT_TRUE(order.clear_gain);
  EXPECT_THAT(order.advised.placement.node_of_rank, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_EQ(choose_order(network, {{{0, 0, 4}}, PatternTraffic{}}).reason.code, ReasonCode::uneven_layout);
}

TEST(ChooseOrder, DependsOnTheAlgorithmThatWillRun) {
  const Network network = tree({4, 4}, 25);
  OrderQuery query{{{0, 1, 2, 3, 4, 5, 6, 7}}, PatternTraffic{Pattern::allgather}};
  // The library's recursive doubling sends its largest messages the farthest; a hinted ring does not.
  EXPECT_THAT(choose_order(network, query).advised.placement.node_of_rank,
              ElementsAre(0, 4, 1, 5, 2, 6, 3, 7));
  const Calibration calibration;
  query.calibration = &calibration;
  query.level = Level::fast;
  EXPECT_EQ(choose_order(network, query).reason.code, ReasonCode::no_clear_gain);
}

TEST(ChooseOrder, PricesAStepWithItsOwnLibrarysDefaults) {
  const auto gains_under = [](const char* library) {
    const PatternTraffic traffic{.pattern = Pattern::allgather, .library = &mpi_library(library)};
    return choose_order(tree({4, 4}, 25), {{{0, 1, 2, 3, 4, 5, 6, 7}}, traffic}).clear_gain;
  };
  EXPECT_TRUE(gains_under("openmpi-4.1"));
  EXPECT_FALSE(gains_under("mpich-4.0")) << "it runs a ring, for which Slurm's order is the best";
}

TEST(ChooseOrder, SlowsNothingElseThatTheProgramMayDo) {
  const Network network = tree({4, 4}, 25);
  OrderQuery query{{{0, 4, 1, 5, 2, 6, 3, 7}}, PatternTraffic{}};
  query.possible_patterns = {Pattern::allreduce, Pattern::ring};
  EXPECT_TRUE(choose_order(network, query).clear_gain);
  query.possible_patterns.push_back(Pattern::allgather);
  const RankOrder order = choose_order(network, query);
  EXPECT_FALSE(order.clear_gain);
  EXPECT_EQ(order.reason.code, ReasonCode::may_slow);
}

TEST(ChooseOrder, RegroupsRanksOnlyAtFast) {
  const Network network = tree({1, 1});
  OrderQuery query{{{0, 0, 1, 1}}, TrafficMatrix{4, {{0, 2, 1e6}, {3, 1, 1e6}}}};
  EXPECT_FALSE(choose_order(network, query).clear_gain);
  query.level = Level::fast;
  EXPECT_THAT(choose_order(network, query).advised.placement.node_of_rank, ElementsAre(0, 1, 0, 1));
}

TEST(ChooseOrder, FindsCliquesHiddenInAShuffledMatrix) {
  const Network network = tree({5, 3, 8, 4}, 5);
  std::vector<NodeId> nodes = among_all(network, 20).candidates;
  std::vector<NodeId> hidden = nodes;
  std::shuffle(hidden.begin() + 1, hidden.end(), std::mt19937(1));
  TrafficMatrix matrix{20};
  for (Rank from = 0; from < 20; ++from) {
    for (Rank to = 0; to < from; ++to) {
      if (network.cluster.leaf_of(hidden[from]) == network.cluster.leaf_of(hidden[to]))
        matrix.transfers.push_back({from, to, 1e6});
    }
  }
  const Placement found = choose_order(network, {{nodes}, matrix}).advised.placement;
  for (Rank rank = 0; rank < 20; ++rank)
    EXPECT_EQ(network.cluster.leaf_of(found.node_of_rank[rank]), network.cluster.leaf_of(hidden[rank]));
}

TEST(ChooseNodes, KeepsItsPromisesOnRandomClusters) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 400; ++trial) {
    SCOPED_TRACE(trial);
    std::vector<std::size_t> leaves(2 + random() % 5);
    for (std::size_t& size : leaves) size = 1 + random() % 7;
    Network network = tree(leaves, 10.0 + random() % 90);
    const NodeId slow = random() % network.cluster.nodes().size();
    testing::set_uplink_rate(network, network.cluster.nodes()[slow].name, 5);
    if (random() % 2 == 0) network.cluster.node(slow).verdict = Verdict::suspect;

    NodeQuery query = among_all(network, 0, static_cast<Pattern>(random() % 6));
    std::ranges::shuffle(query.candidates, random);
    query.candidates.resize(1 + random() % query.candidates.size());
    query.nodes = 1 + random() % query.candidates.size();
    query.tasks_per_node = 1 + random() % 3;
    query.reorder = static_cast<Level>(random() % 2);
    if (const Rank ranks = query.nodes * query.tasks_per_node; trial % 3 == 0) {
      TrafficMatrix matrix{ranks};
      for (Rank count = random() % (3 * ranks); count > 0; --count)
        matrix.transfers.push_back({static_cast<Rank>(random() % ranks), static_cast<Rank>(random() % ranks),
                                    1e3 * (random() % 1000)});
      query.traffic = matrix;
    }

    const NodeChoice choice = choose_nodes(network, query);
    const Placement& advised = choice.advised.placement;
    const std::vector<NodeId> nodes = advised.nodes();
    ASSERT_EQ(nodes.size(), query.nodes);
    EXPECT_LE(choice.advised.seconds.value, choice.baseline.seconds.value);
    EXPECT_EQ(nodes.front(), std::ranges::min(nodes));
    for (const NodeId node : nodes) {
      EXPECT_EQ(std::ranges::count(query.candidates, node), 1);
      EXPECT_EQ(std::ranges::count(advised.node_of_rank, node), query.tasks_per_node);
    }
    EXPECT_TRUE(query.reorder == Level::fast || advised == Placement::blocks(nodes, query.tasks_per_node));
  }
}

}  // namespace
}  // namespace sadvise
