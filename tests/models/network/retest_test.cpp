#include "models/network/fit/repair_tests.hpp"
#include "models/network/fit/retest_plan.hpp"
#include "planted_cluster.hpp"

namespace sadvise {
namespace {

using testing::described;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Retests : public testing::PlantedCluster {
 protected:
  Part part(const std::string& name) const { return find_part(network.cluster, name).value(); }

  RetestPlan plan_for(const std::string& name) const {
    return plan_retest(network, std::array{part(name)}, pool);
  }

  /// The tests that the part does not pass, as "bandwidth failed".
  testing::Names verify(const std::string& name) {
    const RetestPlan plan = plan_for(name);
    Retest retest{{part(name)}, timings_of(experiments_of(plan.rounds))};
    for (const std::string& node : network.cluster.names_of(plan.nodes))
      retest.speeds.push_back({node, 1e9 * planted(gflop_s, node, 4), 1e10});
    const bool has_low_rate = std::ranges::count(findings, name, &Finding::name) > 0;
    testing::Names lines;
    for (const RepairTest& test : judge_repair(network, retest, part(name), has_low_rate)) {
      if (test.outcome != RepairOutcome::passed)
        lines.emplace_back(name_of(test.test)).append(" ").append(name_of(test.outcome));
    }
    return lines;
  }

  RetestPool pool{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}};
  std::map<std::string, double> gflop_s;
};

TEST_F(Retests, ANodeGetsANewPartnerAndOtherwiseIdleNeighbours) {
  pool.earlier_pairs = {{0, 1}, {1, 2}, {1, 3}};
  EXPECT_THAT(network.cluster.names_of(plan_for("n2").nodes), ElementsAre("n2", "n5", "n1", "n3"));
  pool = {.idle = {3, 8}, .busy = {0, 2, 9}};
  EXPECT_THAT(network.cluster.names_of(plan_for("n2").nodes), ElementsAre("n2", "n4", "n9", "n1"));
  pool = {.idle = {1, 3}};
  EXPECT_THAT(plan_for("n2").left_out, ElementsAre("n2"));
}

TEST_F(Retests, ConfirmASlowNodeAndASlowUplinkAndClearTheirRival) {
  needs_confirmation = true;
  mb_s = {{"n2", 12}, {"leaf2", 7}};
  probe({0, 1, 2, 3, 4, 5, 6, 7});
  ASSERT_THAT(described(unconfirmed),
              ElementsAre("link leaf1-spine bandwidth", "node n2 bandwidth", "link leaf2-spine bandwidth"));
  pool.unsound = parts_named_by(network.cluster, unconfirmed);
  observe(experiments_of(plan_retest(network, pool.unsound, pool).rounds));
  EXPECT_THAT(described(findings), ElementsAre("node n2 bandwidth", "link leaf2-spine bandwidth"));
  EXPECT_THAT(unconfirmed, IsEmpty());
}

TEST_F(Retests, TellASlowHostFromASlowAdapterDespiteOneDisturbance) {
  ns_per_byte = {{"n2", 40}};
  observe(experiments_of(plan_for("n2").rounds));
  EXPECT_NEAR(network.cluster.nodes()[1].seconds_per_byte.value, 40e-9, 5e-9);

  ns_per_byte = {};
  mb_s = {{"n2", 12.5}};
  disturb = [](Observation& observation) {
    if (observation.bytes > 0 && observation.experiment.nodes == testing::Names{"n4", "n1", "n2"})
      observation.seconds.value += 0.04;
  };
  observe(experiments_of(plan_for("n2").rounds));
  EXPECT_NEAR(node_mb_s(1), 12.5, 1);
}

TEST_F(Retests, ANodePassesOnlyIfItMatchesItsPartnersInEveryRespect) {
  EXPECT_THAT(verify("n2"), IsEmpty());
  mb_s = {{"n2", 18}};
  EXPECT_THAT(verify("n2"), ElementsAre("bandwidth failed"));
  mb_s = {{"n1", 6}};  // a partner
  EXPECT_THAT(verify("n2"), IsEmpty());
  mb_s = {};
  fixed_us = {{"n2", 200}};
  gflop_s = {{"n2", 3.2}};
  EXPECT_THAT(verify("n2"), ElementsAre("latency failed", "arithmetic failed"));
}

TEST_F(Retests, ANodeDoesNotPassByPartnersThatAreAsSlowAsItIs) {
  probe();
  mb_s = {{"n1", 12}, {"n2", 12}, {"n3", 12}, {"n4", 12}};
  EXPECT_THAT(verify("n2"), ElementsAre("bandwidth inconclusive"));
}

TEST_F(Retests, ALinkPassesOnlyIfItWasSeenToCarryWhatItsPeersDo) {
  mb_s = {{"leaf2", 28}};
  probe();
  EXPECT_THAT(verify("leaf2-spine"), ElementsAre("throughput failed"));
  mb_s = {};
  EXPECT_THAT(verify("leaf2-spine"), IsEmpty());
  fixed_us = {{"leaf2", 500}};
  EXPECT_THAT(verify("leaf2-spine"), ElementsAre("latency failed"));
  fixed_us = {};
  pool.idle = {0, 4, 8};
  EXPECT_THAT(verify("leaf2-spine"), ElementsAre("throughput inconclusive"));
  pool.idle = {0, 1, 8, 9};
  EXPECT_THAT(plan_for("leaf2-spine").left_out, ElementsAre("leaf2-spine"));
  pool.reserve = {4, 5};
  EXPECT_THAT(verify("leaf2-spine"), IsEmpty());
}

TEST_F(Retests, ASwitchIsTestedAtItsPortsAndItsUplink) {
  EXPECT_THAT(verify("leaf2"), IsEmpty());
  EXPECT_THAT(verify("spine"), IsEmpty());
  EXPECT_THAT(verify("n1-n7"), IsEmpty());
  mb_s = {{"n7", 12}};
  EXPECT_THAT(verify("leaf2"), ElementsAre("bandwidth failed"));
  mb_s = {{"leaf2", 25}};
  EXPECT_THAT(verify("leaf2"), ElementsAre("throughput failed"));
  mb_s = {{"leaf1", 5}, {"leaf2", 5}, {"leaf3", 5}};
  EXPECT_THAT(verify("spine"), ElementsAre("throughput failed"));
}

}  // namespace
}  // namespace sadvise
