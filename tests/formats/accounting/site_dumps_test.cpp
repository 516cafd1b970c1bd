// Dumps of sacct as sites have them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "advisor/formats/accounting/job_lines.hpp"
#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/config/time_option.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Central European time, by a rule that needs no zone file. Its clocks go back at 03:00 on 2026-10-25.
class SiteDump : public ::testing::Test {
 protected:
  static constexpr UnixTime two_in_summer = 1'792'886'400;
  static constexpr UnixTime two_in_winter = two_in_summer + 3600;

  void SetUp() override {
    if (const char* const zone = std::getenv("TZ")) earlier_zone_ = zone;
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  }
  void TearDown() override {
    earlier_zone_ ? setenv("TZ", earlier_zone_->c_str(), 1) : unsetenv("TZ");
    tzset();
  }

  /// As the daemon gets them.
  std::vector<JobRecord> read(const std::string& text) {
    std::istringstream input(text);
    std::string lines;
    summary = read_sacct(input, "jobs",
                         [&](SacctJob job, std::uint64_t) { append_job_line(std::move(job), lines); });
    return read_job_lines(lines);
  }

  /// "ID NAME USER NODES" for each job.
  std::vector<std::string> described(const std::string& text) {
    std::vector<std::string> jobs;
    for (const JobRecord& job : read(text))
      jobs.push_back(fmt::format("{} {} {} {}", job.id, job.name, job.user, job.nodes));
    return jobs;
  }

  SacctSummary summary;

 private:
  std::optional<std::string> earlier_zone_;
};

TEST_F(SiteDump, ATimeMayHaveAZone) {
  const std::string header = "JobID|JobName|Elapsed|State|NodeList|Start\n1|md|00:01|COMPLETED|n1|2026-10-25";
  for (const char* const time :
       {"T00:00:00Z", " 00:00:00 UTC", "T02:00:00+0200", "T02:00:00.250+02:00", "T02:00+02",
        "T05:30:00+05:30", " 02:00:00 +0200 CEST", "T02:00:00CEST", "T00:00:00-00:00"})
    EXPECT_EQ(read(header + time).at(0).started_at, two_in_summer) << time;
  EXPECT_EQ(read(header + "T02:00:00 CET").at(0).started_at, two_in_winter);
  EXPECT_EQ(read(header + "T00:00:00-0330").at(0).started_at, two_in_summer + 12600);
  for (const char* const time : {"T02:00:00 IST", "T02:00:00+2", "T02:00:00+2500", " 02:00:00 PM"}) {
    EXPECT_THAT(read(header + time), IsEmpty()) << time;
    EXPECT_THAT(summary.problems, ElementsAre(HasSubstr("is not a time")));
  }
  EXPECT_EQ(parse_time_option("2026-10-25T02:00:00+01:00", 0), two_in_winter);
}

TEST_F(SiteDump, TheOtherTimesOfARowTellTheRepeatedHourApart) {
  const auto run_of = [&](const std::string& submit, const std::string& start, const std::string& end,
                          const std::string& elapsed) {
    const JobRecord job = read(fmt::format("JobID|JobName|State|NodeList|Submit|Start|End|Elapsed\n"
                                           "1|md|COMPLETED|n1|{0}{1}|{0}{2}|{0}{3}|{4}",
                                           "2026-10-25T", submit, start, end, elapsed))
                              .at(0);
    return std::pair((*job.started_at - two_in_summer) / 60, *job.elapsed_seconds / 60);
  };
  using Minutes = std::pair<UnixTime, double>;
  EXPECT_EQ(run_of("01:00", "02:50", "02:10", ""), Minutes(50, 20));
  EXPECT_EQ(run_of("02:50", "02:10", "02:30", ""), Minutes(70, 20));
  EXPECT_EQ(run_of("01:00", "01:30", "03:30", ""), Minutes(-30, 180));
  EXPECT_EQ(run_of("01:00", "02:30", "03:10", "00:40:00"), Minutes(90, 40));
  EXPECT_EQ(run_of("01:00", "02:30", "03:10", "01:40:00"), Minutes(30, 100));
  EXPECT_EQ(run_of("01:00", "02:10", "02:30", "00:20:00"), Minutes(10, 20));
}

TEST_F(SiteDump, SoDoesTheOrderOfTheIds) {
  std::string text = "JobID|JobName|State|NodeList|Submit|Start|Elapsed\n";
  int id = 0;
  for (const char* const time : {"02:20", "02:55", "02:05", "02:58", "03:05"})
    text += fmt::format("{}|md|COMPLETED|n1|2026-10-25T{}|2026-10-25T{}|00:01\n", ++id, time, time);
  std::vector<UnixTime> minutes;
  for (const JobRecord& job : read(text)) minutes.push_back((*job.started_at - two_in_summer) / 60);
  EXPECT_THAT(minutes, ElementsAre(20, 55, 65, 118, 125));
}

TEST_F(SiteDump, TheDelimiterMayBeAnyText) {
  for (const std::string delimiter :
       {"|", ",", ":", " ", "^", "^|^", "||", "\x1F", "~~~", " ; ", "-", "§", "<SEP>", "/", "."}) {
    for (const std::string& end : {std::string(), delimiter}) {
      std::string text;
      for (const std::vector<std::string>& row : std::vector<std::vector<std::string>>{
               {"JobID", "JobName", "User", "AllocTRES", "Start", "Elapsed", "State", "NodeList"},
               {"7_1", "a" + delimiter + "b", "ann", "cpu=8,node=3", "2026-10-25T01:00:00", "1-00:00:03",
                "CANCELLED by 5", "n[1,3-4],gpu7"},
               {"8", "md", "bob", "", "None", "00:00:00", "PENDING", "None assigned"}})
        text += fmt::format("{}{}\n", fmt::join(row, delimiter), end);
      SCOPED_TRACE(text);
      EXPECT_THAT(described(text), ElementsAre("7_1 a" + delimiter + "b ann n[1,3-4],gpu7"));
      EXPECT_THAT(summary.problems, IsEmpty());
      EXPECT_EQ(read(text).at(0).elapsed_seconds, 86403);
    }
  }
}

TEST_F(SiteDump, CommasThatCouldBeInTheNodesOrInTheNameAreNotGuessed) {
  EXPECT_THAT(described("JobID,Start,Elapsed,State,NodeList,JobName\n1,9,00:01,FAILED,n[1,3],md, "
                        "large\n2,9,00:01,FAILED,n1,run2,md\n"),
              ElementsAre("1 md, large  n[1,3]"));
  EXPECT_THAT(summary.problems, ElementsAre(HasSubstr("jobs:3: the row has 7 columns")));
  EXPECT_THROW(read("JobID  JobName   Start Elapsed    State  NodeList\n"), Error);
}

TEST_F(SiteDump, FreeTextMayHaveLineBreaks) {
  const std::string run = "9|00:01|COMPLETED|n1";
  EXPECT_THAT(described("JobID|JobName|Start|Elapsed|State|NodeList|SubmitLine|User\n1|a|" + run +
                        "|sh -c x &&\n\ny|ann\n2|b\nc|" + run + "|x | tee\nz|bob\nsacct: warning\n3|d|" +
                        run + "|x|eve\n"),
              ElementsAre("1 a ann n1", "2 b c bob n1", "3 d eve n1"));
  EXPECT_THAT(summary.problems, ElementsAre(HasSubstr("jobs:8: ")));
  EXPECT_EQ(summary.rows, 4);

  EXPECT_THAT(described("JobID|Start|Elapsed|State|NodeList|JobName\n1|" + run + "|a\nb\n2|9|00:\n3|" + run +
                        "|c\n\nMay\n"
                        "JobID,Start,Elapsed,State,NodeList,JobName\n4,9,00:01,FAILED,n1,\"d,\r\ne\"\n"),
              ElementsAre("1 a b  n1", "3 c  n1", "4 d, e  n1"));
  EXPECT_THAT(summary.problems, ElementsAre(HasSubstr("jobs:4: the row has 3 columns")));
}

TEST_F(SiteDump, ThePipesOfACommandLineStayOutOfTheName) {
  const std::string run = "|9|00:01|COMPLETED|n1\n";
  const std::string command = "/bin/sbatch --wrap a | b\nc | d || e";
  EXPECT_THAT(described("JobID|JobName|SubmitLine|Start|Elapsed|State|NodeList\n1|md|" + command + run +
                        "2|x|y|" + command + run + "3|md|sh -c a | b" + run + "4|x|y|" + run),
              ElementsAre("1 md  n1", "2 x|y  n1", "3 md  n1", "4 x|y  n1"));
  EXPECT_THAT(
      described("JobID|SubmitLine|User|JobName|Start|Elapsed|State|NodeList\n1|" + command + "|ann|md" + run),
      ElementsAre("1 md ann n1"));
}

TEST_F(SiteDump, AnotherZonesNameIsRefusedWithTheRemedy) {
  const std::string header = "JobID|JobName|Elapsed|State|NodeList|Start\n1|a|00:01|FAILED|n1|";
  EXPECT_THAT(described(header + "2026-01-05T02:00:00 EST\n"), ElementsAre());
  EXPECT_THAT(summary.problems, ElementsAre(HasSubstr("to read EST, set TZ to the cluster's zone")));
  EXPECT_THAT(described(header + "2026-01-05 02:00:00 PM\n"), ElementsAre());
  EXPECT_THAT(summary.problems, ElementsAre(HasSubstr("unset SLURM_TIME_FORMAT")));
}

TEST_F(SiteDump, AnIdWithADecimalIsAJobUnlessItIsAStep) {
  const auto dump = [](const std::string& heading, const std::vector<std::string>& starts) {
    std::string text = heading + "|JobName|Start|Elapsed|State|NodeList\n";
    for (const std::string& start : starts) text += start + "|md|9.0|00:01|FAILED|n1\n";
    return text;
  };
  EXPECT_THAT(described(dump("JobID|User",
                             {"1201.0|ann", "1201.batch|", "1201.0|", "1201.0|ann", "1202.0|", "12_3.0|"})),
              ElementsAre("1201 md ann n1", "1201 md ann n1"));
  EXPECT_THAT(described(dump("JobID", {"1201.0", "1201.0", "1201.1", "1202.0"})),
              ElementsAre("1201 md  n1", "1202 md  n1"));
  EXPECT_THAT(described(dump("JobID", {"12", "12.0", "12.500", "13.0"})), ElementsAre("12 md  n1"));
  EXPECT_EQ(summary.skipped.at(Skip::step), 3);
  EXPECT_THAT(read(dump("JobID|User|NCPUS", {"12.500|ann|8", "13|ann|12.500"})), IsEmpty());
  EXPECT_THAT(summary.problems, ElementsAre(HasSubstr("could be a step or have a thousands mark"),
                                            HasSubstr("no thousands mark")));
}

TEST_F(SiteDump, AJobMayLackItsNodesButNotHaveAMillion) {
  const std::vector<JobRecord> jobs = read(
      "JobID|JobName|Start|Elapsed|State|NNodes|NCPUS|NodeList\n1|a|9|00:01|FAILED|4|8|\n"
      "2|b|9|00:01|FAILED||8|\n3|c|9|00:01|FAILED||8|n[1-999999]\n");
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_THAT((std::array{jobs[0].node_count, jobs[1].node_count}), ElementsAre(4, 1));
  EXPECT_EQ(jobs[0].nodes, "");
  EXPECT_THAT(summary.problems, ElementsAre("jobs:4: the job has 999999 nodes, and the limit is 65536"));
  std::string lines;
  append_job_line({.id = "1", .started_at = 9, .elapsed_seconds = 1, .hostlist = "n[1-999999]"}, lines);
  EXPECT_THROW(read_job_lines(lines), Error);
}

TEST(JobLines, KeepRoundAndFractionalTimes) {
  std::string lines;
  append_job_line({.id = "1", .elapsed_seconds = 0.25, .time_limit_seconds = 3e6, .hostlist = "n1"}, lines);
  append_job_line({.id = "2", .elapsed_seconds = 1e6, .time_limit_seconds = 60.5, .hostlist = "n1"}, lines);
  const std::vector<JobRecord> jobs = read_job_lines(lines);
  EXPECT_EQ(jobs.at(0).elapsed_seconds, 0.25);
  EXPECT_EQ(jobs.at(0).time_limit_seconds, 3'000'000);
  EXPECT_EQ(jobs.at(1).elapsed_seconds, 1e6);
  EXPECT_EQ(jobs.at(1).time_limit_seconds, 60);
}

}  // namespace
}  // namespace sadvise
