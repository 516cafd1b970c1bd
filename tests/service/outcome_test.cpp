#include "advisor/service/outcome.hpp"

#include <gmock/gmock.h>

namespace sadvise::service {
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
  for (const char* code : {"no_privileges", "lease_rate", "lease_failed", "lease_blocked"})
    EXPECT_EQ(run_of(run_with({Action::none, {code}})).value().arm, Arm::treated) << code;
  EXPECT_EQ(run_of(run_with({Action::none, {"no_clear_gain"}})).value().arm, Arm::not_eligible);
  EXPECT_EQ(run_of(run_with({Action::control, {"faster_nodes"}})).value().arm, Arm::control);
}

TEST(Outcome, HintsThatCameLateAreNotLearnedFromButKeepTheArm) {
  JobRecord job = run_with({});
  job.steps = {
      {.id = "0", .hints = {Action::offered}, .hint_summary = "bcast: chain", .awaits_confirmation = true}};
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
  JobRecord job = run_with({Action::offered, {"faster_nodes"}});
  EXPECT_EQ(placement_reason(job).code, "lease_missed");
  job.restarts = 1;
  EXPECT_EQ(placement_reason(job).code, "requeued");
  EXPECT_EQ(run_of(job).value().arm, Arm::not_eligible);
}

TEST(Outcome, TheTierReachesNoOneNodeJobAndNoneThatRanOnTheSuspect) {
  JobRecord job = run_with({});
  job.tier = {Action::offered, {"suspects_last"}};
  EXPECT_EQ(tier_outcome(job).value().action, Action::offered);
  job.node_count = 1;
  EXPECT_EQ(tier_outcome(job).value().action, Action::none);
  job.node_count = 2;
  job.tier->reason.code = "ran_on_suspect";
  EXPECT_EQ(tier_outcome(job).value().action, Action::none);
  EXPECT_TRUE(run_of(job).value().suspect_tier) << "the tier's benefit is estimated from all runs under it";
}

}  // namespace
}  // namespace sadvise::service
