#include "models/statistics/stragglers.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

/// Runs of one program on four nodes each, whose lengths vary threefold. All of it is generated.
struct ProfiledSite {
  std::vector<ProfiledRun> runs;
  std::map<std::string, double> computing;
  std::map<std::string, double> adapter;
  /// By position.
  std::array<double, 4> work{1, 1, 1, 1};
  std::string user = "ann";
  std::mt19937 random{1};

  void run_on(const std::vector<int>& numbers) {
    const auto noise = [&](double deviation) { return std::lognormal_distribution(0.0, deviation)(random); };
    const auto factor = [](const auto& factors, int number) {
      const auto found = factors.find(fmt::format("n{}", number));
      return found == factors.end() ? 1 : found->second;
    };
    const double length = std::uniform_real_distribution(10.0, 30.0)(random);
    ProfiledRun& run = runs.emplace_back(ProfiledRun{100 * std::ssize(runs), user, "solver", 4 * length});
    for (std::size_t position = 0; position < numbers.size(); ++position) {
      const int own = numbers[position];
      const int before = numbers[(position + numbers.size() - 1) % numbers.size()];
      run.nodes.push_back({fmt::format("n{}", own), 4,
                           length * work.at(position) * factor(computing, own) * noise(0.03),
                           1e-10 * std::max(factor(adapter, own), factor(adapter, before)) * noise(0.1)});
    }
  }

  void run_five() {
    for (const auto& numbers :
         {std::vector{1, 2, 3, 4}, {2, 5, 6, 7}, {1, 3, 5, 8}, {1, 2, 7, 8}, {2, 3, 4, 6}})
      run_on(numbers);
  }

  std::vector<std::string> found(const Cluster* cluster = nullptr,
                                 const std::map<std::string, UnixTime>& resets = {}) const {
    std::vector<std::string> names;
    for (const Finding& finding : straggler_findings(runs, cluster, resets)) {
      names.push_back(fmt::format("{} {}{}", finding.name, name_of(finding.symptom),
                                  finding.cleared_at ? fmt::format(" until {}", *finding.cleared_at) : ""));
    }
    return names;
  }
};

using Accused = std::vector<std::string>;

TEST(Stragglers, FiveRunsFindASlowProcessorAndASlowAdapter) {
  ProfiledSite site{.computing = {{"n2", 1.5}}};
  site.run_five();
  ASSERT_EQ(site.found(), Accused{"n2 slow_runs"});
  EXPECT_NEAR(straggler_findings(site.runs, nullptr, {}).front().slowdown.value_or(0), 1.5, 0.1);

  ProfiledSite other{.adapter = {{"n2", 3}}};
  other.run_five();
  EXPECT_EQ(other.found(), Accused{"n2 bandwidth"});
}

TEST(Stragglers, ARankWithMoreWorkAccusesNobodyAndHidesNobody) {
  ProfiledSite site{.work = {2, 1, 1, 1}};
  for (int round = 0; round < 4; ++round) site.run_five();
  for (int run = 0; run < 20; ++run) site.run_on({9, 10, 11, 12});
  EXPECT_EQ(site.found(), Accused{});
  EXPECT_EQ(find_straggler(site.runs.back().nodes, site.runs.back().run_seconds).value_or(Straggler{}).node,
            "n9");

  site.computing["n3"] = 1.5;
  for (int round = 0; round < 2; ++round) site.run_five();
  EXPECT_EQ(site.found(), Accused{"n3 slow_runs"});
}

TEST(Stragglers, NodesThatAlwaysHoldTheSameRanksCannotBeJudgedOnComputing) {
  ProfiledSite site{.computing = {{"n2", 2}}, .adapter = {{"n3", 3}}};
  for (int run = 0; run < 20; ++run) site.run_on({1, 2, 3, 4});
  EXPECT_EQ(site.found(), Accused{"n3 bandwidth"});
}

TEST(Stragglers, WorkThatFallsOnARandomRankAccusesNobodyOnALargeCluster) {
  ProfiledSite site;
  std::vector<int> numbers(200);
  std::iota(numbers.begin(), numbers.end(), 1);
  for (int run = 0; run < 5000; ++run) {
    site.work = {1, 1, 1, 1};
    site.work.at(site.random() % 4) = 1.6;
    std::shuffle(numbers.begin(), numbers.end(), site.random);
    site.run_on({numbers.begin(), numbers.begin() + 4});
  }
  EXPECT_EQ(site.found(), Accused{});
}

TEST(Stragglers, SoundRunsOrAResetEndAFault) {
  ProfiledSite site{.adapter = {{"n2", 3}}};
  site.run_five();
  EXPECT_EQ(site.found(nullptr, {{"n2", 450}}), Accused{"n2 bandwidth until 450"});
  site.adapter.clear();
  for (int round = 0; round < 2; ++round) site.run_five();
  EXPECT_EQ(site.found(), Accused{"n2 bandwidth until 500"});
}

TEST(Stragglers, OneUserAmongSeveralCannotAccuseANode) {
  ProfiledSite site{.adapter = {{"n2", 3}}, .user = "bob"};
  site.run_on({5, 6, 7, 8});
  site.user = "ann";
  for (int round = 0; round < 4; ++round) site.run_five();
  EXPECT_EQ(site.found(), Accused{});
  site.user = "bob";
  site.run_on({1, 2, 3, 4});
  EXPECT_EQ(site.found(), Accused{"n2 bandwidth"});
}

TEST(Stragglers, ANodeThatIsAlwaysAloneOnItsSwitchIsNotBlamedForTheUplink) {
  const Cluster cluster(testing::two_level_tree({2, 6}), {});
  ProfiledSite site{.adapter = {{"n1", 3}, {"n2", 3}}};
  for (int run = 0; run < 12; ++run) site.run_on({2, 3 + run % 2, 5 + run % 3, 8});
  EXPECT_EQ(site.found(&cluster), Accused{});
  EXPECT_EQ(site.found(), Accused{"n2 bandwidth"});
}

}  // namespace
}  // namespace sadvise
