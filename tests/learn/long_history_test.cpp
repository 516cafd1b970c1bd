#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/imported_predictions.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/learn/profiles.hpp"
#include "db/connection.hpp"
#include "db/history_queries.hpp"
#include "db/maintenance_queries.hpp"
#include "models/statistics/sample.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/histories.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr RunBudget all_runs{SIZE_MAX, SIZE_MAX};
/// As for a short history.
constexpr HistoryLimits always_afresh{.unstored_runs = all_runs, .latest_runs = all_runs};
constexpr HistoryLimits always_stored{.unstored_runs = {}, .added_jobs = 400};
constexpr HistoryLimits few_runs{
    .unstored_runs = {}, .latest_runs = {600, SIZE_MAX}, .earlier_runs = {60, SIZE_MAX}, .added_jobs = 400};

std::vector<std::string> suspects_of(const Model& model) {
  std::vector<std::string> names;
  for (const Health& node : model.history().nodes()) {
    if (node.verdict == Verdict::suspect) names.push_back(node.name);
  }
  std::ranges::sort(names);
  return names;
}

std::string all_results_of(const Model& model) {
  const History& history = model.history();
  std::string text;
  for (const Health& node : history.nodes())
    text += fmt::format("{} {} {} {} {}\n", node.name, name_of(node.verdict), node.runs,
                        node.slowdown.value_or(Interval{}).high, node.cost());
  for (const HardwareFault& fault : model.faults)
    text += fmt::format("{} {} {}\n", fault.name, fault.since, fault.evidence);
  for (const Breakdown& each : history.breakdowns())
    text += fmt::format("{} {}\n", each.hardware_effect, each.noise);
  for (const Workload& workload : history.workloads()) {
    const WorkloadKey& key = history.key_of(workload);
    text += fmt::format("{} {} {}\n", key.name, workload.excess_node_hours,
                        history.predict_seconds(key, {"n1", "n9"}).value_or(Interval{}).high);
  }
  return text;
}

class LongHistory : public ::testing::Test {
 protected:
  LongHistory() { set_topology(testing::two_level_tree({8, 8})); }

  void set_topology(const Topology& topology) {
    db::replace_topology(database, db::TopologyOrigin::imported, topology);
  }

  /// One of root's runs on two of the first `nodes` nodes, an hour after the last.
  JobRecord next_job(std::size_t nodes = 16) {
    const std::size_t first = random() % nodes;
    const std::size_t second = (first + 1 + random() % (nodes - 1)) % nodes;
    const std::vector names{fmt::format("n{}", first + 1), fmt::format("n{}", second + 1)};
    now += 3600;
    JobRecord job{.id = std::to_string(now / 3600),
                  .submitted_at = now,
                  .name = "solver",
                  .user = "root",
                  .state = "COMPLETED",
                  .started_at = now,
                  .elapsed_seconds = 1000 + random() % 40,
                  .nodes = compress_hostlist(names),
                  .node_count = 2,
                  .imported = true};
    for (const std::string& name : names) {
      if (name == slow_node) *job.elapsed_seconds *= 1.5;
      if (name == failing_node) job.state = "FAILED";
    }
    return job;
  }

  void import_runs(
      std::size_t count, const std::function<void(JobRecord&)>& change = [](JobRecord&) {},
      std::size_t nodes = 16) {
    std::vector<JobRecord> jobs;
    while (jobs.size() < count) change(jobs.emplace_back(next_job(nodes)));
    db::import_jobs(database, jobs);
  }

  /// As a command of its own would.
  std::shared_ptr<const Model> learn(const HistoryLimits& limits) {
    return ModelStore(config, database, limits).learned_model();
  }

  /// It must not touch the stored fit, so it works on a copy.
  std::shared_ptr<const Model> fresh_fit() {
    db::Database copy(":memory:");
    copy.read([&](db::Connection& target) {
      database.read([&](db::Connection& source) { source.copy_to(target); });
    });
    db::delete_fitted_history(copy);
    return ModelStore(config, copy, always_afresh).learned_model();
  }

  void execute(const std::string& sql) {
    database.write([&](db::Connection& connection) { connection.exec(sql); });
  }

  Config config;
  db::Database database{":memory:"};
  std::mt19937 random{1};
  UnixTime now = 0;
  std::string slow_node;
  std::string failing_node;
};

TEST_F(LongHistory, AShortOneIsNotStored) {
  import_runs(100);
  learn(always_stored);
  ASSERT_TRUE(db::load_fitted_history(database));
  db::prune_jobs(database, 7200);
  learn({});
  EXPECT_FALSE(db::load_fitted_history(database));
}

TEST_F(LongHistory, TheStoredFitGivesAllThatTheFitGave) {
  slow_node = "n3";
  failing_node = "n12";
  import_runs(600, [&](JobRecord& job) { job.name = fmt::format("run_{}", random() % 9); });
  const std::string fitted = all_results_of(*learn(always_stored));
  EXPECT_EQ(fitted, all_results_of(*fresh_fit()));

  // Only a fit that is read, and not made again, can be blind to this.
  execute("DROP TRIGGER job_changed; UPDATE jobs SET elapsed_seconds = 1");
  EXPECT_EQ(all_results_of(*learn(always_stored)), fitted);
  execute("UPDATE fitted_history SET bytes = substr(bytes, 1, 5000)");
  EXPECT_EQ(all_results_of(*learn(always_stored)), all_results_of(*fresh_fit()));
}

std::size_t count_other_verdicts(const History& one, const History& other) {
  return std::ranges::count_if(
      one.nodes(), [&](const Health& node) { return other.find_node(node.name)->verdict != node.verdict; });
}

/// The mean distance of the ratios from 1.
double mean_difference(std::vector<double> ratios) {
  for (double& ratio : ratios) ratio = std::abs(ratio - 1);
  return mean(ratios).value;
}

class GeneratedHistory : public LongHistory, public ::testing::WithParamInterface<std::uint64_t> {};
INSTANTIATE_TEST_SUITE_P(Seeds, GeneratedHistory, ::testing::Values(1, 2, 3, 4));

TEST_P(GeneratedHistory, AnUpdateAgreesWithAFreshFit) {
  std::vector<JobRecord> jobs;
  const testing::HistoryRecipe recipe{
      .seed = GetParam(), .nodes = 128, .jobs = 5000, .workloads = 40, .max_job_nodes = 8, .slow_nodes = 3};
  set_topology(testing::generate_history(recipe, [&](const RunRecord& run) {
                 constexpr std::array states{"COMPLETED", "TIMEOUT", "FAILED"};
                 jobs.push_back({.id = std::to_string(run.id),
                                 .name = run.workload.name,
                                 .user = run.workload.user,
                                 .state = states.at(static_cast<std::size_t>(run.ending)),
                                 .started_at = run.started_at,
                                 .elapsed_seconds = run.elapsed_seconds,
                                 .nodes = compress_hostlist(run.nodes),
                                 .node_count = run.workload.nodes,
                                 .imported = true});
               }).topology);
  // The jobs end in another order than they start.
  std::ranges::stable_sort(jobs, {},
                           [](const JobRecord& job) { return *job.started_at + *job.elapsed_seconds; });
  db::import_jobs(database, {jobs.begin(), jobs.end() - 400});
  learn(always_stored);
  db::import_jobs(database, {jobs.end() - 400, jobs.end()});
  const auto updated = learn(always_stored);
  const auto fresh = fresh_fit();

  ASSERT_EQ(updated->history_model->added_jobs, 400);
  EXPECT_EQ(suspects_of(*updated), suspects_of(*fresh));
  EXPECT_LE(count_other_verdicts(updated->history(), fresh->history()), 3);

  std::vector<double> slowdowns;
  std::vector<double> runs;
  for (const Health& node : fresh->history().nodes()) {
    const Health& own = *updated->history().find_node(node.name);
    slowdowns.push_back(own.slowdown.value().value / node.slowdown.value().value);
    runs.push_back(static_cast<double>(own.runs) / static_cast<double>(node.runs));
  }
  EXPECT_LT(mean_difference(slowdowns), 0.005);
  EXPECT_LT(mean_difference(runs), 0.03);

  std::vector<double> predictions;
  for (const Workload* workload : rank_by_variability(fresh->history().workloads())) {
    const WorkloadKey& key = fresh->history().key_of(*workload);
    predictions.push_back(updated->history().predict_seconds(key).value().value /
                          fresh->history().predict_seconds(key).value().value);
  }
  EXPECT_LT(mean_difference(predictions), 0.01);
}

TEST_F(LongHistory, AnUpdateFindsNodesThatGoBadAndOneThatRecovers) {
  slow_node = "n3";
  import_runs(1000);
  ASSERT_THAT(suspects_of(*learn(always_stored)), ElementsAre("n3"));
  const UnixTime repaired_at = now;
  slow_node = "n7";
  failing_node = "n12";
  import_runs(200);

  const auto model = learn(always_stored);
  ASSERT_EQ(model->history_model->added_jobs, 200);
  EXPECT_THAT(suspects_of(*model), ElementsAre("n12", "n7"));
  EXPECT_NEAR(model->history().find_node("n7")->slowdown.value().value, 1.5, 0.05);
  EXPECT_GT(find_lasting_fault(model->faults, "n7")->since, repaired_at);
  EXPECT_EQ(model->history().find_node("n3")->verdict, Verdict::healthy);
  EXPECT_EQ(model->history().find_node("n3")->slow_periods.at(0).cleared_at,
            fresh_fit()->history().find_node("n3")->slow_periods.at(0).cleared_at);
}

TEST_F(LongHistory, AnUpdateMovesPredictionsAndMeetsNewNodesAndWorkloads) {
  import_runs(
      500, [](JobRecord&) {}, 8);
  ModelStore models(config, database, always_stored);
  learn_from_imports(models, database);
  import_runs(100, [&](JobRecord& job) {
    *job.elapsed_seconds *= 3;
    if (random() % 2 == 0) job.name = "mesher";
  });
  learn_from_imports(models, database);

  const auto model = models.model();
  ASSERT_EQ(model->history_model->added_jobs, 100);
  for (const char* const name : {"solver", "mesher"}) {
    const WorkloadKey key{.user = "root", .name = name, .nodes = 2};
    EXPECT_NEAR(model->history().predict_seconds(key).value().value, 3060, 60) << name;
    EXPECT_TRUE(model->history().find_workload(key)->variability) << name;
  }
  EXPECT_EQ(model->history().find_node("n16")->verdict, Verdict::healthy);
  EXPECT_NEAR(db::load_jobs(database, {600}).at(0).prediction.value().seconds, 3060, 60);
  EXPECT_EQ(compare_runs(model->history(), 599, 600).cause, Cause::within_noise);
  EXPECT_FALSE(db::unpredicted_imports(database));
}

TEST_F(LongHistory, NoChangeToTheDatabaseLeavesTheFitStale) {
  slow_node = "n3";
  import_runs(300);
  const std::map<std::string, std::function<void()>> changes{
      {"a prune", [&] { db::prune_jobs(database, 100 * 3600); }},
      {"a reset", [&] { db::reset_parts(database, {"n3"}, now); }},
      {"a topology",
       [&] {
         set_topology(testing::two_level_tree({4, 4, 8}));
       }},
      {"a setting", [&] { config.network.uplink_mb_s = 100; }},
      {"a node type",
       [&] {
         db::save_node_types(database, {{"n5", "large"}});
       }},
      {"many new jobs", [&] { import_runs(401); }},
      {"a deletion whose keys are used again", [&] {
         execute("DELETE FROM jobs WHERE job > 250");
         import_runs(60);
       }}};
  for (const auto& [name, change] : changes) {
    import_runs(1);
    learn(always_stored);
    change();
    const auto model = learn(always_stored);
    EXPECT_EQ(model->history_model->added_jobs, 0) << name;
    EXPECT_EQ(all_results_of(*model), all_results_of(*fresh_fit())) << name;
  }
}

TEST_F(LongHistory, ChangesToJobsThatWereFittedAreLearned) {
  import_runs(100);
  JobRecord dumped = next_job();
  JobRecord ended = next_job();
  JobRecord running = next_job();
  ended.imported = running.imported = false;
  running.elapsed_seconds.reset();
  db::import_jobs(database, {dumped});
  const db::JobRow ended_row = db::save_job(database, ended);
  db::save_job(database, running);
  learn(always_stored);

  db::import_jobs(database, {dumped});
  db::save_job(database, ended);
  EXPECT_EQ(learn(always_stored)->history_model->added_jobs, 0);

  dumped.partition = "filled in";
  db::import_jobs(database, {dumped});
  db::save_step(database, ended_row, {.id = "0", .words = "tag=late"});
  running.elapsed_seconds = 77;
  db::save_job(database, running);
  const auto model = learn(always_stored);
  const RunLog& log = model->history().log();
  EXPECT_EQ(model->history_model->added_jobs, 3);
  ASSERT_EQ(log.runs().size(), 103);
  EXPECT_EQ(log.record_of(log.runs()[100]).partition, "filled in");
  EXPECT_EQ(log.record_of(log.runs()[101]).workload.tag, "late");
  EXPECT_EQ(log.runs()[102].elapsed_seconds, 77);
}

TEST_F(LongHistory, OtherClustersJobsStopCountingOnceTheDaemonHasRecordedOne) {
  import_runs(50);
  import_runs(30, [](JobRecord& job) { job.cluster = "other"; });
  EXPECT_EQ(learn(always_stored)->history().log().runs().size(), 80);
  db::save_job(database, {.cluster = "own", .id = "1", .state = "PENDING"});
  EXPECT_EQ(learn(always_stored)->history().log().runs().size(), 50);
}

TEST_F(LongHistory, AFitFromBeforeAUserWasForgottenIsNeitherKeptNorStored) {
  import_runs(100);
  learn(always_stored);
  const db::FittedHistory fitted = db::load_fitted_history(database).value();
  db::forget_user(database, "root", 0);
  db::save_fitted_history(database, fitted);
  EXPECT_FALSE(db::load_fitted_history(database));
}

TEST_F(LongHistory, ALockedFileGivesItsAnswersAtOnce) {
  const testing::ScratchFolder folder;
  db::Database file(folder / "test.db");
  slow_node = "n3";
  std::vector<JobRecord> jobs(200);
  std::ranges::generate(jobs, [&] { return next_job(); });
  db::import_jobs(file, jobs);
  db::Connection other(folder / "test.db", db::Connection::Access::write);
  ModelStore models(config, file, always_stored);
  {
    const db::Transaction lock(other);
    EXPECT_THAT(suspects_of(*models.learned_model()), ElementsAre("n3"));
    complete_predictions(models, file);
  }
  EXPECT_FALSE(db::load_fitted_history(file));
  db::import_jobs(file, {next_job()});
  models.relearn();
  EXPECT_EQ(models.model()->history_model->added_jobs, 1);
}

TEST_F(LongHistory, FaultsOutliveTheirRuns) {
  import_runs(100);
  slow_node = "n3";
  failing_node = "n16";
  import_runs(300);
  const std::vector<HardwareFault> found = learn(few_runs)->faults;
  ASSERT_EQ(found.size(), 2);
  // n16 is drained, and n3 stays in use.
  for (int round = 0; round < 3; ++round) {
    import_runs(
        450, [](JobRecord&) {}, 15);
    const auto model = learn(few_runs);
    EXPECT_LE(model->history().log().runs().size(), 660);
    EXPECT_FALSE(model->history().has_unjudged_runs());
    ASSERT_THAT(suspects_of(*model), ElementsAre("n16", "n3"));
    for (const HardwareFault& fault : found)
      EXPECT_EQ(find_lasting_fault(model->faults, fault.name)->since, fault.since);
  }

  db::reset_parts(database, {"n16"}, now);
  EXPECT_THAT(suspects_of(*learn(few_runs)), ElementsAre("n3"));
  db::prune_jobs(database, now - 700 * 3600);
  const auto pruned = learn(few_runs);
  EXPECT_THAT(pruned->history().find_node("n16")->failing_periods, IsEmpty());
  EXPECT_EQ(find_lasting_fault(pruned->faults, "n3")->since, now - 700 * 3600);
}

TEST_F(LongHistory, APruneLeavesAFaultWhileTheOldRunsStillShowIt) {
  slow_node = "n16";
  import_runs(500);
  import_runs(
      1300, [](JobRecord&) {}, 15);
  ASSERT_THAT(suspects_of(*ModelStore(config, database, few_runs).judged_model()), ElementsAre("n16"));
  db::prune_jobs(database, 100 * 3600);
  const auto unjudged = learn(few_runs);
  EXPECT_TRUE(unjudged->history().has_unjudged_runs());
  ASSERT_THAT(suspects_of(*unjudged), ElementsAre("n16"));
  EXPECT_EQ(find_lasting_fault(unjudged->faults, "n16")->since,
            unjudged->history().log().extent().first_start);
  EXPECT_THAT(suspects_of(*ModelStore(config, database, few_runs).judged_model()), ElementsAre("n16"));

  db::prune_jobs(database, 600 * 3600);
  EXPECT_THAT(suspects_of(*ModelStore(config, database, few_runs).judged_model()), IsEmpty());
}

TEST_F(LongHistory, ADumpThatFillsAnOldGapIsJudged) {
  import_runs(200);
  const UnixTime gap = now;
  now += 500 * 3600;
  import_runs(1300);
  ASSERT_THAT(ModelStore(config, database, few_runs).judged_model()->faults, IsEmpty());
  now = gap;
  slow_node = "n3";
  import_runs(450);
  EXPECT_EQ(ModelStore(config, database, few_runs).judged_model()->faults.size(), 1);
}

TEST_F(LongHistory, AnOlderDumpDoesNotAccuseANodeThatHasRunWellSince) {
  now = 400 * 3600;
  import_runs(400);
  // So many, that the latest runs which an update looks at say nothing of n16.
  import_runs(
      1200, [](JobRecord&) {}, 15);
  learn(always_stored);
  now = 0;
  slow_node = "n16";
  import_runs(300);
  EXPECT_THAT(suspects_of(*learn(always_stored)), IsEmpty());
}

TEST_F(LongHistory, AnOldFaultEndsByGoodRuns) {
  slow_node = "n16";
  import_runs(300);
  learn(few_runs);
  import_runs(
      500, [](JobRecord&) {}, 15);
  learn(few_runs);
  import_runs(
      500, [](JobRecord&) {}, 15);
  ASSERT_THAT(suspects_of(*learn(few_runs)), ElementsAre("n16"));
  slow_node.clear();
  import_runs(450);
  const auto model = learn(few_runs);
  EXPECT_EQ(model->history().find_node("n16")->verdict, Verdict::healthy);
  EXPECT_FALSE(model->faults.at(0).lasts());
}

TEST_F(LongHistory, AWithdrawalOutlivesItsRunsAndARareWorkloadALargeArray) {
  for (int run = 0; run < 8; ++run) {
    JobRecord job = next_job();
    job.imported = false;
    *job.elapsed_seconds *= run < 4 ? 1 : 2;
    const db::JobRow row = db::save_job(database, job);
    if (run >= 4) db::save_step(database, row, {.id = "0", .order = {Action::offered}});
    learn(few_runs);
  }
  const WorkloadKey key{.user = "root", .name = "solver", .nodes = 2};
  EXPECT_TRUE(learn(few_runs)->history().is_withdrawn(key, order_change));
  import_runs(450);
  learn(few_runs);
  import_runs(2000, [](JobRecord& job) { job.name = "task_" + job.id; });
  const auto model = learn(few_runs);
  EXPECT_EQ(model->history().log().runs().size(), 616);
  EXPECT_TRUE(model->history().is_withdrawn(key, order_change));
  EXPECT_NEAR(model->history().predict_seconds(key).value().value, 1020, 20);
}

TEST_F(LongHistory, RunsThatALargeImportLeftOutAreJudgedAndPredictedWhenAskedFor) {
  import_runs(200);
  slow_node = "n3";
  import_runs(700);
  slow_node.clear();
  import_runs(1100);
  const HardwareFault expected = fresh_fit()->faults.at(0);
  ModelStore models(config, database, few_runs);
  learn_from_imports(models, database);
  EXPECT_THAT(models.model()->faults, IsEmpty());

  const std::vector<JobRecord> old_jobs = db::load_jobs(database, {500, 1999});
  EXPECT_NO_THROW(compare_runs(models.model_of(old_jobs)->history(), 500, 1999));
  EXPECT_THAT(suspects_of(*models.model_of(std::vector{old_jobs[0]})), ElementsAre("n3"));
  const Selection period{100 * 3600, 400 * 3600};
  EXPECT_EQ(measure_accuracy(models.model_of(period)->history(), period).runs, 300);
  const LogExtent latest = models.model()->history().log().extent();
  EXPECT_EQ(latest.complete_from({}), 1400 * 3600 + 1);
  EXPECT_EQ(latest.complete_from(1400 * 3600), 1400 * 3600 + 1);
  EXPECT_EQ(latest.complete_from(1400 * 3600 + 1), std::nullopt);

  models.judged_model();
  const auto judged = learn(few_runs);
  ASSERT_EQ(judged->faults.size(), 1);
  EXPECT_EQ(std::pair(judged->faults[0].since, judged->faults[0].cleared_at),
            std::pair(expected.since, expected.cleared_at));

  complete_predictions(models, database);
  const auto fresh = fresh_fit();
  fresh->history().predict_past_runs([&](RunIndex run, const std::optional<RunForecast>& forecast) {
    if (run % 50 != 1) return;
    const JobRecord job = db::load_jobs(database, {fresh->history().log().runs()[run].id}).at(0);
    EXPECT_NEAR(job.prediction.value().seconds, forecast.value().seconds.value, 15) << job.id;
  });
}

TEST_F(LongHistory, AReviewReplacesTheFitOnceManyJobsHaveBeenAdded) {
  import_runs(100);
  ModelStore models(config, database, always_stored);
  models.relearn();
  import_runs(150);
  models.relearn();
  EXPECT_FALSE(models.review_history());
  import_runs(150);
  models.relearn();
  EXPECT_TRUE(models.review_history());
  EXPECT_EQ(all_results_of(*models.model()), all_results_of(*fresh_fit()));
}

TEST_F(LongHistory, AProgramKeepsItsLastProfileUntilItsJobIsDeleted) {
  const auto profile = [&](const std::string& program, const std::string& lines) {
    const db::JobRow row = db::save_job(database, next_job());
    db::save_step(database, row, {.id = "0", .program = program});
    db::save_profile(database, row, "0", {}, lines);
  };
  ModelStore models(config, database, {.profiles_for_advice = 2});
  const auto kept_lines = [&] {
    models.relearn();
    std::vector<std::string> lines;
    for (const auto& entry : models.model()->history_model->profiles->newest.at("root"))
      lines.push_back(entry.step.lines);
    return lines;
  };
  profile("rare", "a");
  profile("common", "b");
  EXPECT_THAT(kept_lines(), ElementsAre("b", "a"));
  profile("common", "c");
  profile("common", "d");
  EXPECT_THAT(kept_lines(), ElementsAre("d", "a"));
  db::prune_jobs(database, 7200);
  EXPECT_THAT(kept_lines(), ElementsAre("d"));
}

}  // namespace
}  // namespace sadvise
