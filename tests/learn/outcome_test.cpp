#include "advisor/learn/outcome.hpp"

#include <gmock/gmock.h>

namespace sadvise {
namespace {

JobRecord run_with(Advice nodes) {
  return {.id = "7",
          .state = "COMPLETED",
          .started_at = 1,
          .elapsed_seconds = 60,
          .nodes = "n[1-2]",
          .node_count = 2,
          .decision = Decision{.advice = std::move(nodes), .advised = Candidate{"n[3-4]"}}};
}

TEST(Outcome, AJobStaysInTheArmThatItWasDrawnFor) {
  for (const ReasonCode code : {ReasonCode::no_privileges, ReasonCode::lease_rate, ReasonCode::lease_failed,
                                ReasonCode::lease_blocked})
    EXPECT_EQ(run_of(run_with({Action::none, {code}})).value().arm, Arm::treated) << name_of(code);
  EXPECT_EQ(run_of(run_with({Action::none, ReasonCode::no_clear_gain})).value().arm, Arm::not_eligible);
  EXPECT_EQ(run_of(run_with({Action::control, ReasonCode::faster_nodes})).value().arm, Arm::control);
}

TEST(Outcome, HintsThatCameLateAreNotLearnedFromButKeepTheArm) {
  JobRecord job = run_with({});
  job.steps = {
      {.id = "0", .hints = {Action::offered}, .awaits_confirmation = true, .hinted_collectives = "bcast"}};
  EXPECT_TRUE(run_of(job).value().changes.empty());
  EXPECT_EQ(run_of(job).value().arm, Arm::treated);
  job.steps[0].awaits_confirmation = false;
  EXPECT_THAT(run_of(job).value().changes, ::testing::ElementsAre("bcast hint"));
}

TEST(Outcome, AScriptWithoutMpirunIsInNeitherArm) {
  JobRecord job = run_with({});
  for (const Action action : {Action::offered, Action::control}) {
    job.steps = {{.id = "batch", .hints = {action}, .awaits_mpirun = true}};
    EXPECT_EQ(run_of(job).value().arm, Arm::not_eligible);
  }
}

TEST(Outcome, ASecondRunHasMissedNoLease) {
  JobRecord job = run_with({Action::offered, ReasonCode::faster_nodes});
  EXPECT_EQ(placement_reason(job).code, ReasonCode::lease_missed);
  job.restarts = 1;
  EXPECT_EQ(placement_reason(job).code, ReasonCode::requeued);
  EXPECT_EQ(run_of(job).value().arm, Arm::not_eligible);
}

TEST(Outcome, TheTierReachesNoOneNodeJobAndNoneThatRanOnTheSuspect) {
  JobRecord job = run_with({});
  job.tier = {Action::offered, ReasonCode::suspects_last};
  EXPECT_EQ(tier_outcome(job).value().action, Action::offered);
  job.node_count = 1;
  EXPECT_EQ(tier_outcome(job).value().action, Action::none);
  job.node_count = 2;
  job.tier->reason.code = ReasonCode::ran_on_suspect;
  EXPECT_EQ(tier_outcome(job).value().action, Action::none);
  EXPECT_TRUE(run_of(job).value().suspect_tier) << "the tier's benefit is estimated from all runs under it";
}

}  // namespace
}  // namespace sadvise
