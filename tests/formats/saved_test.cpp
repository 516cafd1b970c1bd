// Every kind of input file, saved again in the ways that editors and spreadsheets save.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "advisor/formats/accounting/job_lines.hpp"
#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/config/config.hpp"
#include "advisor/formats/measurements/links_csv.hpp"
#include "advisor/formats/measurements/probe_lines.hpp"
#include "advisor/formats/measurements/traffic_file.hpp"
#include "advisor/formats/text/csv.hpp"
#include "advisor/formats/topology/ibroute.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "advisor/mpi/timings_file.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/errors.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Each of these reads a file, and gives what it understood as text.

std::string topology_in(const TextFile& file) {
  const Topology topology = read_topology(file);
  std::string text = fmt::format("{} {}", fmt::join(topology.nodes, ","), fmt::join(topology.switches, ","));
  for (const Cable& cable : topology.cables) text += fmt::format(" {}-{}", cable.lower.index, cable.upper);
  return text;
}

std::string routes_in(const TextFile& file) {
  std::string text;
  for (const auto& [guid, ports] : read_ibroute(file))
    text += fmt::format("{} {};", guid, fmt::join(ports, ","));
  return text;
}

std::string settings_in(const TextFile& file) {
  const Config config = read_config(file);
  return fmt::format("{} {} {}", name_of(config.policy.mode), name_of(config.policy_for("debug").mode),
                     config.network.latency_us);
}

std::string links_in(const TextFile& file) {
  std::string text;
  for (const Observation& each : read_links(file, Network::from_topology(testing::two_level_tree({3}))))
    text += write_observation(each);
  return text;
}

std::string timings_in(const TextFile& file) {
  std::string text;
  for (const Timing& each : read_timings(file, "openmpi-4.1"))
    text += fmt::format("{} {} {} {};", each.algorithm, each.nodes, each.bytes, each.seconds);
  return text;
}

std::string traffic_in(const TextFile& file) {
  std::string text;
  for (const auto& [from, to, bytes] : read_traffic(file).transfers)
    text += fmt::format("{} {} {};", from, to, bytes);
  return text;
}

std::string jobs_in(const TextFile& file) {
  std::istringstream input(file.content);
  std::string text;
  const SacctSummary summary = read_sacct(
      input, file.name, [&](SacctJob job, std::uint64_t) { append_job_line(std::move(job), text); });
  if (!summary.problems.empty()) throw Error(summary.problems.front());
  return text;
}

struct Kind {
  const char* name;
  std::string (*read)(const TextFile&);
  /// A table has bars between its cells here. What may have any letter case stands between < and >.
  std::string clean;
  /// Part of what must be understood.
  const char* expected;
  /// For each way that it is refused in, the cause that is named.
  std::map<std::string, std::string> refusals;
};

const std::vector<Kind> kinds{
    {"topology.conf",
     topology_in,
     "<SwitchName>=a <Nodes>=n[1-2]\n<SwitchName>=b <Nodes>=n3\n<SwitchName>=top <Switches>=a,b\n",
     "n1,n2,n3 a,b,top",
     {{"title", ":1: expected Key=Value, but found 'Saved in March'"}}},
    {"scontrol",
     topology_in,
     "<SwitchName>=a <Level>=0 <Nodes>=n[1-2]\n<SwitchName>=top <Level>=1 <Nodes>=n[1-2] <Switches>=a\n",
     "n1,n2 a,top",
     {{"title", ":1: expected Key=Value"}}},
    {"topology.yaml",
     topology_in,
     "- <topology>: t\n  <tree>:\n    <switches>:\n      - <switch>: a\n        <nodes>: n[1-2]\n",
     "n1,n2 a",
     {{"title", ":1: expected Key=Value"}}},
    {"ibnetdiscover", topology_in,
     "<Switch> 8 \"S-01\" # \"a\" base port 0 lid 1 lmc 0\n[1] \"H-11\"[1](11) # \"n1 HCA-1\" lid 2 <4xQDR>\n"
     "<Ca> 1 \"H-11\" # \"n1 HCA-1\"\n[1](11) \"S-01\"[1] # lid 2 lmc 0 \"a\" lid 1 <4xQDR>\n",
     "n1 a 0-0"},
    {"ibroute", routes_in,
     "Unicast lids [0x0-0x2] of switch Lid 1 guid <0x0a> (a):\n0x0001 000\n0x0002 003\n2 valid lids dumped\n",
     "10 255,0,3;"},
    {"sadvise.yaml",
     settings_in,
     "<mode: apply>\n<partitions>:\n  debug:\n    <mode: off>\n<network>: {<latency_us>: 1.5}\n",
     "apply off 1.5",
     {{"title", "illegal map value"}}},
    {"links", links_in, "<source|destination|latency_us|bandwidth_mb_s>\nn1|n2|1.5|3000\nn2|n3|2|12000.5\n",
     "n1,n2 0 3e-06"},
    {"timings", timings_in,
     "<collective|algorithm|nodes|tasks_per_node|bytes|seconds\nbcast|chain>|4|1|1024|0.0025\n",
     "chain 4 1024 0.0025;"},
    {"traffic", traffic_in, "0|1500.5\n64|0\n", "0 1 1500.5;1 0 64;"},
    {"sacct",
     jobs_in,
     "<JobID|JobName|Start|Elapsed|State|NCPUS|NodeList>\n7|a, \"b\"; "
     "c|2026-07-01T14:05:00|00:03|<Completed>|8|n[1,3]\n",
     "a, \"b\"; c",
     {{"old Mac line ends", "lone carriage return"}}},
};

std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
  return text;
}

std::string in_case(const std::string& marked, int (*convert)(int)) {
  std::string text;
  bool is_free = false;
  for (const char letter : marked) {
    if (letter == '<' || letter == '>') {
      is_free = letter == '<';
    } else {
      text += is_free ? static_cast<char>(convert(letter)) : letter;
    }
  }
  return text;
}

/// As a spreadsheet writes a table.
std::string exported(const std::string& table, char separator, bool quote_all = false) {
  std::string text;
  for (const std::string& line : split_list(table, '\n')) {
    std::vector<std::string> cells = split_list(line, '|');
    for (std::string& cell : cells) {
      if (quote_all || cell.find_first_of({separator, '"'}) != std::string::npos)
        cell = '"' + replaced(cell, "\"", "\"\"") + '"';
    }
    text += fmt::format("{}\n", fmt::join(cells, std::string(1, separator)));
  }
  return text;
}

std::map<std::string, std::string> ways_to_save(const std::string& marked, const std::string& clean) {
  std::map<std::string, std::string> ways{
      {"Windows line ends", replaced(clean, "\n", "\r\n")},
      {"old Mac line ends", replaced(clean, "\n", "\r")},
      {"no last line end", clean.substr(0, clean.size() - 1)},
      {"byte-order mark", std::string(byte_order_mark) + clean},
      {"upper case", in_case(marked, [](int letter) { return std::toupper(letter); })},
      {"lower case", in_case(marked, [](int letter) { return std::tolower(letter); })},
      {"empty lines", "\n" + replaced(clean, "\n", " \n\n  \n")},
      {"comment", "# Saved in March, by hand\n" + clean},
      {"title", "Saved in March\n\n" + clean}};
  if (clean.find('|') == std::string::npos) return ways;
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::string name = fmt::format("separator {:d}", separator);
    const std::string empty_row = std::string(3, separator) + '\n';
    ways[name + ", quoted"] = exported(clean, separator, true);
    if (separator == '|') continue;
    ways[name] = exported(clean, separator);
    ways[name + ", decimal commas"] = exported(replaced(clean, ".", ","), separator);
    ways[name + ", title and empty rows"] =
        "March" + empty_row + replaced(ways[name], "\n", "\n" + empty_row);
  }
  return ways;
}

TEST(SavedAnotherWay, EveryKindGivesTheSameResultOrNamesTheCause) {
  for (const Kind& kind : kinds) {
    const std::string clean = in_case(kind.clean, [](int letter) { return letter; });
    const std::string result = kind.read({"file", clean});
    EXPECT_THAT(result, HasSubstr(kind.expected));
    for (const auto& [way, content] : ways_to_save(kind.clean, clean)) {
      SCOPED_TRACE(fmt::format("{} with {}:\n{}", kind.name, way, content));
      const TextFile file{"file", content};
      const auto refusal = kind.refusals.find(way);
      EXPECT_THAT(testing::error_of([&] { EXPECT_EQ(kind.read(file), result); }),
                  HasSubstr(refusal == kind.refusals.end() ? "no error" : refusal->second));
    }
  }
}

TEST(SavedAnotherWay, WhatIsAmbiguousOrInvisibleIsNamed) {
  const auto refusal = [](auto read, const std::string& content) {
    return testing::error_of([&] { read({"file", content}); });
  };
  const std::string header = "Job ID,Start,Elapsed,State,NCPUS,Node List,Job Name\n";
  EXPECT_THAT(refusal(jobs_in, header + "7,100,00:03,FAILED,8,n1,n2,md"), HasSubstr("a comma needs quotes"));
  EXPECT_THAT(refusal(jobs_in, header + "7,100,00:03,FAILED,1.280,n1,md"), HasSubstr("no thousands mark"));
  EXPECT_THAT(refusal(traffic_in, "0,\"1,500\"\n1,0"), HasSubstr("could be thousands or a fraction"));
  EXPECT_THAT(refusal(traffic_in, "0;1 048 576\n1;0"), HasSubstr("no thousands mark"));
  EXPECT_THAT(refusal(settings_in, "partitions:\n\tdebug:\n\t\tmode: off\n"),
              HasSubstr(":2: the line is indented"));
  EXPECT_THAT(refusal(settings_in, "hints: no\nmode:\u00A0off\nuser: a\n"),
              HasSubstr(":2: the line has a no-break"));
}

TEST(SavedAnotherWay, APointBeforeThreeDigitsIsNotGuessed) {
  const auto outcome = [](const std::string& content) {
    std::string text;
    const std::string error = testing::error_of([&] { text = traffic_in({"file", content}); });
    return text.empty() ? error : text;
  };
  for (const char* const content : {"0;12.500\n3000;0", "0\t12.500\n30\t0", "0,12.500\n\"1,5\",0"})
    EXPECT_THAT(outcome(content), HasSubstr("'12.500' could be thousands or a fraction")) << content;
  for (const char* const content : {"0,12.500\n30,0", "0;12.500\n1.25;0", "0\t12.500\n3000\t0"})
    EXPECT_THAT(outcome(content), HasSubstr("0 1 12.5;")) << content;
}

TEST(SavedAnotherWay, AMatrixMayHaveLabels) {
  for (const char* const content : {
           ",0,1,2\n0,0,5,0\n1,0,0,70\n2,9,0,0\n",
           "0,1,2\n0,5,0\n0,0,70\n9,0,0\n",
           "0,0,5,0\n1,0,0,70\n2,9,0,0\n",
           "0,0,1,2\n0,0,5,0\n1,0,0,70\n2,9,0,0\n",
           "Bytes\nfrom\\to;1;2;3\n1;0;5;0\n2;0;0;70\n3;9;0;0\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,5,0\n\"2\",0,0,70\n\"3\",9,0,0\n",
           "V1\tV2\tV3\n1\t0\t5\t0\n2\t0\t0\t70\n3\t9\t0\t0\n",
           "rank 0,0,5,0\nrank 1,0,0,70\nrank 2,9,0,0\n",
           "src,2,0,1\n1,70.0,,\n0,,,5.0\n2,,9.0,\n",
           ",west,east,mid\neast,0,0,5\nmid,70,0,0\nwest,0,9,0\n",
           ",0,1,2,All\n0,0,5,0,5\n1,0,0,70,70\n2,9,0,0,9\nAll,9,5,70,84\n",
       })
    EXPECT_EQ(testing::error_of([&] {
                EXPECT_EQ(traffic_in({"file", content}), "0 1 5;1 2 70;2 0 9;") << content;
              }),
              "no error")
        << content;
  // These only look like labels.
  EXPECT_EQ(traffic_in({"file", "0,1,2\n1,0,3\n2,3,0\n"}), "0 1 1;0 2 2;1 0 1;1 2 3;2 0 2;2 1 3;");
  EXPECT_THAT(testing::error_of([] {
                traffic_in({"file", ",0,4,7\n0,0,5,0\n4,0,0,7\n7,9,0,0\n"});
              }),
              HasSubstr("not the ranks from 0 to 2"));
  EXPECT_THAT(testing::error_of([] {
                traffic_in({"file", ",0,1,2\n0,0,5,0\n1,0,0,7\n2,9"});
              }),
              HasSubstr("is square"));
}

TEST(SavedAnotherWay, QuotesCountOnlyAroundAWholeCell) {
  EXPECT_THAT(split_cells(R"(5" disk, "a,""b""" ,"c"d,"open,,"")", ','),
              ElementsAre("5\" disk", "a,\"b\"", "\"c\"d", "\"open", "", ""));
}

}  // namespace
}  // namespace sadvise
