#include <gmock/gmock.h>

#include "db/connection.hpp"
#include "db/job_queries.hpp"
#include "db/migrations.hpp"
#include "db/network_queries.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise::db {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

std::vector<JobRecord> jobs_in(Database& database, const std::optional<std::string>& id = std::nullopt) {
  std::vector<JobRecord> jobs;
  for_each_job(database, id, [&](JobRecord&& job) { jobs.push_back(std::move(job)); });
  return jobs;
}

TEST(Migrations, RunAllTheMissingScriptsOrNoneAndKeepTheData) {
  const std::vector scripts{"CREATE TABLE t (a); INSERT INTO t VALUES (7)", "ALTER TABLE t ADD b DEFAULT 8",
                            "DELETE FROM t; this is not SQL"};
  Connection database(":memory:", Connection::Access::write);
  migrate(database, std::span(scripts).first(1));
  EXPECT_THROW(migrate(database, scripts), SqliteError);
  EXPECT_EQ(Query(database, "PRAGMA user_version").only<int>(), 1);
  migrate(database, std::span(scripts).first(2));
  EXPECT_EQ(Query(database, "SELECT a + b FROM t").only<int>(), 15);
  EXPECT_THAT(error_of([&] { migrate(database, std::span(scripts).first(1)); }),
              HasSubstr("it has schema 2"));
}

TEST(Query, GivesBackWhatItWasGiven) {
  Connection connection(":memory:", Connection::Access::write);
  const std::tuple given{std::string("a\0b", 3),    std::string(),
                         -(std::int64_t{1} << 62U), 0.1,
                         std::optional<int>(),      std::optional<std::string>("")};
  auto [text, empty, whole, real, absent, present] = decltype(given){"x", "x", 0, 0, 1, std::nullopt};
  Query echo(connection, "SELECT ?, ?, ?, ?, ?, ?");
  std::apply([&](const auto&... values) { echo.with(values...); }, given);
  ASSERT_TRUE(echo.next(text, empty, whole, real, absent, present));
  EXPECT_EQ(std::tuple(text, empty, whole, real, absent, present), given);
}

TEST(Query, FailsOnAColumnOrParameterTooManyAndServesAgainAfterAFailure) {
  Connection connection(":memory:", Connection::Access::write);
  connection.exec("CREATE TABLE t (a UNIQUE)");
  Query insert(connection, "INSERT INTO t VALUES (?)");
  EXPECT_EQ(insert.with(1).run(), 1);
  EXPECT_THROW(insert.with(1).run(), SqliteError);
  EXPECT_EQ(insert.with(2).run(), 1);
  EXPECT_THROW(insert.with(3, 4), SqliteError);
  int value = 0;
  EXPECT_THROW(Query(connection, "SELECT a FROM t").next(value, value), std::out_of_range);
}

TEST(Database, RefusesFilesThatAreNotItsOwn) {
  const testing::ScratchFolder folder;
  Connection(folder / "other.db", Connection::Access::create).exec("CREATE TABLE theirs (a)");
  EXPECT_THAT(error_of([&] { Database(folder / "other.db"); }),
              HasSubstr("other.db: it belongs to another program"));
  const auto text = folder.write("notes.txt", "These notes are no database, and are longer than its header.");
  EXPECT_THAT(error_of([&] { Database{text}; }), HasSubstr("notes.txt: file is not a database"));
}

TEST(Database, UndoesAllOfAWriteThatFails) {
  Database database(":memory:");
  const Topology first = testing::two_level_tree({2, 3});
  replace_topology(database, TopologyOrigin::imported, first);
  EXPECT_THROW(database.write([&](Connection&) {
    replace_topology(database, TopologyOrigin::imported, testing::two_level_tree({1}));
    throw Error("halfway");
  }),
               Error);
  EXPECT_EQ(load_topology(database, TopologyOrigin::imported), first);
  EXPECT_EQ(load_topology(database, TopologyOrigin::slurm), std::nullopt);
}

TEST(Timings, OfJobsAreBoundedAndNeverDisplaceAProbed) {
  Database database(":memory:");
  const Timing probed{"openmpi-4.1", Collective::bcast, "default", 2, 1, 8, 1e-5, 0, {"n1", "n2"}, 1e-6};
  add_timings(database, {probed}, 1);
  for (std::uint64_t job = 0; job < 3; ++job) {
    std::vector<Timing> timings(1000, probed);
    for (std::uint64_t index = 0; index < timings.size(); ++index) {
      timings[index].bytes = 1000 * job + index;
      timings[index].is_from_job = true;
    }
    add_timings(database, timings, 2 + static_cast<UnixTime>(job));
  }
  const std::vector<Timing> kept = load_timings(database);
  ASSERT_EQ(kept.size(), 2001);
  EXPECT_EQ(kept.front(), probed);
  EXPECT_TRUE(kept.back().is_from_job);
}

TEST(Jobs, AreKeptOnceForEachRunAndFoundByTheirArray) {
  Database database(":memory:");
  JobRecord job{.cluster = "c",
                .id = "12_3",
                .submitted_at = 100,
                .name = "'; DROP TABLE jobs; --",
                .state = "RUNNING"};
  const JobRow row = save_job(database, job);
  job.state = "COMPLETED";
  EXPECT_EQ(save_job(database, job), row);
  job.restarts = 1;
  EXPECT_NE(save_job(database, job), row);
  job.id = "123";
  save_job(database, job);

  const std::vector<JobRecord> runs = jobs_in(database, "12");
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[0].state, "COMPLETED");
  EXPECT_EQ(runs[0].name, job.name);
}

TEST(Jobs, OfALargeImportAreKnownByEitherIdWhereverTheyStand) {
  Database database(":memory:");
  const auto job_of = [](std::string id, UnixTime start, std::optional<std::uint32_t> raw_id = {}) {
    return JobRecord{
        .id = std::move(id), .started_at = start, .elapsed_seconds = 1, .imported = true, .raw_id = raw_id};
  };
  import_jobs(database, {job_of("1", 5), job_of("2", 5), job_of("3_1", 5, 4)});
  std::vector<JobRecord> jobs;
  for (int id = 1000; id < 1320; ++id) jobs.push_back(job_of(std::to_string(id), id));
  jobs[10] = job_of("1", 5);
  jobs[70] = job_of("9_1", 5, 2);
  jobs[130] = job_of("4", 5);
  jobs[200] = jobs[199];
  jobs[260] = job_of(jobs[259].id, 9999);
  const ImportCounts counts = import_jobs(database, jobs);
  EXPECT_EQ(std::pair(counts.added, counts.known), std::pair(316UL, 4UL));
  EXPECT_EQ(jobs_in(database).back().started_at, 1319);
  EXPECT_EQ(jobs_in(database, "1259").back().restarts, 1);
}

TEST(Jobs, WithRisingIdsAreKnownAtEitherEndOfAStatementAndByARawId) {
  const auto job_of = [](std::string id, std::optional<std::uint32_t> raw_id = {}) {
    return JobRecord{
        .id = std::move(id), .started_at = 5, .elapsed_seconds = 1, .imported = true, .raw_id = raw_id};
  };
  std::vector<JobRecord> jobs;
  for (int id = 950; id < 1078; ++id) jobs.push_back(job_of(std::to_string(id)));
  for (const std::uint32_t known : {950, 981, 999, 1000, 1014, 1030, 1045}) {
    for (const JobRecord& stored : {job_of(std::to_string(known)), job_of("7_1", known)}) {
      Database database(":memory:");
      import_jobs(database, {stored, job_of("102")});
      const ImportCounts counts = import_jobs(database, jobs);
      EXPECT_EQ(std::pair(counts.added, counts.known), std::pair(127UL, 1UL)) << known << " as " << stored.id;
    }
  }
}

TEST(Jobs, TakeOnlyTheirOwnersDecisionsAndPreferATokenToAGuess) {
  Database database(":memory:");
  const JobRow row = save_job(database, {.id = "1"});
  add_decision(database, {.token = "guessed", .user_id = 5});
  add_decision(database, {.token = "true", .user_id = 5, .advised = Candidate{"n[1-2]", {2, 1}}});
  add_decision(database, {.token = "foreign", .user_id = 6});
  link_decision(database, row, "guessed", 5, /*is_guess=*/true);
  link_decision(database, row, "true", 5, /*is_guess=*/false);
  link_decision(database, row, "guessed", 5, /*is_guess=*/true);
  link_decision(database, row, "foreign", 5, /*is_guess=*/false);

  const Decision decision = jobs_in(database).at(0).decision.value();
  EXPECT_EQ(decision.token, "true");
  EXPECT_FALSE(decision.baseline);
  EXPECT_EQ(decision.advised.value().seconds, (Estimate{2, 1}));
}

}  // namespace
}  // namespace sadvise::db
