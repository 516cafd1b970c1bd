#include <gmock/gmock.h>

#include <random>

#include "models/statistics/history_findings.hpp"
#include "models/statistics/reports.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/real_logs.hpp"

namespace sadvise {
namespace {

/// Five users whose work changes now and then, with heavy-tailed noise and no node lists.
std::vector<RunRecord> restless_runs(std::size_t count) {
  std::mt19937 random(1);
  std::array<double, 5> usual{};
  std::vector<RunRecord> runs;
  for (std::size_t id = 0; id < count; ++id) {
    const std::size_t user = random() % usual.size();
    if (usual[user] == 0 || random() % 15 == 0)
      usual[user] = std::uniform_real_distribution(3.0, 8.0)(random);
    const double noise = std::clamp(0.03 * (1 + user) * std::student_t_distribution(2.0)(random), -3.0, 3.0);
    runs.push_back({.id = static_cast<std::int64_t>(id),
                    .workload = {.user = "user" + std::to_string(user), .name = "job", .nodes = 2},
                    .started_at = static_cast<UnixTime>(300 * id),
                    .elapsed_seconds = std::round(std::exp(usual[user] + noise))});
  }
  return runs;
}

std::vector<std::optional<double>> past_upper_bounds(const std::vector<RunRecord>& runs) {
  std::vector<std::optional<double>> bounds;
  fit_history(testing::log_of(runs))
      .predict_past_runs([&](RunIndex, const std::optional<RunForecast>& forecast) {
        bounds.push_back(forecast ? std::optional(forecast->seconds.high) : std::nullopt);
      });
  return bounds;
}

TEST(Forecaster, IntervalsHoldAndTheErrorBeatsThePlainMedian) {
  const Accuracy accuracy = measure_accuracy(fit_history(testing::log_of(restless_runs(2000))));
  EXPECT_GT(accuracy.predicted_runs, 1980);
  EXPECT_NEAR(accuracy.coverage, 0.9, 0.02);
  EXPECT_LT(accuracy.baseline.value().error, accuracy.baseline->baseline_error);
}

TEST(Forecaster, UsesNothingThatEndedAfterARunsStart) {
  std::vector<RunRecord> runs = restless_runs(400);
  std::vector<std::optional<double>> before = past_upper_bounds(runs);
  for (RunRecord& run : runs) {
    if (run.started_at + run.elapsed_seconds > runs[200].started_at) run.elapsed_seconds *= 7;
  }
  std::vector<std::optional<double>> after = past_upper_bounds(runs);
  EXPECT_FALSE(before[0]);
  EXPECT_NE(before.back(), after.back());
  before.resize(201);
  after.resize(201);
  EXPECT_EQ(before, after);
}

TEST(Forecaster, PredictsANewNameOnlyWhereTheUsersRunsOfThatSizeAgree) {
  std::vector<RunRecord> runs;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    for (const std::string user : {"steady", "restless"}) {
      runs.push_back(
          {.workload = {.user = user, .name = {letter}, .nodes = 1},
           .started_at = 10'000'000 * std::ssize(runs),
           .elapsed_seconds = user == "steady" ? 100.0 + letter % 5 : std::exp(letter * 7 % 13 + 1)});
    }
  }
  const History history = fit_history(testing::log_of(runs));
  EXPECT_NEAR(history.predict_seconds({.user = "steady", .name = "new", .nodes = 1}).value().value, 102, 3);
  EXPECT_FALSE(history.predict_seconds({.user = "restless", .name = "new", .nodes = 1}));
}

TEST(Forecaster, HoldsOnRealLogs) {
  const auto path = testing::shared_data("traces/hpc2n.swf.gz");
  if (!path) GTEST_SKIP() << "the public data is not beside the checkout";
  const Accuracy accuracy = measure_accuracy(fit_history(testing::log_of(testing::read_swf(*path, 2))));
  EXPECT_NEAR(accuracy.coverage, 0.9, 0.05);
  EXPECT_LT(accuracy.baseline.value().error, accuracy.baseline->baseline_error);
}

/// Few runs on few nodes, of any ending and with times from nothing to months.
std::vector<RunRecord> wild_runs(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<RunRecord> runs(5 + random() % 60);
  for (RunRecord& run : runs) {
    const std::size_t size = 1 + random() % 3;
    run.workload = {.user = "ann", .name = "job" + std::to_string(size)};
    for (std::size_t node = 0, first = random() % 4; node < size; ++node)
      run.nodes.push_back("n" + std::to_string(1 + (first + node) % 4));
    run.started_at = static_cast<UnixTime>(random() % 1'000'000);
    run.elapsed_seconds = std::floor(std::exp(std::uniform_real_distribution(-1.0, 2.0 + seed % 15)(random)));
    if (random() % 3 == 0) run.ending = static_cast<Ending>(random() % 5);
  }
  return runs;
}

void expect_sensible(const std::optional<Interval>& figure, double low, double high) {
  if (!figure) return;
  EXPECT_TRUE(low <= figure->low && figure->contains(figure->value) && figure->high <= high)
      << figure->value << " (" << figure->low << " to " << figure->high << ')';
}

void expect_sensible(const Health& node) {
  expect_sensible(node.slowdown, 0.01, 300);
  expect_sensible(node.spread, 0, 20);
  EXPECT_LT(node.cost(), 1000);
  for (const SlowPeriod& period : node.slow_periods) expect_sensible(period.slowdown, 0.01, 300);
}

TEST(WildHistories, GiveNoAbsurdFigureAndAFindingForEachSuspect) {
  const auto network =
      std::make_shared<const Network>(Network::from_topology(testing::two_level_tree({2, 2})));
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const History history = fit_history(testing::log_of(wild_runs(seed)), {network});
    const std::vector<Finding> findings = history_findings(history);
    for (const Health& node : history.nodes()) {
      expect_sensible(node);
      const auto lasts = [&](const Finding& each) { return each.name == node.name && !each.cleared_at; };
      EXPECT_EQ(node.verdict == Verdict::suspect, std::ranges::any_of(findings, lasts));
    }
    for (const Workload& workload : history.workloads()) {
      expect_sensible(workload.sensitivity.sigma, -10, 10);
      expect_sensible(history.predict_seconds(history.key_of(workload), {"n1", "n3"}), 0, 1e9);
    }
    for (const PredictedRun& run : measure_accuracy(history).predictions)
      expect_sensible(run.predicted_seconds, 0, 1e9);
  }
}

}  // namespace
}  // namespace sadvise
