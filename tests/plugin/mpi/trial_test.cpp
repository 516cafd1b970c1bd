#include "plugin/mpi/trial.hpp"

#include <gmock/gmock.h>

#include <functional>
#include <random>
#include <vector>

namespace sadvise::preload {
namespace {

constexpr std::int64_t large_bytes = 1 << 20;
constexpr unsigned one_candidate = 0b10;
constexpr unsigned three_candidates = 0b1110;

/// Returns how many of the calls each option carried. One stands for a whole batch.
std::vector<int> make_calls(Trial& trial, int calls, const std::function<double(int)>& time_of) {
  std::vector<int> carried(max_candidates + 1);
  for (int call = 0; call < calls; ++call) {
    const bool is_timed = trial.count_call();
    const int option = is_timed ? trial.next_option() : trial.choice();
    ++carried[option];
    if (!is_timed) continue;
    const auto nanoseconds = static_cast<std::int64_t>(time_of(option));
    trial.add_time(nanoseconds, nanoseconds);
  }
  return carried;
}

TEST(Trial, DropsAClearLoserAfterTwoCalls) {
  Trial trial({.candidates = three_candidates, .is_trusted = true, .bytes = large_bytes});
  const std::array times{5000, 1000, 900, 3000};
  EXPECT_THAT(make_calls(trial, 100, [&](int option) { return times.at(option); }),
              ::testing::ElementsAre(2, 28, 68, 2));
}

TEST(Trial, ReturnsToTheLibraryIfATrustedCandidateIsSlower) {
  Trial trial({.candidates = one_candidate, .is_trusted = true, .bytes = large_bytes});
  EXPECT_EQ(trial.choice(), 1);
  make_calls(trial, 40, [](int option) { return option == Trial::library ? 1000 : 1010; });
  EXPECT_EQ(trial.choice(), Trial::library);
}

TEST(Trial, NeedsAMarginForAnyOtherCandidate) {
  for (const auto& [time, choice] : {std::pair(950, Trial::library), std::pair(850, 1)}) {
    Trial trial({.candidates = one_candidate, .min_speedup = 1.1F, .bytes = large_bytes});
    make_calls(trial, 40, [own = time](int option) { return option == Trial::library ? 1000 : own; });
    EXPECT_EQ(trial.choice(), choice);
  }
}

TEST(Trial, ForgivesAFirstCallThatMakesConnections) {
  Trial trial({.candidates = one_candidate, .min_speedup = 1.1F, .bytes = large_bytes});
  int calls = 0;
  make_calls(trial, 40,
             [&](int option) { return option == Trial::library ? 1000 : 500 + (calls++ == 0 ? 1e6 : 0); });
  EXPECT_EQ(trial.choice(), 1);
  EXPECT_THAT(trial.times_of(1), ::testing::Each(500));
}

TEST(Trial, MendsAChoiceThatAPassingLoadCaused) {
  Trial trial({.candidates = one_candidate, .bytes = large_bytes});
  make_calls(trial, 40, [](int option) { return option == Trial::library ? 3000 : 1500; });
  ASSERT_EQ(trial.choice(), 1);
  make_calls(trial, 400, [](int option) { return option == Trial::library ? 1000 : 1500; });
  EXPECT_EQ(trial.choice(), Trial::library);
}

TEST(Trial, NeverTimesAFixedChoiceOrUsesOneThatIsRuledOut) {
  Trial fixed({.candidates = three_candidates, .is_fixed = true, .bytes = large_bytes});
  EXPECT_EQ(make_calls(fixed, 5000, [](int) { return 1; })[1], 5000);

  Trial trial({.candidates = 0b110, .bytes = large_bytes});
  make_calls(trial, 9, [](int) { return 1000; });
  ASSERT_EQ(trial.next_option(), 1);
  trial.rule_out_next();
  EXPECT_EQ(make_calls(trial, 5000, [](int option) { return option == Trial::library ? 1000 : 10; })[1], 0);
  EXPECT_EQ(trial.choice(), 2);
}

TEST(Trial, SeldomTakesNoiseForAGainOnSmallCalls) {
  std::mt19937 random(1);
  std::lognormal_distribution noise(0.0, 0.4);
  int wrong = 0;
  for (int repeat = 0; repeat < 200; ++repeat) {
    Trial trial({.candidates = one_candidate, .min_speedup = 1.1F, .bytes = 8});
    make_calls(trial, 2100,
               [&](int option) { return (option == Trial::library ? 1000 : 1250) * noise(random); });
    wrong += trial.choice();
  }
  EXPECT_LE(wrong, 12);
}

}  // namespace
}  // namespace sadvise::preload
