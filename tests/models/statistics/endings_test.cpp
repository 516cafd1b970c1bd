#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "models/statistics/history_findings.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/real_logs.hpp"

namespace sadvise {
namespace {

/// Three users' one-node jobs of about 1000 s, with a limit of 2000 s, on random ones of eight nodes.
class OneNodeJobs : public ::testing::Test {
 protected:
  RunRecord& run(const std::string& user, const std::string& name, const std::string& node) {
    return runs_.emplace_back(
        RunRecord{.id = std::ssize(runs_),
                  .workload = {.user = user, .name = name},
                  .nodes = {node},
                  .started_at = now(),
                  .elapsed_seconds = 1000 * std::lognormal_distribution(0.0, 0.1)(random_),
                  .time_limit_seconds = 2000});
  }

  /// `on_n3` changes the runs on that node.
  void repeat(int count, const std::function<void(RunRecord&)>& on_n3 = {}) {
    for (int index = 0; index < count; ++index) {
      const std::string user = "user" + std::to_string(random_() % 3);
      RunRecord& record = run(user, "solver", "n" + std::to_string(1 + random_() % 8));
      if (chance(0.03)) record.ending = Ending::failed;
      if (on_n3 && record.nodes[0] == "n3") on_n3(record);
    }
  }

  bool chance(double share) { return std::bernoulli_distribution(share)(random_); }
  UnixTime now() const { return 600 * std::ssize(runs_); }
  History fit(const HistoryOptions& options = {}) const {
    return fit_history(testing::log_of(runs_), options);
  }

  std::mt19937 random_{1};
  std::vector<RunRecord> runs_;
};

Node placed_n3(const History& history) {
  Cluster cluster(testing::two_level_tree({4, 4}), {});
  mark_slow_nodes(history, cluster);
  return cluster.nodes()[cluster.find_node("n3").value()];
}

TEST_F(OneNodeJobs, ANodeWhoseJobsTimeOutIsSuspect) {
  repeat(400);
  const UnixTime broke = now();
  repeat(160, [](RunRecord& record) {
    record.ending = Ending::timed_out;
    record.elapsed_seconds = 2000;
  });
  const History history = fit();
  const std::vector<Finding> findings = history_findings(history);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].name, "n3");
  EXPECT_EQ(findings[0].symptom, Symptom::timeouts);
  EXPECT_NEAR(findings[0].slowdown.value(), 2, 0.2);
  EXPECT_NEAR(findings[0].since, broke, 8 * 3600);
  EXPECT_THAT(findings[0].evidence, ::testing::HasSubstr("at least"));
  EXPECT_TRUE(placed_n3(history).harms_one_node_jobs);
}

TEST_F(OneNodeJobs, AWorkloadThatTimesOutEverywhereAccusesNobody) {
  repeat(800);
  for (RunRecord& record : runs_) {
    if (!chance(0.4)) continue;
    record.ending = Ending::timed_out;
    record.elapsed_seconds = 2000;
  }
  EXPECT_THAT(history_findings(fit()), ::testing::IsEmpty());
}

TEST_F(OneNodeJobs, ANodeThatFailsHalfItsJobsIsSuspectUntilItIsResetOrRecovers) {
  repeat(240, [&](RunRecord& record) {
    if (chance(0.55)) record.ending = chance(0.3) ? Ending::node_failed : Ending::failed;
  });
  const History history = fit();
  const std::vector<Finding> findings = history_findings(history);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].name, "n3");
  EXPECT_EQ(findings[0].symptom, Symptom::failures);
  EXPECT_FALSE(findings[0].cleared_at);
  EXPECT_EQ(history.find_node("n3")->verdict, Verdict::suspect);
  EXPECT_EQ(placed_n3(history).verdict, Verdict::suspect);
  EXPECT_TRUE(placed_n3(history).harms_one_node_jobs);
  EXPECT_NEAR(history.predict_seconds({.user = "user1", .name = "solver", .nodes = 1}, {"n3"})->value, 1000,
              200);

  EXPECT_EQ(history_findings(fit({.resets = {{"n3", now()}}})).at(0).cleared_at, now());
  repeat(300);
  EXPECT_TRUE(history_findings(fit()).at(0).cleared_at);
  EXPECT_EQ(fit().find_node("n3")->verdict, Verdict::healthy);
}

TEST_F(OneNodeJobs, BrokenScriptsAccuseNobody) {
  for (int round = 0; round < 40; ++round) {
    repeat(10);
    // These fail wherever they run, and mostly on n3, which they free at once.
    for (const std::string user : {"user0", "user1"})
      run(user, "broken" + std::to_string(round), round % 5 == 0 ? "n4" : "n3").ending = Ending::failed;
  }
  // Two more users each try again and again on n3, until the script is mended.
  for (const std::string user : {"user2", "user3"}) {
    for (int attempt = 0; attempt < 20; ++attempt) run(user, "new", "n3").ending = Ending::failed;
    for (int attempt = 0; attempt < 20; ++attempt) run(user, "new", "n" + std::to_string(4 + attempt % 4));
  }
  EXPECT_THAT(history_findings(fit()), ::testing::IsEmpty());
}

TEST_F(OneNodeJobs, OneCrashCountsOnceAndCancelledJobsNotAtAll) {
  repeat(300, [&](RunRecord& record) {
    if (chance(0.7)) record.ending = Ending::stopped;
  });
  const UnixTime start = now();
  for (int job = 0; job < 30; ++job) {
    RunRecord& record = run("user" + std::to_string(job % 3), "solver", "n3");
    record.started_at = start;
    record.ending = Ending::node_failed;
  }
  EXPECT_THAT(history_findings(fit()), ::testing::IsEmpty());
}

TEST_F(OneNodeJobs, OneUsersSlowRunsPutANodeInDoubt) {
  repeat(480, [](RunRecord& record) {
    if (record.workload.user == "user0") record.elapsed_seconds *= 1.98;
  });
  const Health health = *fit().find_node("n3");
  EXPECT_EQ(health.verdict, Verdict::unknown);
  EXPECT_TRUE(health.is_in_doubt);
}

TEST_F(OneNodeJobs, ASlowNodeIsFoundAmongBatchesThatDifferHundredfold) {
  for (int batch = 0; batch < 16; ++batch) {
    const double scale = std::exp(std::uniform_real_distribution(0.0, 5.0)(random_));
    for (int job = 0; job < 12; ++job) {
      RunRecord& record =
          run("user" + std::to_string(batch % 3), "run.sh", "n" + std::to_string(1 + random_() % 8));
      record.time_limit_seconds.reset();
      record.started_at = batch * UnixTime{86400};
      record.elapsed_seconds *= scale * (record.nodes[0] == "n3" ? 1.5 : 1);
    }
  }
  const std::vector<Finding> findings = history_findings(fit());
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].name, "n3");
  EXPECT_NEAR(findings[0].slowdown.value(), 1.5, 0.12);
}

TEST_F(OneNodeJobs, StoredTypesKeepOlderHardwareFromBeingAccused) {
  repeat(400, [](RunRecord& record) { record.elapsed_seconds *= 1.5; });
  EXPECT_EQ(fit().find_node("n3")->verdict, Verdict::suspect);
  EXPECT_EQ(fit({.node_types = {{"n3", "older"}}}).find_node("n3")->verdict, Verdict::unknown);
}

TEST_F(OneNodeJobs, NumberedNamesArePooledOnlyIfTheirTimesAgree) {
  repeat(300, [](RunRecord& record) { record.elapsed_seconds *= 1.5; });
  for (RunRecord& record : runs_) record.workload.name = "md_run_" + std::to_string(record.id);
  for (int job = 0; job < 30; ++job)
    run("user0", "size" + std::to_string(job % 3), "n" + std::to_string(4 + job % 4)).elapsed_seconds *=
        1 + job % 3 * 0.4;
  const History history = fit();
  EXPECT_EQ(history.find_node("n3")->verdict, Verdict::suspect);
  const auto name_of_workload = [&](const std::string& name) {
    const Workload* workload = history.find_workload({.user = "user0", .name = name, .nodes = 1});
    return workload != nullptr ? history.key_of(*workload).name : "none";
  };
  EXPECT_EQ(name_of_workload("md_run_9999"), "md_run_#");
  EXPECT_EQ(name_of_workload("size1"), "size1");
  EXPECT_EQ(name_of_workload("size7"), "none");
}

}  // namespace
}  // namespace sadvise
