#include <gmock/gmock.h>

#include "advisor/jobs/steer/unasked_jobs.hpp"
#include "advisor/jobs/steer/weight_manager.hpp"
#include "models/core/records.hpp"

namespace sadvise::jobs {
namespace {

using namespace std::chrono_literals;

SlurmJob job_of(std::uint32_t id, std::uint32_t user_id, const std::string& state) {
  return {.key = {"c", id, 1000},
          .printed_id = std::to_string(id),
          .user_id = user_id,
          .state = state,
          .eligible = state == "PENDING",
          .node_count = 2,
          .submit_host = "login"};
}

class Lease : public ::testing::Test {
 protected:
  void submit(const std::string& token, std::uint32_t user_id) {
    submissions.arrive({token, user_id, "login.example.org"}, now);
    weights.close_any_lease();
    submissions.answer(token);
  }

  void observe(std::vector<SlurmJob> jobs) {
    const Snapshot snapshot{.taken_at = 1000, .jobs = std::move(jobs)};
    weights.review_lease(snapshot, submissions.match(snapshot, now += 10ms), now);
  }

  std::string open(const std::string& token, Clock::duration snapshot_age = 0s) {
    const auto refusal = weights.open_lease(token, {{"n1", 5, 4}}, now - snapshot_age, now);
    return std::string(refusal ? name_of(refusal->code) : "opened");
  }

  Clock::time_point now = Clock::now();
  bool lowered = false;
  Submissions submissions;
  WeightManager weights{
      [this](WeightSet, const std::vector<WeightChange>& changes) { lowered = !changes.empty(); },
      submissions};
};

TEST_F(Lease, StandsWhileItsJobWaitsAndClosesWhenItStarts) {
  submit("a", 1);
  EXPECT_EQ(open("a"), "opened");
  observe({job_of(7, 1, "PENDING")});
  EXPECT_TRUE(lowered);
  observe({job_of(7, 1, "RUNNING")});
  EXPECT_FALSE(lowered);
}

TEST_F(Lease, ClosesWhenItsJobMeetsALimit) {
  submit("a", 1);
  EXPECT_EQ(open("a"), "opened");
  SlurmJob job = job_of(7, 1, "PENDING");
  job.eligible = false;
  observe({job});
  EXPECT_FALSE(lowered);
}

TEST_F(Lease, ClosesForAnotherSubmissionAnotherWaitingJobOrItsTime) {
  const std::function<void()> ends[] = {[&] { submit("b", 2); }, [&] { observe({job_of(8, 2, "PENDING")}); },
                                        [&] {
                                          now += lease_duration;
                                          observe({});
                                        }};
  for (const auto& end : ends) {
    now += 10s;
    EXPECT_EQ(open("a"), "opened");
    end();
    EXPECT_FALSE(lowered);
  }
}

TEST_F(Lease, DoesNotOpenUntilEveryOtherJobIsInItsSnapshot) {
  submit("early", 2);
  submit("a", 1);
  EXPECT_EQ(weights.risk_to_other_jobs("a", now).value().code, ReasonCode::other_submission);
  EXPECT_EQ(open("a"), "lease_blocked");
  observe({job_of(7, 2, "RUNNING")});
  EXPECT_EQ(open("a", /*snapshot_age=*/5ms), "lease_blocked");
  EXPECT_EQ(open("a"), "opened");
}

TEST_F(Lease, ClosesAndRestsAfterAJobThatItWouldHarmCameWithoutAsking) {
  SlurmJob job = job_of(7, 2, "RUNNING");
  weights.on_unasked_job(job, now);
  EXPECT_EQ(open("a"), "opened");
  job.has_flexible_shape = true;
  weights.on_unasked_job(job, now);
  EXPECT_FALSE(lowered);
  EXPECT_EQ(weights.risk_to_other_jobs("a", now + 59s).value().code, ReasonCode::unasked_job);
  EXPECT_FALSE(weights.risk_to_other_jobs("a", now + 61s));
}

TEST_F(Lease, IsCappedInRate) {
  int opened = 0;
  while (opened < 1000 && open("a") == "opened") ++opened;
  EXPECT_EQ(opened, 20);
  now += 1s;
  EXPECT_EQ(open("a"), "opened");
}

TEST_F(Lease, IsTakenOutOfSnapshotsButTheSitesChangeIsNot) {
  open("a");
  Snapshot snapshot{
      .nodes = {{.name = "n1", .weight = 4}, {.name = "n2", .weight = 4}, {.name = "n3", .weight = 5}}};
  weights.restore_site_weights(snapshot, now);
  EXPECT_EQ(snapshot.nodes[0].weight, 5);
  EXPECT_EQ(snapshot.nodes[1].weight, 4);

  weights.close_any_lease();
  snapshot.nodes[0].weight = 4;
  weights.restore_site_weights(snapshot, now + 1h);
  EXPECT_EQ(snapshot.nodes[0].weight, 4);
}

class Unasked : public Lease {
 protected:
  /// Adds a job to those that Slurm shows, and returns whether it is found not to have asked.
  bool is_found(const SlurmJob& job, bool plugin_asks = true) {
    snapshot.jobs.push_back(job);
    return !unasked.review(snapshot, submissions, plugin_asks, now += 1s).empty();
  }

  Snapshot snapshot;
  UnaskedJobs unasked;
};

TEST_F(Unasked, AreTheJobsBeyondTheQuestionsOfTheirSession) {
  EXPECT_FALSE(is_found(job_of(1, 1, "RUNNING"))) << "it is older than the daemon";
  submit("a", 1);
  EXPECT_TRUE(is_found(job_of(2, 2, "RUNNING")));
  SlurmJob renamed = job_of(3, 1, "PENDING");
  renamed.submit_host = "login-ib";
  EXPECT_FALSE(is_found(renamed));
  EXPECT_TRUE(is_found(job_of(4, 1, "RUNNING")));
  EXPECT_EQ(unasked.lately(now).counts.jobs, 3);
  EXPECT_EQ(unasked.lately(now).counts.unasked, 2);
  EXPECT_EQ(unasked.lately(now).worst_host, "login");
  EXPECT_EQ(unasked.lately(now + 25h).counts.jobs, 0);
  EXPECT_EQ(unasked.total().unasked, 2);
}

TEST_F(Unasked, IncludeASiblingClustersJobsButDoNotCountThem) {
  is_found(job_of(1, 1, "RUNNING"));
  SlurmJob job = job_of(2, 1, "PENDING");
  job.is_from_a_sibling = true;
  EXPECT_TRUE(is_found(job));
  EXPECT_EQ(unasked.total().unasked, 0);
  EXPECT_EQ(unasked.lately(now).counts.jobs, 0);
}

TEST_F(Unasked, AreNotThoseThatHaveNoQuestionOfTheirOwn) {
  is_found(job_of(1, 1, "RUNNING"));
  const std::function<void(SlurmJob&)> excuses[] = {
      [](SlurmJob& job) { job.node_count = 1; }, [](SlurmJob& job) { job.name = probe_job_name; },
      [](SlurmJob& job) { job.is_later_array_task = true; }, [&](SlurmJob&) { now += 5min; }};
  std::uint32_t id = 1;
  for (const auto& excuse : excuses) {
    SlurmJob job = job_of(++id, 1, "RUNNING");
    excuse(job);
    EXPECT_FALSE(is_found(job)) << id;
  }
  EXPECT_FALSE(is_found(job_of(++id, 1, "RUNNING"), /*plugin_asks=*/false));
  EXPECT_EQ(unasked.total().jobs, 0);
}

}  // namespace
}  // namespace sadvise::jobs
