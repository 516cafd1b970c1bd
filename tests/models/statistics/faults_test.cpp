#include <gmock/gmock.h>

#include "models/statistics/fault_impact.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

TEST(MergeFindings, JoinsWhatOverlapsOnOnePartAndPutsTheWorstFirst) {
  const std::vector<HardwareFault> faults = merge_findings({
      {.name = "n1",
       .symptom = Symptom::slow_runs,
       .slowdown = 1.3,
       .since = 100,
       .probability = 0.9,
       .evidence = "jobs"},
      {.name = "n1",
       .symptom = Symptom::bandwidth,
       .slowdown = 4,
       .since = 200,
       .probability = 0.9,
       .evidence = "probe"},
      {.name = "n1", .symptom = Symptom::latency, .slowdown = 9, .since = 10, .cleared_at = 50},
      {.name = "n2", .symptom = Symptom::failures, .since = 300},
      {.kind = PartKind::network_switch, .name = "n1", .slowdown = 2, .since = 150},
  });
  ASSERT_EQ(faults.size(), 4);
  EXPECT_EQ(faults[0].name, "n2");
  EXPECT_EQ(find_lasting_fault(faults, "n1"), &faults[1]);
  EXPECT_EQ(faults[1].symptom, Symptom::bandwidth);
  EXPECT_EQ(faults[1].since, 100);
  EXPECT_NEAR(faults[1].probability, 0.99, 1e-9);
  ASSERT_EQ(faults[1].findings.size(), 2);
  EXPECT_EQ(faults[1].findings[1].evidence, "jobs");
  EXPECT_EQ(faults[2].kind, PartKind::network_switch);
  EXPECT_EQ(faults[3].cleared_at, 50);
}

class FaultImpactTest : public ::testing::Test {
 protected:
  void add(UnixTime started_at, std::vector<std::string> nodes, double hours,
           Ending ending = Ending::completed) {
    log_.add({.id = started_at,
              .workload = {.user = "ann", .name = "solver"},
              .nodes = std::move(nodes),
              .started_at = started_at * 100'000,
              .elapsed_seconds = hours * 3600,
              .ending = ending});
  }
  FaultImpact impact_of(const Finding& finding) { return measure_impact(finding, log_, &network_); }

  void SetUp() override {
    for (const UnixTime day : {1, 2, 3}) add(day, {"n1", "n3"}, 1);
    add(11, {"n1", "n3"}, 2);
    add(12, {"n1", "n2"}, 3, Ending::timed_out);
    add(13, {"n1"}, 4, Ending::node_failed);
    add(14, {"n3", "n4"}, 1);
    log_.sort_and_merge_workloads();
  }

  RunLog log_;
  Network network_ = Network::from_topology(testing::two_level_tree({2, 2}));
  static constexpr UnixTime onset = 1'000'000;
};

TEST_F(FaultImpactTest, EachSymptomCountsItsOwnLoss) {
  const FaultImpact slow =
      impact_of({.name = "n1", .symptom = Symptom::slow_runs, .slowdown = 2, .since = onset});
  EXPECT_EQ(slow.jobs, 3);
  EXPECT_DOUBLE_EQ(slow.node_hours_lost, (2 * 2 + 2 * 3 + 4) / 2.0);
  EXPECT_DOUBLE_EQ(
      impact_of({.name = "n1", .symptom = Symptom::timeouts, .slowdown = 2, .since = onset}).node_hours_lost,
      2 + 6 + 2);
  const FaultImpact failing = impact_of({.name = "n1", .symptom = Symptom::failures, .since = onset});
  EXPECT_EQ(failing.jobs, 1);
  EXPECT_DOUBLE_EQ(failing.node_hours_lost, 4);
}

TEST_F(FaultImpactTest, ACableHurtsOnlyRunsThatCrossIt) {
  const LinkId uplink = network_.cluster.switches()[network_.cluster.leaf_of(0)].uplinks.front();
  const FaultImpact impact =
      impact_of({.kind = PartKind::link, .slowdown = 7, .since = onset, .link = uplink});
  EXPECT_EQ(impact.jobs, 1);
  EXPECT_DOUBLE_EQ(impact.node_hours_lost, 2);
  EXPECT_EQ(impact_of({.kind = PartKind::network_switch, .name = "leaf1", .since = onset}).jobs, 2);
  EXPECT_EQ(impact_of({.kind = PartKind::network_switch, .name = "spine", .since = onset}).jobs, 1);
}

TEST_F(FaultImpactTest, TheUsualTimeLeavesOutRunsThatMetAFault) {
  const Finding fault{.name = "n1", .symptom = Symptom::slow_runs, .since = onset};
  std::vector<FaultExposure> exposures{{fault, log_, &network_}};
  const auto usual = find_usual_time(log_, log_.runs().front().workload, 14, 1'400'000, exposures);
  EXPECT_EQ(usual.value_or(UsualTime{}).runs, 3);
  EXPECT_NEAR(usual.value_or(UsualTime{}).median_seconds, 3600, 1e-6);
}

}  // namespace
}  // namespace sadvise
