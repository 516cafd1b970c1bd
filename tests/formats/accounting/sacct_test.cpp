#include "advisor/formats/accounting/sacct.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <sstream>

#include "advisor/formats/accounting/job_lines.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/errors.hpp"

namespace sadvise {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Skips = std::map<Skip, std::size_t>;

const std::string sacct_header = "JobID|JobName|User|Start|Elapsed|State|NodeList\n";

struct Dump {
  std::vector<SacctJob> jobs;
  SacctSummary summary;
};

Dump dump_of(const std::string& text) {
  std::istringstream input(text);
  Dump dump;
  dump.summary = read_sacct(input, "jobs.txt",
                            [&](SacctJob job, std::uint64_t) { dump.jobs.push_back(std::move(job)); });
  return dump;
}

TEST(Sacct, KeepsEveryColumnThatItKnows) {
  const SacctJob job =
      dump_of(
          "JobID|JobIDRaw|Cluster|UID|Account|Partition|Submit|Start|ElapsedRaw|TimelimitRaw|State|"
          "Restarts|NTasks|AllocCPUS|NodeList|JobName\n"
          "12_3|15|alps|1001|physics|batch|1000|1060|90|30|CANCELLED by 7|2|8|1.50K|n[1-2]|md\n")
          .jobs.at(0);
  EXPECT_THAT((std::array{job.id, job.cluster, job.user, job.account, job.partition, job.state, job.name}),
              ElementsAre("12_3", "alps", "1001", "physics", "batch", "CANCELLED", "md"));
  EXPECT_THAT((std::array{job.raw_id, job.restarts, job.tasks, job.cpus}), ElementsAre(15, 2, 8, 1536));

  std::string lines;
  append_job_line(SacctJob(job), lines);
  const JobRecord record = read_job_lines(lines).at(0);
  EXPECT_THAT((std::array{record.id, record.cluster, record.user, record.nodes, record.name}),
              ElementsAre("12_3", "alps", "1001", "n[1-2]", "md"));
  EXPECT_THAT((std::array{record.raw_id, record.tasks, record.cpus}), ElementsAre(15, 8, 1536));
  EXPECT_EQ(record.started_at, record.submitted_at + 60);
  EXPECT_EQ(record.elapsed_seconds, 90);
  EXPECT_EQ(record.time_limit_seconds, 1800);
  EXPECT_THAT(testing::error_of([] { read_job_lines("12\tno more\n"); }), HasSubstr("is not"));
}

TEST(Sacct, ReadsTheSameJobHoweverItWasSaved) {
  std::tm local{.tm_min = 5, .tm_hour = 14, .tm_mday = 1, .tm_mon = 6, .tm_year = 126, .tm_isdst = -1};
  for (const std::string& text : {
           sacct_header + "7+1|md|u|2026-07-01T14:05:00|1-00:00:03|COMPLETED|n1",
           std::string("\xEF\xBB\xBFJobID|JobName|User|Start|Elapsed|State|NodeList|\r\n"
                       "7+1|md|u|2026-07-01T14:05:00|1-00:00:03|COMPLETED|n1|\r\n"),
           std::string("July's jobs\n\nnodelist;state;elapsed;start;user;jobname;jobid\n;;;;;;\n"
                       "n1; Completed ;24:00:03;2026/07/01 14:05;u;md;7+1\n"),
           std::string("JobID\tJobName\tStart\tEnd\tState\tNodeList\n"
                       "7+1\tmd\t2026-07-01T14:05:00\t2026-07-02T14:05:03\tCOMPLETED\tn1\n"),
       }) {
    SCOPED_TRACE(text);
    const SacctJob job = dump_of(text).jobs.at(0);
    EXPECT_THAT((std::array{job.id, job.name, job.state, job.hostlist}),
                ElementsAre("7+1", "md", "COMPLETED", "n1"));
    EXPECT_EQ(job.started_at, std::mktime(&local));
    EXPECT_EQ(job.elapsed_seconds, 86403);
  }
}

TEST(Sacct, NamesKeepTheirBarsAndComeOutAsUtf8) {
  const Dump dump =
      dump_of(sacct_header + "1|a|b||c|u|100|00:01|COMPLETED|n1\n2|caf\xE9-run|u|100|00:01|COMPLETED|n1\n" +
              "3|\"été\"|u|100|00:01|COMPLETED|n1\n4|JobID|State|u|100|00:01|COMPLETED|n1\n" +
              "JobID|JobName|Start|Elapsed|State|NodeList|SubmitLine\n" +
              "5|md|100|00:01|COMPLETED|n1|sbatch --wrap 'a | b'\n6|m|d|100|00:01|COMPLETED|n1|sbatch\n");
  std::vector<std::string> names;
  for (const SacctJob& job : dump.jobs) names.push_back(job.name);
  EXPECT_THAT(names, ElementsAre("a|b||c", "caf\uFFFD-run", "\"été\"", "JobID|State", "md", "m|d"));
}

TEST(Sacct, AccountsForEveryRow) {
  const Dump dump =
      dump_of(sacct_header +
              "1|md|u|100|00:01|COMPLETED|n1\n1.batch|batch||100|00:01|COMPLETED|n1\n\n"
              "2_[1-5%2]|md|u|Unknown|00:00|PENDING|None assigned\n"
              "3|md|u|None|00:00|CANCELLED by 5|None assigned\n4|md|u|100|00:01|RUNNING|n1\n"
              "\xEF\xBB\xBFState|JobID|JobName|Start|Elapsed|NodeList\nTIMEOUT|5|md|100|00:01|n1\n");
  EXPECT_EQ(dump.summary.rows, 8);
  EXPECT_EQ(dump.summary.jobs, 2);
  EXPECT_EQ(dump.summary.skipped,
            (Skips{{Skip::not_data, 2}, {Skip::step, 1}, {Skip::never_started, 2}, {Skip::not_finished, 1}}));
  EXPECT_STREQ(explanation_of(Skip::never_started), "jobs that never started");
}

TEST(Sacct, ABadRowNamesItsLineAndCause) {
  const Dump dump =
      dump_of(sacct_header +
              "1|md|u|03/01/2026 14:05|00:01|COMPLETED|n1\n2|md|u|100|soon|COMPLETED|n1\n3|md|u\n"
              "4|md|u|100|00:01|COMPLETED|n[3-1]\n5|md|u|2026-02-30T00:00:00|00:01|COMPLETED|n1\n"
              "6|md|u|100|00:01|FINE|n1\n7|md|u|100|00:01|COMPLETED|n1\n");
  EXPECT_EQ(dump.summary.jobs, 1);
  EXPECT_THAT(
      dump.summary.problems,
      ElementsAre(HasSubstr("jobs.txt:2: Start is '03/01/2026 14:05'"), HasSubstr(":3: Elapsed is 'soon'"),
                  HasSubstr(":4: the row has 3 columns"), AllOf(HasSubstr(":5: "), HasSubstr("n[3-1]")),
                  HasSubstr(":6: Start is"), HasSubstr(":7: State is 'FINE'")));
}

TEST(Sacct, RefusesWhatIsNotADumpAndNamesTheCommand) {
  const auto refuses = [](const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { dump_of(text); }, ThrowsMessage<Error>(HasSubstr(message)));
  };
  refuses("JobID|JobName|State\n", "lacks Start, Elapsed, NodeList; this gives all that is needed: sacct -a");
  refuses("JobID    JobName  State\n-------- -------- -----\n", sacct_command);
  refuses("", sacct_command);
  refuses(std::string("\xFF\xFEJ\0o\0b\0", 8), "UTF-16");
  refuses("JobID|State\r" + std::string(max_sacct_line_bytes, 'x'), "lone carriage return");
  refuses(std::string(max_sacct_line_bytes + 1, ','), "jobs.txt:1: the line is longer");
  refuses(sacct_header + std::string(17 * max_sacct_line_bytes, ','),
          "16 MiB; jobs.txt:2: the line is longer");
}

TEST(Sacct, SaysThatARunTimeIsNegative) {
  const Dump dump =
      dump_of("JobID|JobName|Start|ElapsedRaw|State|NodeList\n1|md|1359980917|-1359980917|COMPLETED|n1\n");
  EXPECT_THAT(dump.summary.problems,
              ElementsAre(AllOf(HasSubstr("ElapsedRaw"), HasSubstr("it is negative"))));
}

TEST(Sacct, SkipsALineThatIsTooLong) {
  const std::string row = "1|md|u|2026-07-01T14:05:00|00:00:03|COMPLETED|n1\n";
  const std::string too_long(max_sacct_line_bytes + 1, 'x');
  const SacctSummary summary =
      dump_of(sacct_header + too_long + '\n' + row + too_long + too_long + '\n' + row + too_long).summary;
  EXPECT_EQ(summary.jobs, 2);
  EXPECT_EQ(summary.rows, 5);
  EXPECT_THAT(summary.problems,
              ElementsAre(HasSubstr(":2: the line is longer"), HasSubstr(":4: the line is longer"),
                          HasSubstr(":6: the line is longer")));
}

TEST(Sacct, DamagedRowsAreStillAccountedFor) {
  std::mt19937 random(1);
  std::string text = sacct_header;
  for (int row = 0; row < 3000; ++row) {
    std::string line = "12_3|md|u|2026-07-01T14:05:00|1-00:00:03|COMPLETED|n[01-04,9]";
    for (int damage = 0; damage < 2; ++damage) line[random() % line.size()] = "|[]-:.9 \0\xFF"[random() % 10];
    text += line + "\n";
  }
  const SacctSummary summary = dump_of(text).summary;
  std::size_t rows = summary.jobs;
  for (const auto& [reason, count] : summary.skipped) rows += count;
  EXPECT_EQ(rows, 3000);
  EXPECT_EQ(summary.problems.size(), max_sacct_problems);
}

TEST(Sacct, ReadsAllOfXdmodsRecords) {
  const auto path = testing::shared_data("slurm/xdmod-phillips.sacct");
  if (!path) GTEST_SKIP() << "the data set is absent";
  std::ifstream file(*path);
  std::uint64_t progress = 0;
  const SacctSummary summary =
      read_sacct(file, "xdmod", [&](const SacctJob&, std::uint64_t bytes_read) { progress = bytes_read; });
  EXPECT_EQ(summary.rows, 4285);
  EXPECT_EQ(summary.jobs, 4046);
  EXPECT_EQ(summary.skipped, (Skips{{Skip::never_started, 239}}));
  EXPECT_EQ(progress, std::filesystem::file_size(*path));
}

}  // namespace
}  // namespace sadvise
