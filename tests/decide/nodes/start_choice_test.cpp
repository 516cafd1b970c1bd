#include "advisor/decide/nodes/start_choice.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cctype>
#include <random>
#include <set>

#include "advisor/decide/nodes/node_catalog.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

void make_suspect(Cluster& cluster, NodeId id, double slowdown) {
  cluster.node(id).verdict = Verdict::suspect;
  cluster.node(id).slowdown = Estimate{slowdown};
}

/// A start on leaves of four nodes, with a letter for each node: `i` is idle, `s` shared, `f` full, `u`
/// unavailable, and `w` idle and slow. Those of the baseline are capitals.
struct Start {
  explicit Start(std::string_view letters)
      : network(
            Network::from_topology(testing::two_level_tree(std::vector<std::size_t>(letters.size() / 4, 4)),
                                   {.uplink_mb_s = 12500})) {
    const std::map<int, Occupancy> occupancies{{'i', Occupancy::idle},
                                               {'w', Occupancy::idle},
                                               {'s', Occupancy::shared},
                                               {'f', Occupancy::full},
                                               {'u', Occupancy::unavailable}};
    for (NodeId id = 0; id < letters.size(); ++id) {
      const int letter = std::tolower(letters[id]);
      offer.push_back({.id = id,
                       .leaf = network.cluster.leaf_of(id),
                       .occupancy = occupancies.at(letter),
                       .is_in_baseline = letter != letters[id]});
      if (letter == 'w') make_slow(id);
    }
  }

  void make_slow(NodeId id, double slowdown = 3) {
    offer[id].is_slow = true;
    make_suspect(network.cluster, id, slowdown);
  }

  StartPlanner planner() const { return {offer, keeps_leaf_count}; }

  StartChoice decide() const {
    const auto query = is_search_late ? std::nullopt : planner().query();
    return planner().conclude(network.cluster,
                              query ? std::optional(choose_nodes(network, *query)) : std::nullopt);
  }

  /// With an `x` for each node that a proposal has.
  std::vector<std::string> proposals() const {
    std::vector<std::string> texts;
    for (const OfferSubset& proposal : decide().proposals) {
      std::string& text = texts.emplace_back();
      for (const bool has_node : proposal) text += has_node ? 'x' : '.';
    }
    return texts;
  }

  Network network;
  std::vector<OfferedNode> offer;
  bool keeps_leaf_count = false;
  bool is_search_late = false;
};

TEST(StartPlanner, NamesTheExactNodesThatAvoidASlowOneAndThenAllThatWould) {
  const Start start("WIIiiiuu");
  EXPECT_THAT(start.proposals(), ElementsAre(".xxx....", ".xxxxx.."));
  EXPECT_EQ(start.decide().reason.code, ReasonCode::avoids_suspect);
}

TEST(StartPlanner, LeavesAGoodBaseline) {
  const Start start("IIiiiiii");
  EXPECT_THAT(start.proposals(), IsEmpty());
  EXPECT_EQ(start.decide().reason.code, ReasonCode::no_clear_gain);
}

TEST(StartPlanner, HasNothingToPlanWithoutASpareNode) {
  const Start start("WIuf");
  EXPECT_FALSE(start.planner().query());
  EXPECT_THAT(start.proposals(), IsEmpty());
  EXPECT_EQ(start.decide().reason.code, ReasonCode::no_choice);
}

TEST(StartPlanner, StaysOnASlowNodeIfAllOtherSetsArePredictedSlower) {
  Start start("IIIIiuuu");
  start.make_slow(0, 1.01);
  EXPECT_THAT(start.proposals(), IsEmpty());
}

TEST(StartPlanner, TakesTheSlowNodesOutIfTheSearchIsLate) {
  Start start("WIiwisfu");
  start.is_search_late = true;
  EXPECT_THAT(start.proposals(), ElementsAre(".xx.x..."));
  EXPECT_EQ(start.decide().reason.code, ReasonCode::avoids_suspect);
}

TEST(StartPlanner, MovesAOneNodeJobOnlyOffASlowNode) {
  EXPECT_THAT(Start("Wiwi").proposals(), ElementsAre(".x.x"));
  EXPECT_THAT(Start("wIii").proposals(), IsEmpty());
}

TEST(StartPlanner, OffersNodesInUseAndThenOnlyIdleOnesToAJobThatShares) {
  Start start("Ssfi");
  start.make_slow(0);
  EXPECT_THAT(start.proposals(), ElementsAre(".xxx", "...x"));
}

TEST(StartPlanner, KeepsASlowNodeThatTheJobNamed) {
  Start start("UIii");
  start.make_slow(0);
  EXPECT_THAT(start.proposals(), IsEmpty());
}

TEST(StartPlanner, ReplacesANodeOnlyByOneOfItsKind) {
  Start start("WIii");
  start.offer[1].kind = start.offer[2].kind = 1;
  EXPECT_THAT(start.planner().groups(), ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(start.proposals(), ElementsAre(".x.x"));
  start.offer[3].kind = 1;
  EXPECT_THAT(start.proposals(), IsEmpty());
}

TEST(StartPlanner, LetsSlurmChooseIfSlowNodesAreOfTwoKinds) {
  Start start("WWii");
  start.offer[1].kind = start.offer[3].kind = 1;
  EXPECT_FALSE(start.planner().query());
  EXPECT_THAT(start.planner().groups(), ElementsAre(1, 2, 1, 2));
  EXPECT_THAT(start.proposals(), ElementsAre("..xx"));
}

TEST(StartPlanner, AddsNoLeafForAJobThatLimitsItsSwitches) {
  Start start("WIIuiuuu");
  EXPECT_THAT(start.proposals(), ElementsAre(".xx.x..."));
  start.keeps_leaf_count = true;
  EXPECT_THAT(start.proposals(), IsEmpty());
  EXPECT_EQ(start.decide().reason.code, ReasonCode::switches);
}

Start random_start(std::uint32_t seed) {
  std::mt19937 random(seed);
  const std::string_view choices = seed % 2 == 0 ? "iiiiiisfuIIISU" : "iiiiiisfuIII";
  std::string letters(4 * (1 + random() % 5), ' ');
  for (char& letter : letters) letter = choices[random() % choices.size()];
  Start start(letters);
  const std::uint32_t kinds = 1 + random() % 3;
  for (OfferedNode& node : start.offer) {
    node.kind = random() % kinds;
    if (random() % 6 == 0) start.make_slow(node.id, random() % 2 == 0 ? 1.2 : 3);
  }
  start.keeps_leaf_count = random() % 3 == 0;
  start.is_search_late = random() % 4 == 0;
  return start;
}

void expect_harmless(const Start& start, const OfferSubset& proposal) {
  const std::vector<std::uint8_t> groups = start.planner().groups();
  std::set<std::uint32_t> open_kinds;
  std::set<SwitchId> leaves_before;
  bool shares = false;
  for (const OfferedNode& node : start.offer) {
    if (!node.is_in_baseline) continue;
    if (groups[node.id] != 0) open_kinds.insert(node.kind);
    leaves_before.insert(node.leaf);
    shares = shares || node.occupancy == Occupancy::shared;
  }

  std::set<SwitchId> leaves_after;
  std::map<std::uint32_t, int> added_by_kind;
  ASSERT_EQ(proposal.size(), start.offer.size());
  for (const OfferedNode& node : start.offer) {
    const bool has_node = proposal[node.id];
    if (has_node) leaves_after.insert(node.leaf);
    if (has_node == node.is_in_baseline) continue;
    added_by_kind[node.kind] += has_node ? 1 : -1;
    EXPECT_NE(node.occupancy, Occupancy::unavailable);
    EXPECT_TRUE(groups[node.id] != 0 && open_kinds.contains(node.kind));
    EXPECT_TRUE(!has_node || shares || node.occupancy == Occupancy::idle);
  }
  EXPECT_FALSE(added_by_kind.empty());
  for (const auto& [kind, added] : added_by_kind) EXPECT_GE(added, 0);
  EXPECT_TRUE(!start.keeps_leaf_count || leaves_after.size() <= leaves_before.size());
}

TEST(StartPlanner, NoProposalGivesAJobLessThanItsBaseline) {
  std::size_t proposals = 0;
  for (std::uint32_t seed = 1; seed <= 2000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Start start = random_start(seed);
    for (const OfferSubset& proposal : start.decide().proposals) {
      expect_harmless(start, proposal);
      ++proposals;
    }
  }
  EXPECT_GT(proposals, 400);
}

class NodeCatalogTest : public ::testing::Test {
 protected:
  NodeCatalogTest() {
    for (const Node& node : network_.cluster.nodes())
      snapshot_.nodes.push_back({.name = node.name, .cpus = 8});
  }

  NodeCatalog catalog() const { return {snapshot_, network_.cluster, network_.cluster}; }

  OfferedNode offered(const std::string& name, const StartingJob& job = {},
                      Occupancy occupancy = Occupancy::idle, bool is_in_baseline = false) const {
    return catalog().offer(name, occupancy, is_in_baseline, job).value_or(OfferedNode{});
  }

  Network network_ = Network::from_topology(testing::two_level_tree({2, 2}));
  Snapshot snapshot_;
};

TEST_F(NodeCatalogTest, KnowsOnlyNodesOfBothTheSnapshotAndTheTopology) {
  snapshot_.nodes[3].name = "new";
  EXPECT_TRUE(catalog().offer("n3", Occupancy::idle, false, {}));
  EXPECT_FALSE(catalog().offer("n4", Occupancy::idle, false, {}));
  EXPECT_FALSE(catalog().offer("new", Occupancy::idle, false, {}));
}

TEST_F(NodeCatalogTest, TakesLeavesFromSlurmsTopology) {
  const Network flat = Network::from_topology(testing::two_level_tree({4}));
  const auto node =
      NodeCatalog(snapshot_, network_.cluster, flat.cluster).offer("n4", Occupancy::idle, false, {});
  EXPECT_THAT(node, ::testing::Optional(::testing::Field(&OfferedNode::leaf, flat.cluster.leaf_of(0))));
}

TEST_F(NodeCatalogTest, AnyDifferenceThatAJobCouldFeelMakesAnotherKind) {
  const std::vector<SlurmNode> others{{.cpus = 2},          {.threads_per_core = 2}, {.memory_mb = 1},
                                      {.features = {"ib"}}, {.gres = "gpu:1"},       {.weight = 2},
                                      {.platform = "arm"},  {.is_reserved = true},   {.block = "b2"}};
  snapshot_.nodes[0] = {.name = "n1"};
  for (const SlurmNode& other : others) {
    snapshot_.nodes[1] = other;
    snapshot_.nodes[1].name = "n2";
    EXPECT_NE(offered("n1").kind, offered("n2").kind) << &other - others.data();
  }
}

TEST_F(NodeCatalogTest, PartitionsMatterOnlyToAHeterogeneousJobAndTheOrderOfFeaturesToNone) {
  snapshot_.nodes[0].features = {"ib", "ssd"};
  snapshot_.nodes[1].features = {"ssd", "ib"};
  snapshot_.nodes[1].partitions = {"debug"};
  EXPECT_EQ(offered("n1").kind, offered("n2").kind);
  EXPECT_NE(offered("n1", {.is_heterogeneous = true}).kind, offered("n2", {.is_heterogeneous = true}).kind);
}

TEST_F(NodeCatalogTest, AOneNodeJobDoesNotFeelASlowLink) {
  make_suspect(network_.cluster, 0, 1.3);
  make_suspect(network_.cluster, 1, 2);
  testing::set_uplink_rate(network_, "n2", 100);
  EXPECT_THAT(catalog().slow_at_computing(), ElementsAre("n1"));
  EXPECT_TRUE(offered("n1", {.is_one_node = true}).is_slow);
  EXPECT_FALSE(offered("n2", {.is_one_node = true}).is_slow);
  EXPECT_TRUE(offered("n2").is_slow);
  EXPECT_FALSE(offered("n3").is_slow);

  network_.cluster.node(1).harms_one_node_jobs = true;
  EXPECT_THAT(catalog().slow_at_computing(), ElementsAre("n1", "n2"));
  EXPECT_TRUE(offered("n2", {.is_one_node = true}).is_slow);
}

TEST_F(NodeCatalogTest, ANodeInUseIsOpenOnlyIfTheJobWouldGetTheSameThere) {
  snapshot_.nodes[0].allocated_cpus = 6;
  snapshot_.nodes[1].gres = "gpu:a100:2(S:0,1),gpu:v100:2";
  snapshot_.nodes[2].gres = "gpu:a100:2(S:0,1),nic:2";
  const auto in_use = [&](const std::string& name, const StartingJob& job, bool is_in_baseline = false) {
    return offered(name, job, Occupancy::shared, is_in_baseline).occupancy;
  };
  EXPECT_EQ(in_use("n1", {.cpus_per_node = 2}), Occupancy::shared);
  EXPECT_EQ(in_use("n1", {.cpus_per_node = 3}), Occupancy::full);
  EXPECT_EQ(in_use("n1", {.cpus_per_node = 3}, true), Occupancy::shared);
  EXPECT_EQ(in_use("n1", {.may_share_cpus = true}), Occupancy::unavailable);
  EXPECT_EQ(in_use("n1", {.is_heterogeneous = true}), Occupancy::unavailable);
  EXPECT_EQ(in_use("n2", {}), Occupancy::unavailable);
  EXPECT_EQ(in_use("n3", {}), Occupancy::shared);
}

TEST_F(NodeCatalogTest, NoJobIsMovedToANodeThatAWaitingOrSuspendedJobNeeds) {
  snapshot_.jobs = {{.state = "PENDING", .required_nodes = {"n1"}},
                    {.state = "SUSPENDED", .nodes = {"n2"}},
                    {.state = "COMPLETED", .nodes = {"n3"}}};
  EXPECT_EQ(offered("n1").occupancy, Occupancy::unavailable);
  EXPECT_EQ(offered("n1", {}, Occupancy::idle, true).occupancy, Occupancy::idle);
  EXPECT_EQ(offered("n2").occupancy, Occupancy::unavailable);
  EXPECT_EQ(offered("n3").occupancy, Occupancy::idle);
}

}  // namespace
}  // namespace sadvise
