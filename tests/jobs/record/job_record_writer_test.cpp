#include "advisor/jobs/record/job_record_writer.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <random>

#include "advisor/jobs/metrics.hpp"
#include "advisor/jobs/policy/request_limiter.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/protocol/plugin.hpp"
#include "db/backup.hpp"
#include "db/connection.hpp"
#include "db/maintenance_queries.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise::jobs {
namespace {

using namespace std::chrono_literals;
using testing::error_of;
using ::testing::HasSubstr;

class JobRecordWriterTest : public ::testing::Test {
 protected:
  JobRecordWriterTest() { restart(); }

  /// As after a crash: nothing is written on the way out.
  void restart(Spool::Limits limits = {}) {
    records.reset();
    records.emplace(*database, folder / "spool", metrics, limits);
  }

  SlurmJob job_of(std::uint32_t id, const std::string& state, std::uint32_t restarts = 0) const {
    SlurmJob job{.key = {"c", id, now, restarts},
                 .printed_id = std::to_string(id),
                 .user_id = owner,
                 .state = state,
                 .started_at = now};
    if (state != "RUNNING") job.ended_at = now + 1;
    return job;
  }

  void show(std::vector<SlurmJob> jobs, UnixTime later_by = 0) {
    records->see({.cluster = "c", .taken_at = now + later_by, .jobs = std::move(jobs)});
  }

  std::vector<JobRecord> stored(const std::optional<std::string>& id = std::nullopt) {
    records->store();
    std::vector<JobRecord> jobs;
    db::for_each_job(*database, id, [&](JobRecord&& job) { jobs.push_back(std::move(job)); });
    return jobs;
  }

  std::uint64_t lost(Loss kind) {
    records->store();
    return db::load_losses(*database).at(kind);
  }

  void refuse_writes(bool refuse) {
    database->read([&](db::Connection& connection) {
      connection.exec(refuse ? "PRAGMA query_only = ON" : "PRAGMA query_only = OFF");
    });
  }

  static constexpr std::uint32_t owner = 1;
  const UnixTime now = std::time(nullptr);
  testing::ScratchFolder folder;
  std::optional<db::Database> database{":memory:"};
  Metrics metrics;
  std::optional<JobRecordWriter> records;
};

TEST_F(JobRecordWriterTest, KeepsNotesUntilTheirJobShowsAndTakesNoneFromStrangers) {
  records->record_step({7, owner}, {.id = "0"});
  records->record_step({7, owner + 1}, {.id = "1"});
  EXPECT_TRUE(stored().empty());
  restart();
  records->record_step_end({7, owner}, "0", 2.5);
  show({job_of(7, "RUNNING")});
  const JobRecord running = stored().at(0);
  ASSERT_EQ(running.steps.size(), 1);
  EXPECT_EQ(running.steps[0].elapsed_seconds, 2.5);
  EXPECT_EQ(records->backlog(), 0);
}

TEST_F(JobRecordWriterTest, StoresAStepThatHadToWaitBeforeWhatCameAfterItsJob) {
  records->record_step({7, owner}, {.id = "0", .hints = {Action::offered, ReasonCode::use_unknown}});
  EXPECT_TRUE(stored().empty());
  show({job_of(7, "RUNNING")});
  records->record_profile({7, owner},
                          {7, "0", "run 2 9 2 1 0 2\nlibrary openmpi-4.1\nown bcast pipeline 2\n"});
  records->record_step_end({7, owner}, "0", 2.5);
  const StepRecord step = stored().at(0).steps.at(0);
  EXPECT_EQ(step.hints.reason.code, ReasonCode::used);
  EXPECT_EQ(step.elapsed_seconds, 2.5);
  EXPECT_EQ(records->backlog(), 0);
}

TEST_F(JobRecordWriterTest, StoresEachOutcomeOnceThroughCrashesRepeatsAndReordering) {
  constexpr std::uint32_t jobs = 30;
  std::mt19937 random(1);
  std::vector<SlurmJob> slurm;
  std::vector<std::function<void()>> events;
  for (std::uint32_t id = 1; id <= jobs; ++id) {
    const std::string token = "token" + std::to_string(id);
    records->record_decision({.token = token, .user_id = owner});
    events.emplace_back([&, id] {
      slurm.push_back(job_of(id, "COMPLETED"));
      show(slurm);
    });
    for (int repeat = 0; repeat < 2; ++repeat) {
      events.emplace_back([=, this] { records->record_decision({.token = token, .user_id = owner}); });
      events.emplace_back([=, this] { records->record_token({id, owner}, token, false); });
      events.emplace_back([=, this] { records->record_step({id, owner}, {.id = "0", .program = "solver"}); });
      events.emplace_back([=, this] { records->record_step_end({id, owner}, "0", id / 100.0); });
      events.emplace_back([&] { records->store(); });
    }
    events.emplace_back([&] { restart({.file_bytes = 4000}); });
  }
  std::ranges::shuffle(events, random);
  for (const auto& event : events) event();

  const std::vector<JobRecord> all = stored();
  ASSERT_EQ(all.size(), jobs);
  for (const JobRecord& job : all) {
    ASSERT_EQ(job.steps.size(), 1) << job.id;
    EXPECT_EQ(job.steps[0].program, "solver");
    EXPECT_EQ(job.steps[0].elapsed_seconds, std::stoi(job.id) / 100.0);
    EXPECT_EQ(job.decision.value().token, "token" + job.id);
  }
  for (const auto& [kind, count] : db::load_losses(*database)) EXPECT_EQ(count, 0) << name_of(kind);
}

TEST_F(JobRecordWriterTest, PassesOverALineThatACrashCutShortOrTheDiskDamaged) {
  show({job_of(7, "RUNNING")});
  std::ofstream(folder / "spool", std::ios::app) << "2 {\"job\": rubbish\n3 {\"made_at";
  restart();
  records->record_step_end({7, owner}, "0", 2.5);
  restart();
  EXPECT_EQ(stored().at(0).steps.at(0).elapsed_seconds, 2.5);
  EXPECT_EQ(lost(Loss::spool_gap), 1);
}

TEST_F(JobRecordWriterTest, FillsARestoredBackupFromTheSpoolAndCountsWhatThatNoLongerHas) {
  const auto run_jobs = [&](std::uint32_t first, std::uint32_t last) {
    for (std::uint32_t id = first; id <= last; ++id) {
      show({job_of(id, "COMPLETED")});
      records->store();
    }
  };
  const auto restore = [&] {
    records.reset();
    std::filesystem::copy(folder / "backup", folder / "restored",
                          std::filesystem::copy_options::overwrite_existing);
    database.emplace(folder / "restored");
    restart({.file_bytes = 1000});
  };
  run_jobs(1, 2);
  database->read([&](db::Connection& connection) { db::back_up(connection, folder / "backup"); });
  run_jobs(3, 5);
  restore();
  EXPECT_EQ(stored().size(), 5);
  EXPECT_EQ(lost(Loss::spool_gap), 0);

  run_jobs(6, 15);
  restore();
  EXPECT_GT(lost(Loss::spool_gap), 0);
  EXPECT_EQ(stored().size() + lost(Loss::spool_gap), 15);
}

TEST_F(JobRecordWriterTest, RefusesAndCountsOutcomesPastItsLimitWhileTheDatabaseFails) {
  restart({.backlog_bytes = 2000});
  show({job_of(7, "RUNNING")});
  refuse_writes(true);
  std::size_t acknowledged = 0;
  EXPECT_THAT(error_of([&] {
                for (; acknowledged < 100; ++acknowledged)
                  records->record_step_end({7, owner}, std::to_string(acknowledged), 1);
              }),
              HasSubstr("too many are waiting"));
  EXPECT_THAT(error_of([&] { records->store(); }), HasSubstr("readonly"));
  refuse_writes(false);
  EXPECT_GT(acknowledged, 0);
  EXPECT_EQ(stored().at(0).steps.size(), acknowledged);
  EXPECT_EQ(lost(Loss::overflow), 1);
}

TEST_F(JobRecordWriterTest, KeepsItsPositionThroughARestartWithNothingNew) {
  show({job_of(7, "COMPLETED")});
  records->store();
  restart();
  show({});
  records->store();
  restart();
  EXPECT_EQ(records->backlog(), 0);
}

TEST_F(JobRecordWriterTest, CountsHintsOnlyOnceTheStepHasConfirmedThem) {
  show({job_of(7, "RUNNING")});
  const Advice offered{Action::offered, ReasonCode::hinted};
  for (const std::string id : {"batch", "0", "1", "2"}) {
    records->record_step({7, owner}, {.id = id,
                                      .hints = offered,
                                      .hint_summary = "bcast: chain",
                                      .awaits_mpirun = id == "batch",
                                      .awaits_confirmation = true});
  }
  const auto reasons = [&] {
    std::vector<std::string> codes;
    for (const StepRecord& step : steps_as_they_ran(stored().at(0)))
      codes.emplace_back(name_of(step.hints.reason.code));
    return codes;
  };
  records->record_confirmation({7, owner}, {"0", true});
  records->record_step_end({7, owner}, "1", 1);
  EXPECT_THAT(reasons(), ::testing::ElementsAre("no_mpirun", "hinted", "hinted", "not_confirmed"));
  records->record_confirmation({7, owner}, {"batch", false});
  EXPECT_EQ(reasons().front(), "not_confirmed");
  records->record_confirmation({7, owner}, {"batch", true});
  EXPECT_EQ(reasons().front(), "hinted");
}

TEST_F(JobRecordWriterTest, TakesASuspensionOutOfTheStepThatItFellIn) {
  SlurmJob job = job_of(7, "RUNNING");
  show({job});
  for (const auto& [id, launched_after, seconds] :
       {std::tuple("0", 0, 5.5), {"1", 6, 40.5}, {"2", 47, 3.5}}) {
    records->record_step({7, owner}, {.id = id, .launched_at = now + launched_after});
    records->record_step_end({7, owner}, id, seconds);
  }
  job.suspended_seconds = 30;
  job.resumed_at = now + 46;
  show({job});
  const std::vector<StepRecord> steps = stored().at(0).steps;
  EXPECT_EQ(steps.at(0).elapsed_seconds, 5.5);
  EXPECT_EQ(steps.at(1).elapsed_seconds, 10.5);
  EXPECT_EQ(steps.at(2).elapsed_seconds, 3.5);
}

TEST_F(JobRecordWriterTest, GivesARequeuedRunItsTimeAndItsSteps) {
  show({job_of(7, "RUNNING")});
  records->record_step({7, owner}, {.id = "0"});
  show({job_of(7, "COMPLETING", /*restarts=*/1)}, /*later_by=*/20);
  show({{.key = {"c", 7, now + 25, 1}, .printed_id = "7", .user_id = owner, .state = "PENDING"}},
       /*later_by=*/26);
  records->record_step_end({7, owner}, "0", 19.5);
  const std::vector<JobRecord> runs = stored("7");
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[0].state, "REQUEUED");
  EXPECT_EQ(runs[0].elapsed_seconds, 20);
  EXPECT_EQ(runs[0].steps.at(0).elapsed_seconds, 19.5);
  EXPECT_TRUE(runs[1].steps.empty());
}

TEST_F(JobRecordWriterTest, CountsWhatAnOutageHid) {
  show({job_of(7, "RUNNING"), job_of(8, "RUNNING")});
  records->record_step_end({9, owner}, "0", 1);
  restart();
  show({job_of(8, "RUNNING", /*restarts=*/1), job_of(12, "RUNNING")}, /*later_by=*/600);
  EXPECT_EQ(stored("7").at(0).state, "UNKNOWN");
  EXPECT_EQ(stored("8").at(0).state, "REQUEUED");
  EXPECT_EQ(lost(Loss::job_end), 1);
  EXPECT_EQ(lost(Loss::unseen_job), 3);
  EXPECT_EQ(lost(Loss::unconfirmed_note), 1);
}

TEST_F(JobRecordWriterTest, CountsNoGapInTheIdsOverAShortRestart) {
  show({job_of(7, "COMPLETED")});
  restart();
  show({job_of(12, "RUNNING")});
  EXPECT_EQ(lost(Loss::unseen_job), 0);
}

TEST_F(JobRecordWriterTest, CountsNoJobOfAnEarlierDaemonAsOneThatDidNotAsk) {
  std::vector<SlurmJob> jobs{job_of(7, "COMPLETED"), job_of(8, "COMPLETED")};
  for (SlurmJob& job : jobs) job.node_count = 2;
  jobs[1].key.submitted_at += 600;
  show(jobs);
  EXPECT_EQ(metrics.counts().parallel_jobs, 1);
}

TEST_F(JobRecordWriterTest, KeepsOwnersWhileNamesCannotBeLookedUp) {
  const auto save = [&](const std::string& id, const std::string& user) {
    db::record_owner(*database, db::save_job(*database, {.id = id, .user = user, .state = "RUNNING"}), 61002,
                     user);
  };
  save("7", "ann");
  save("7", "61002");
  save("8", "61002");
  records->record_step_end({7, 61002}, "0", 2.5);
  EXPECT_EQ(stored("7").at(0).user, "ann");
  EXPECT_EQ(stored("7").at(0).steps.at(0).elapsed_seconds, 2.5);
  save("9", "ann");
  EXPECT_EQ(stored("8").at(0).user, "ann");
  save("10", "61002");
  EXPECT_EQ(db::forget_user(*database, "ann", 61002), 4);
}

TEST(RequestLimiter, LimitsEachUserAlone) {
  RequestLimiter limiter;
  const Clock::time_point now = Clock::now();
  for (int request = 0; request < 2000; ++request) limiter.admit_job(1, now);
  EXPECT_THAT(error_of([&] { limiter.admit_job(1, now); }), HasSubstr("1,000 times a second"));
  EXPECT_NO_THROW(limiter.admit_job(2, now));
  EXPECT_NO_THROW(limiter.admit_job(1, now + 1ms));

  std::vector<RequestLimiter::Ticket> open(16);
  for (RequestLimiter::Ticket& ticket : open) ticket = limiter.admit_command(1, now);
  EXPECT_THAT(error_of([&] { open.push_back(limiter.admit_command(1, now)); }),
              HasSubstr("too many of your commands"));
  for (int command = 16; command < 200; ++command) {
    open.back().reset();
    open.back() = limiter.admit_command(1, now);
  }
  open.clear();
  EXPECT_THAT(error_of([&] { open.push_back(limiter.admit_command(1, now)); }),
              HasSubstr("20 commands a second"));
  EXPECT_NE(limiter.admit_command(2, now), nullptr);
}

TEST(Metrics, TakeNoLabelThatAJobMadeUp) {
  Metrics metrics;
  const auto count = [&](const std::string& code) {
    const auto ordered =
        protocol::decode<protocol::Ordered>(R"({"advice": {"reason": {"code": ")" + code + R"("}}})");
    metrics.count_decision("hints", ordered.advice);
  };
  count(R"(a\"} 1\nforged)");
  for (int code = 1; code < 1000; ++code) count("made_up_" + std::to_string(code));
  const auto decisions = metrics.counts().decisions;
  EXPECT_EQ(decisions.size(), 1);
  EXPECT_EQ(decisions.at({"hints", "none", "other"}), 1000);
}

}  // namespace
}  // namespace sadvise::jobs
