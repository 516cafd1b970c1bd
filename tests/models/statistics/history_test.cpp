#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "models/statistics/history_findings.hpp"
#include "models/statistics/reports.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/histories.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Names = std::vector<std::string>;

const WorkloadKey solver{.user = "user1", .name = "solver", .nodes = 4};

/// Runs of one program on twelve nodes, a minute apart, with 3% of noise.
class SmallCluster : public ::testing::Test {
 protected:
  RunRecord& run_on(Names nodes, double seconds) {
    seconds *= std::lognormal_distribution(0.0, 0.03)(random_);
    const auto id = static_cast<std::int64_t>(records_.size());
    return records_.emplace_back(RunRecord{.id = id,
                                           .workload = solver,
                                           .nodes = std::move(nodes),
                                           .started_at = now(),
                                           .elapsed_seconds = seconds});
  }

  RunRecord& run_anywhere(double seconds, double slowdown_of_n5 = 1) {
    std::ranges::shuffle(nodes_, random_);
    const Names nodes(nodes_.begin(), nodes_.begin() + 4);
    return run_on(nodes, std::ranges::count(nodes, "n5") > 0 ? seconds * slowdown_of_n5 : seconds);
  }

  void repeat(int runs, double seconds, double slowdown_of_n5 = 1) {
    for (int run = 0; run < runs; ++run) run_anywhere(seconds, slowdown_of_n5);
  }

  History fit(const HistoryOptions& options = {}) const {
    RunLog log;
    for (const RunRecord& record : records_) log.add(record);
    return fit_history(std::move(log), options);
  }

  UnixTime now() const { return static_cast<UnixTime>(60 * records_.size()); }

  std::mt19937 random_{1};
  Names nodes_{"n1", "n2", "n3", "n4", "n5", "n6", "n7", "n8", "n9", "n10", "n11", "n12"};
  std::vector<RunRecord> records_;
};

Names suspects_in(const std::vector<Health>& parts) {
  Names names;
  for (const Health& part : parts) {
    if (part.verdict == Verdict::suspect) names.push_back(part.name);
  }
  return names;
}

HistoryOptions with_network(const Topology& topology) {
  return {std::make_shared<const Network>(Network::from_topology(topology))};
}

TEST_F(SmallCluster, FindsASlowNodeFromTwelveRunsOnSlidingSets) {
  for (int first = 0; first < 12; ++first) {
    Names nodes;
    for (int step = 0; step < 4; ++step) nodes.push_back(nodes_[(first + step) % 12]);
    run_on(nodes, std::ranges::count(nodes, "n5") > 0 ? 6 : 2);
  }
  const History history = fit();
  EXPECT_THAT(suspects_in(history.nodes()), ElementsAre("n5"));
  EXPECT_TRUE(history.find_node("n5")->slowdown->contains(3));
  EXPECT_EQ(history.find_node("n10")->verdict, Verdict::healthy);
  EXPECT_EQ(history.find_workload(solver)->kind, WorkloadKind::steady);
  EXPECT_GT(history.find_workload(solver)->variability->hardware_share, 0.9);
  EXPECT_NEAR(history.predict_seconds(solver, {"n1", "n2", "n3", "n4"})->value, 2, 0.1);
  EXPECT_NEAR(history.predict_seconds(solver, {"n2", "n3", "n4", "n5"})->value, 6, 0.4);
}

TEST_F(SmallCluster, FindsItInWholeSeconds) {
  repeat(25, 2.5, 3);
  for (RunRecord& record : records_) record.elapsed_seconds = std::round(record.elapsed_seconds);
  EXPECT_THAT(suspects_in(fit().nodes()), ElementsAre("n5"));
}

TEST_F(SmallCluster, NodesThatAlwaysRanTogetherShareTheBlameAndAreBothAvoided) {
  for (int round = 0; round < 4; ++round) {
    run_on({"n5", "n6", nodes_[round], "n12"}, 6);
    run_on({"n1", "n2", "n3", "n4"}, 2);
    run_on({"n9", "n10", "n11", "n12"}, 2);
  }
  const History history = fit();
  EXPECT_THAT(suspects_in(history.nodes()), IsEmpty());
  ASSERT_EQ(history.find_node("n5")->slow_periods.size(), 1);
  EXPECT_THAT(history.find_node("n5")->slow_periods[0].alternatives, ElementsAre("n6"));

  Cluster cluster(testing::two_level_tree({6, 6}), {});
  mark_slow_nodes(history, cluster);
  for (const Node& node : cluster.nodes()) {
    EXPECT_EQ(node.verdict == Verdict::suspect, node.name == "n5" || node.name == "n6") << node.name;
  }
}

TEST_F(SmallCluster, ANodeThatIsInEveryRunIsNotCalledHealthy) {
  for (int run = 0; run < 20; ++run) run_on({"n1", "n2", "n3", "n4"}, 6);
  EXPECT_EQ(fit().find_node("n1")->verdict, Verdict::unknown);
}

TEST_F(SmallCluster, DatesTheOnsetAndClearsTheNodeAfterGoodRuns) {
  repeat(40, 100);
  const UnixTime broke = now();
  repeat(40, 100, 2);
  const Health bad = *fit().find_node("n5");
  ASSERT_EQ(bad.verdict, Verdict::suspect);
  EXPECT_LT(bad.slow_periods[0].last_good_at.value(), broke);
  EXPECT_GE(bad.slow_periods[0].first_slow_at, broke);

  const UnixTime repaired = now();
  repeat(20, 100);
  const Health good = *fit().find_node("n5");
  EXPECT_EQ(good.verdict, Verdict::healthy);
  EXPECT_GE(good.slow_periods.at(0).cleared_at.value(), repaired);
  EXPECT_EQ(good.cost(), 1);
}

TEST_F(SmallCluster, AResetForgetsTheNodesPastAndBlamesNoOther) {
  repeat(30, 100, 2);
  const History history = fit({.resets = {{"n5", now()}}});
  EXPECT_THAT(suspects_in(history.nodes()), IsEmpty());
  EXPECT_EQ(history.find_node("n5")->runs, 0);
  const std::vector<Finding> findings = history_findings(history);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].name, "n5");
  EXPECT_EQ(findings[0].symptom, Symptom::slow_runs);
  EXPECT_EQ(findings[0].cleared_at, now());
  EXPECT_NEAR(history.predict_seconds(solver, {"n2", "n3", "n4", "n5"})->value, 100, 3);
}

TEST_F(SmallCluster, AnErraticNodeShowsItsSpread) {
  for (int run = 0; run < 300; ++run) run_anywhere(100, run % 3 == 0 ? 1.6 : 1);
  const History history = fit();
  EXPECT_THAT(suspects_in(history.nodes()), ElementsAre("n5"));
  EXPECT_GT(history.find_node("n5")->spread->low, 0.1);
  EXPECT_LT(history.find_node("n1")->spread->high, 0.05);
  EXPECT_GT(history.find_node("n5")->cost(), history.find_node("n5")->slowdown->value + 0.1);
}

TEST_F(SmallCluster, OneNameForDifferentWorkBlamesNoNodeAndATagSeparatesIt) {
  for (int run = 0; run < 40; ++run) run_anywhere(run % 3 == 0 ? 300 : 100);
  const History untagged = fit();
  EXPECT_EQ(untagged.find_workload(solver)->kind, WorkloadKind::mixed);
  EXPECT_THAT(suspects_in(untagged.nodes()), IsEmpty());

  for (RunRecord& record : records_) record.workload.tag = record.elapsed_seconds > 200 ? "large" : "small";
  const WorkloadKey renamed{.user = "user1", .tag = "large", .name = "other", .nodes = 4};
  EXPECT_NEAR(fit().predict_seconds(renamed)->value, 300, 10);
}

TEST_F(SmallCluster, ACodeThatGotSlowerIsNotBlamedOnNodes) {
  repeat(20, 100);
  const UnixTime changed = now();
  repeat(10, 150);
  const History history = fit();
  EXPECT_THAT(suspects_in(history.nodes()), IsEmpty());
  ASSERT_EQ(history.find_workload(solver)->shifts.size(), 1);
  EXPECT_EQ(history.find_workload(solver)->shifts[0].at, changed);
  EXPECT_NEAR(history.find_workload(solver)->shifts[0].ratio, 1.5, 0.06);
  EXPECT_NEAR(history.predict_seconds(solver)->value, 150, 10);
  repeat(40, 150);
  EXPECT_TRUE(fit().predict_seconds(solver)->contains(150));
  EXPECT_FALSE(fit().predict_seconds(solver)->contains(120));
}

TEST_F(SmallCluster, FailedRunsAndRunsThatFillTheirLimitTeachNothingOfSpeed) {
  for (int run = 0; run < 10; ++run) run_anywhere(100).ending = Ending::failed;
  EXPECT_FALSE(fit().predict_seconds(solver));
  for (int run = 0; run < 10; ++run) run_anywhere(3550).time_limit_seconds = 3600;
  EXPECT_EQ(fit().find_workload(solver)->kind, WorkloadKind::fills_time_limit);
  EXPECT_EQ(fit().find_node("n1")->runs, 0);
}

TEST_F(SmallCluster, WithdrawsOnlyTheChangeThatHurtAndKeepsItWithdrawn) {
  repeat(6, 100);
  for (int run = 0; run < 4; ++run) run_anywhere(125).changes = {"allreduce=ring"};
  EXPECT_TRUE(fit().is_withdrawn(solver, "allreduce=ring"));
  repeat(30, 100);
  for (int run = 0; run < 30; ++run) run_anywhere(95).changes = {"order"};
  const History history = fit();
  EXPECT_FALSE(history.is_withdrawn(solver, "order"));
  ASSERT_EQ(find_regressions(history).size(), 1);
  EXPECT_EQ(find_regressions(history)[0].trial->change, "allreduce=ring");
  EXPECT_TRUE(find_regressions(history)[0].trial->ratio->contains(1.25));
}

TEST_F(SmallCluster, AChangeThatMakesRunsTimeOutIsWithdrawn) {
  repeat(6, 100);
  for (int run = 0; run < 2; ++run) {
    RunRecord& record = run_anywhere(200);
    record.changes = {"order"};
    record.ending = Ending::timed_out;
  }
  EXPECT_TRUE(fit().is_withdrawn(solver, "order"));
}

TEST_F(SmallCluster, TellsTheNodesFromTheNetworkFromTheJob) {
  for (int round = 0; round < 10; ++round) {
    run_on({"n1", "n2", "n3", "n4"}, 100);
    run_on({"n7", "n8", "n9", "n10"}, 100);
    run_on({nodes_[round % 4], nodes_[(round + 1) % 4], nodes_[6 + round % 6], nodes_[6 + (round + 1) % 6]},
           130);
    run_on({nodes_[round % 4], nodes_[(round + 1) % 4], nodes_[(round + 2) % 4], "n5"}, 200);
  }
  const std::int64_t straggler = run_on({"n1", "n2", "n3", "n4"}, 170).id;
  const Network network = Network::from_topology(testing::two_level_tree({6, 6}), {.uplink_mb_s = 5000});
  const History history = fit({std::make_shared<const Network>(network)});
  EXPECT_EQ(compare_runs(history, 2, 0).cause, Cause::network);
  EXPECT_EQ(compare_runs(history, 3, 0).cause, Cause::hardware);
  EXPECT_THAT(compare_runs(history, 3, 0).slow_nodes, ElementsAre("n5"));
  EXPECT_EQ(compare_runs(history, straggler, 0).cause, Cause::job_itself);
  EXPECT_THROW(compare_runs(history, 999, 0), Error);

  const NetworkSensitivity& sensitivity = history.find_workload(solver)->sensitivity;
  EXPECT_LT(sensitivity.leaf_switches->p_value, 0.001);
  EXPECT_GT(sensitivity.sigma.value().low, 0);
  EXPECT_NEAR(history.predict_seconds(solver, {"n1", "n2", "n7", "n8"})->value, 130, 6);
}

TEST_F(SmallCluster, LinkSharingIsTheTimeAverageOfOtherJobsOnTheUplinks) {
  run_on({"n1", "n2", "n7", "n8"}, 0).elapsed_seconds = 240;
  run_on({"n3", "n9"}, 0).elapsed_seconds = 60;
  run_on({"n4", "n5"}, 0).elapsed_seconds = 60;
  const History history = fit(with_network(testing::two_level_tree({6, 6})));
  EXPECT_FLOAT_EQ(history.breakdowns()[0].footprint.sharing, 0.25);
  EXPECT_FLOAT_EQ(history.breakdowns()[0].footprint.hops, 2 * 4 / 6.0);
  EXPECT_FLOAT_EQ(history.breakdowns()[1].footprint.sharing, 1);
  EXPECT_FLOAT_EQ(history.breakdowns()[2].footprint.sharing, 0);
}

TEST_F(SmallCluster, AGainThatWaitingUndoesIsALoss) {
  for (int run = 0; run < 60; ++run)
    run_anywhere(run % 3 == 0 ? 100 : 90).arm = run % 3 == 0 ? Arm::control : Arm::treated;
  EXPECT_EQ(measure_benefit(fit()).finding, BenefitFinding::gain);
  EXPECT_EQ(measure_benefit(fit(), {.until = 600}).finding, BenefitFinding::not_enough_data);

  for (RunRecord& record : records_) record.wait_seconds = record.arm == Arm::treated ? 40 : 0;
  const Benefit benefit = measure_benefit(fit());
  EXPECT_EQ(benefit.finding, BenefitFinding::loss);
  EXPECT_EQ(benefit.control.compared, 20);
  EXPECT_NEAR(benefit.added_wait_seconds->value, 40, 1e-6);
}

TEST_F(SmallCluster, EstimatesTheSuspectTierFromExposure) {
  repeat(60, 100, 2);
  EXPECT_FALSE(estimate_tier_benefit(fit()).run_time_ratio);
  std::erase(nodes_, "n5");
  for (int run = 0; run < 60; ++run) run_anywhere(100).suspect_tier = true;
  const TierBenefit benefit = estimate_tier_benefit(fit());
  EXPECT_EQ(benefit.exposed_with, 0);
  EXPECT_TRUE(benefit.run_time_ratio.value().contains(std::pow(0.5, 1 / 3.0)));
}

TEST_F(SmallCluster, ScoresRecordedPredictions) {
  for (const double seconds : {95, 110, 120, 300}) {
    RunRecord& record = run_anywhere(0);
    record.elapsed_seconds = seconds;
    record.predicted_seconds = {100, 90, 125};
  }
  run_anywhere(100);
  const Accuracy accuracy = measure_accuracy(fit(), {.until = 240});
  EXPECT_EQ(accuracy.recorded_runs, 4);
  EXPECT_EQ(accuracy.coverage, 0.75);
  EXPECT_EQ(recorded_accuracy(fit()).coverage, 0.75);
  EXPECT_NEAR(accuracy.error, 0.15, 1e-9);
}

TEST_F(SmallCluster, APeriodHasTheVariabilityOfItsOwnRuns) {
  repeat(100, 1000);
  const UnixTime onset = now();
  repeat(100, 1000, 1.5);
  const History history = fit();

  const Workload before = history.workloads_between({}, onset).at(0);
  EXPECT_EQ(before.variability.value().runs, 100);
  EXPECT_LT(before.variability->coefficient_of_variation, 0.04);
  const Workload after = history.workloads_between(onset, {}).at(0);
  EXPECT_GT(after.variability.value().coefficient_of_variation, 0.15);
  EXPECT_GT(after.variability->hardware_share, 0.9);
  EXPECT_NEAR(
      (before.excess_node_hours + after.excess_node_hours) / history.workloads().at(0).excess_node_hours, 1,
      0.05);
  // So few runs would not show the slow node by themselves.
  EXPECT_GT(history.workloads_between(onset + 600, onset + 1080).at(0).variability.value().hardware_share,
            0.9);
  EXPECT_THAT(history.workloads_between(now(), onset), IsEmpty());
}

TEST(History, AnEmptyLogKnowsNothingAndABadRunIsRefused) {
  const History history = fit_history({}, with_network(testing::two_level_tree({2, 2})));
  EXPECT_EQ(history.find_node("n1"), nullptr);
  EXPECT_FALSE(history.predict_seconds(solver));
  EXPECT_EQ(measure_benefit(history).finding, BenefitFinding::not_enough_data);
  EXPECT_THROW(RunLog().add({.nodes = {"n1"}, .elapsed_seconds = -1}), Error);
}

TEST(GeneratedHistory, ThePlantedNodesAreFoundAndIntervalsCover) {
  RunLog log;
  const auto truth = testing::generate_history({.slow_nodes = 10}, log);
  const History history = fit_history(std::move(log));
  const Names suspects = suspects_in(history.nodes());
  EXPECT_GE(suspects.size(), 9);
  for (const std::string& name : suspects) EXPECT_TRUE(truth.slow_nodes.contains(name)) << name;
  EXPECT_NEAR(measure_accuracy(history).coverage, 0.9, 0.05);
  const auto ranked = rank_by_variability(history.workloads());
  EXPECT_GT(ranked.front()->excess_node_hours, ranked.back()->excess_node_hours);
}

TEST(GeneratedHistory, AHealthyClusterHasNoSuspect) {
  RunLog log;
  const auto truth = testing::generate_history({}, log);
  const History history = fit_history(std::move(log), with_network(truth.topology));
  EXPECT_THAT(suspects_in(history.nodes()), IsEmpty());
  EXPECT_THAT(suspects_in(history.switches()), IsEmpty());
}

TEST(GeneratedHistory, ASlowSwitchIsBlamedAndNotItsNodes) {
  RunLog log;
  const auto truth = testing::generate_history({.slow_leaf = 7}, log);
  const History history = fit_history(std::move(log), with_network(truth.topology));
  EXPECT_THAT(suspects_in(history.nodes()), IsEmpty());
  EXPECT_THAT(suspects_in(history.switches()), ElementsAre("leaf7"));
  ASSERT_EQ(history_findings(history).size(), 1);
  EXPECT_EQ(history_findings(history)[0].kind, PartKind::network_switch);

  RunLog same_log;
  testing::generate_history({.slow_leaf = 7}, same_log);
  HistoryOptions options = with_network(truth.topology);
  options.resets["leaf7"] = history.log().runs().back().started_at + 1;
  const History repaired = fit_history(std::move(same_log), options);
  EXPECT_THAT(suspects_in(repaired.switches()), IsEmpty());
  EXPECT_EQ(history_findings(repaired).at(0).cleared_at, options.resets["leaf7"]);
}

TEST(GeneratedHistory, ATrueGainIsFoundAndNoneIsInvented) {
  const auto claims = [](double gain) {
    int count = 0;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      RunLog log;
      testing::generate_history({.seed = seed, .jobs = 1000, .workloads = 40, .gain = gain}, log);
      count += measure_benefit(fit_history(std::move(log))).finding == BenefitFinding::gain;
    }
    return count;
  };
  EXPECT_GE(claims(0.05), 32);
  EXPECT_LE(claims(0), 2);
}

TEST(Sensitivity, ReproducesTheWorkedExample) {
  const auto experiment = analyse_experiment({100, 101, 99, 100, 100}, {{2, {110, 130, 120, 140, 100}}});
  const LoadResponse& response = experiment.responses.at(0);
  EXPECT_NEAR(experiment.quiet_coefficient_of_variation, 0.007071, 5e-7);
  EXPECT_NEAR(response.coefficient_of_variation, 0.13176, 5e-6);
  EXPECT_NEAR(response.coefficient_of_mean.value, 1.2, 1e-12);
  EXPECT_NEAR(response.relative_variation.value, 18.63, 0.005);
  EXPECT_NEAR(response.factor.value, 22.36, 0.005);
  EXPECT_GT(response.coefficient_of_mean.low, 1.05);
  EXPECT_NEAR(experiment.sigma->value, 0.2, 1e-12);
  EXPECT_NEAR(network_goal(*experiment.sigma, 0.05).value(), 1.25, 1e-12);
}

TEST(Sensitivity, AProgramThatOnlyComputesHasNoGoal) {
  const auto experiment = analyse_experiment({100, 101, 99, 100}, {{3, {101, 99, 100, 100}}});
  EXPECT_FALSE(network_goal(experiment.sigma.value(), 0.05));
  EXPECT_FALSE(analyse_experiment({1, 2}, {{1, {1, 2}}}).sigma);
  EXPECT_THROW(analyse_experiment({1}, {}), Error);
  EXPECT_DOUBLE_EQ(compute_seconds_for_load(1, 0.25), 3);
}

}  // namespace
}  // namespace sadvise
