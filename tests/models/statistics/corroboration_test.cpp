#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "models/statistics/history.hpp"

namespace sadvise {
namespace {

/// Two users take turns on pairs of 16 nodes. The runs of the `accusers` on n3 take 40% longer.
Health health_of_n3(const std::vector<std::string>& users, const std::vector<std::string>& accusers) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.02);
  RunLog log;
  for (int run = 0; run < 600; ++run) {
    // The first user has most of the runs, and so outweighs the other's good ones.
    const std::string& user = run % 10 == 0 ? users.back() : users.front();
    const auto first = random() % 16;
    const auto second = (first + 1 + random() % 15) % 16;
    const bool is_slow = (first == 3 || second == 3) && std::ranges::count(accusers, user) > 0;
    log.add({.id = run,
             .workload = {.user = user, .name = "solver"},
             .nodes = {"n" + std::to_string(first), "n" + std::to_string(second)},
             .started_at = run * UnixTime{3600},
             .elapsed_seconds = 1000 * std::exp(noise(random)) * (is_slow ? 1.4 : 1)});
  }
  return *fit_history(std::move(log), {}).find_node("n3");
}

TEST(Attribution, TakesASecondUserToCondemnANode) {
  const Health accused = health_of_n3({"first", "second"}, {"first"});
  EXPECT_FALSE(accused.slow_periods.empty());
  EXPECT_EQ(accused.verdict, Verdict::unknown);
  EXPECT_TRUE(accused.is_in_doubt);
  EXPECT_EQ(accused.cost(), 1);

  EXPECT_EQ(health_of_n3({"first", "second"}, {"first", "second"}).verdict, Verdict::suspect);
  EXPECT_EQ(health_of_n3({"root", "second"}, {"root"}).verdict, Verdict::suspect);
  EXPECT_EQ(health_of_n3({"first"}, {"first"}).verdict, Verdict::suspect);
}

TEST(Attribution, DoubtsNoNodeForOneSlowRun) {
  RunLog log;
  const WorkloadKey solver{.user = "root", .name = "solver"};
  log.add({.id = 1, .workload = solver, .nodes = {"n1", "n2"}, .started_at = 0, .elapsed_seconds = 3000});
  log.add({.id = 2, .workload = solver, .nodes = {"n3", "n4"}, .started_at = 3600, .elapsed_seconds = 1000});
  const Health health = *fit_history(std::move(log), {}).find_node("n1");
  EXPECT_GT(health.slowdown.value().low, 1.1);
  EXPECT_FALSE(health.is_in_doubt);
}

}  // namespace
}  // namespace sadvise
