// The selector's own rules, which hold whatever the daemon says.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "plugin/select/equivalence.hpp"
#include "plugin/select/time_budget.hpp"

namespace sadvise::selector {
namespace {

using namespace std::chrono_literals;
namespace wire = protocol::selector;

TEST(SelectorEquivalence, NeedsAsManyNodesOfEachGroup) {
  const wire::Question question{.states = "iiii", .baseline = "1010"};
  EXPECT_TRUE(is_equivalent("0110", question, "aabb"));
  EXPECT_FALSE(is_equivalent("0011", question, "aabb"));
  EXPECT_FALSE(is_equivalent("1110", question, "aabb"));
  EXPECT_FALSE(is_equivalent("1010", question, "aabb"));
}

TEST(SelectorEquivalence, AllowsNoMoreSharingAndNoBoot) {
  const auto allows = [](const std::string& states) {
    return is_equivalent("01", {.states = states, .baseline = "10"}, "aa");
  };
  for (const char* const states : {"ii", "uu", "ui", "is", "su"}) EXPECT_TRUE(allows(states)) << states;
  for (const char* const states : {"iu", "in", "ni"}) EXPECT_FALSE(allows(states)) << states;
}

RC_GTEST_PROP(SelectorBudget, NoTenSecondsHoldMoreThanTwoPercent, ()) {
  const std::chrono::milliseconds deadline(*rc::gen::inRange(1, 101));
  TimeBudget budget;
  std::vector<std::pair<Clock::time_point, Clock::time_point>> waits;
  Clock::time_point now;
  for (int question = 0; question < 300; ++question) {
    now += std::chrono::milliseconds(*rc::gen::inRange(0, 200));
    if (!budget.allows(deadline, *rc::gen::arbitrary<bool>(), now)) continue;
    waits.emplace_back(now, now + deadline / *rc::gen::inRange(1, 4));
    budget.spend(now, waits.back().second);
    now = waits.back().second;
    Clock::duration in_window{};
    for (const auto& [from, to] : waits) in_window += std::max(to, now - 10s) - std::max(from, now - 10s);
    RC_ASSERT(in_window <= 200ms);
  }
  RC_ASSERT(!waits.empty());
}

TEST(SelectorBudget, KeepsHalfForJobsThatWereNotAskedAboutBefore) {
  TimeBudget budget;
  const Clock::time_point now{1h};
  budget.spend(now - 100ms, now);
  EXPECT_FALSE(budget.allows(20ms, /*is_repeat=*/true, now));
  EXPECT_TRUE(budget.allows(20ms, /*is_repeat=*/false, now));
  EXPECT_TRUE(budget.allows(20ms, /*is_repeat=*/true, now + 10s));
}

TEST(SelectorBudget, PausesLongerAfterEachLateAnswerInARow) {
  TimeBudget budget;
  const Clock::time_point now{1h};
  budget.pause(now);
  EXPECT_FALSE(budget.allows(20ms, false, now + 999ms));
  EXPECT_TRUE(budget.allows(20ms, false, now + 1s));
  budget.pause(now);
  EXPECT_FALSE(budget.allows(20ms, false, now + 1s));
  budget.on_good_answer();
  budget.pause(now);
  EXPECT_TRUE(budget.allows(20ms, false, now + 1s));
}

TEST(SelectorMessages, AnAnswerMustBeWholeAndFitItsOffer) {
  const std::string bytes = wire::encode(wire::Answer{{"011"}, "aaa", "record"});
  EXPECT_EQ(wire::decode_answer(bytes, 3).value().proposals, std::vector<std::string>{"011"});
  EXPECT_FALSE(wire::decode_answer(bytes, 4));
  EXPECT_FALSE(wire::decode_answer(bytes + "x", 3));
  for (std::size_t length = 0; length < bytes.size(); ++length)
    EXPECT_FALSE(wire::decode_answer(bytes.substr(0, length), 3)) << length;
}

TEST(SelectorMessages, NoDaemonCanAskForALongerWaitThanTheLimit) {
  EXPECT_TRUE(wire::decode_settings(wire::encode(wire::Settings{100})));
  EXPECT_FALSE(wire::decode_settings(wire::encode(wire::Settings{101})));
}

TEST(SelectorMessages, CountAJobsCpus) {
  EXPECT_EQ((wire::JobVariables{{{"SLURM_JOB_CPUS_PER_NODE", "4(x2),1,16(x10)"}}}).cpus(), 169);
  EXPECT_EQ(wire::JobVariables{}.cpus(), 0);
}

}  // namespace
}  // namespace sadvise::selector
