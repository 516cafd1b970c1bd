#include <fmt/format.h>
#include <gmock/gmock.h>

#include "advisor/formats/measurements/benchmark_output.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/errors.hpp"

namespace sadvise {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const Network three_leaves = Network::from_topology(testing::two_level_tree({4, 4, 4}));

std::vector<std::string> as_texts(const BenchmarkPairs& pairs) {
  std::vector<std::string> texts;
  for (const auto& [from, to, latency, rate] : pairs.readings)
    texts.push_back(
        fmt::format("{} {} {}", from, to,
                    latency ? fmt::format("{} us", *latency) : fmt::format("{:.0f}", rate.value())));
  return texts;
}

std::string mpigraph_output(int ranks, double (*mib_s)(int from, int to)) {
  std::string text = "START mpiGraph v1.5\nMsgSize\t1048576\n\n1 of 2 (50.0%)\nGathering results\n";
  for (const bool by_receiver : {false, true}) {
    text += fmt::format("\n{0} max\t1.0\n\n{0}\t", by_receiver ? "Recv" : "Send");
    for (int rank = 0; rank < ranks; ++rank) text += fmt::format("n{}.a.org:{}\t", rank + 1, rank);
    for (int rank = 0; rank < ranks; ++rank) {
      text += fmt::format("\nn{}.a.org:{} {}\t", rank + 1, rank, by_receiver ? "from" : "to");
      for (int other = 0; other < ranks; ++other)
        text += fmt::format("{:.3f}\t", rank == other ? 0 : by_receiver ? mib_s(other, rank) : 99999);
    }
  }
  return text + "\nEND mpiGraph\n";
}

TEST(Benchmarks, MpigraphGivesTheReceiversRatesInMegabytes) {
  const TextFile file{"out", mpigraph_output(2, [](int from, int) { return from == 0 ? 1000.0 : 2000.0; })};
  EXPECT_EQ(recognise_benchmark(file), Benchmark::mpigraph);
  EXPECT_THAT(as_texts(read_mpigraph(file, {}, three_leaves)), ElementsAre("n1 n2 1049", "n2 n1 2097"));
  EXPECT_THAT(as_texts(read_mpigraph(file, {6, 5}, three_leaves)), Contains("n7 n6 1049"));
  EXPECT_THAT(testing::error_of([&] {
                read_mpigraph(file, {5, 5}, three_leaves);
              }),
              HasSubstr("one task on each"));
  for (const std::size_t cut : {25, 45})
    EXPECT_THAT(testing::error_of([&] {
                  read_mpigraph({"out", file.content.substr(0, file.content.size() - cut)}, {}, three_leaves);
                }),
                HasSubstr("cut short"));
}

TEST(Benchmarks, MpigraphsCongestedPairsAreLeftOut) {
  // An uplink carries one node's rate. At a distance of one, a single pair leaves each leaf.
  const BenchmarkPairs pairs = read_mpigraph(
      {"out", mpigraph_output(12,
                              [](int from, int to) {
                                const int distance = std::min((to - from + 12) % 12, (from - to + 12) % 12);
                                return from / 4 == to / 4 ? 1000.0 : 1000.0 / std::min(distance, 4);
                              })},
      {}, three_leaves);
  EXPECT_THAT(as_texts(pairs), ::testing::Each(::testing::EndsWith(" 1049")));
  EXPECT_EQ(pairs.readings.size(), 3 * 12 + 6);
  EXPECT_THAT(pairs.remarks, ElementsAre(HasSubstr("Left out 90 pairs")));
}

const std::string osu_latency =
    "\n# OSU MPI Latency Test v5.8\n# Size          Latency (us)\n0   1.50\n8   1.60\n65536   14.00\n";
const std::string osu_bw =
    "# OSU MPI-CUDA Bandwidth Test v7.5\n# Datatype: MPI_CHAR.\n# Size  Bandwidth (MB/s)  Validation\n1  "
    "3.10  Pass\n"
    "1048576  12000.00  Pass\n4194304  11000.00  Pass\n";
const std::string osu_bibw = "3: # OSU MPI Bi-Directional Bandwidth Test v7.1\n3: 1048576   18000.00\n";

std::vector<std::string> osu_pairs(const std::string& text, const std::vector<NodeId>& given = {}) {
  return as_texts(read_osu({"out", text}, given, three_leaves.cluster));
}

TEST(Benchmarks, OsusPairsComeFromTheNodeList) {
  EXPECT_EQ(recognise_benchmark({"out", osu_bibw}), Benchmark::osu);
  EXPECT_THAT(osu_pairs(osu_latency + osu_bw + osu_bibw, {0, 1}), ElementsAre("n1 n2 1.5 us", "n1 n2 12000"));
  EXPECT_THAT(osu_pairs(osu_latency + osu_bw + osu_latency + osu_bibw, {0, 1, 0, 2}),
              ElementsAre("n1 n2 1.5 us", "n1 n2 12000", "n1 n3 1.5 us", "n1 n3 9000"));
  EXPECT_THAT(testing::error_of([] {
                osu_pairs(osu_bw + osu_bw, {0, 1, 2});
              }),
              HasSubstr("2 results in 2 sets, and --nodelist has 3"));
  for (const char* const other :
       {"# OSU MPI Allreduce Latency Test v7.5\n8  3.20\n", "# OSU MPI Bandwidth Test v7.5\n4096  3000.00\n"})
    EXPECT_THAT(testing::error_of([&] { osu_pairs(other, {0, 1}); }), HasSubstr("no result in it has"));
}

TEST(Benchmarks, OrFromALineAboveEachResult) {
  const std::string both = osu_latency + osu_bw;
  for (const char* const label : {"n2 n3", "# nodes: n[2-3]", "n2 -> n3.", "n2.a.org\nn3.a.org",
                                  "==> n2_n3.out <==", "+ srun -w n2,n3 osu_bw\n[n9:17] UCX WARN"})
    EXPECT_THAT(osu_pairs(label + both), ElementsAre("n2 n3 1.5 us", "n2 n3 12000")) << label;
  for (const std::string& text : {osu_bw, fmt::format("n1 n2\n{0}n1 n99\n{0}", osu_bw), "n[1-3]\n" + osu_bw})
    EXPECT_THAT(testing::error_of([&] { osu_pairs(text); }), HasSubstr("give --nodelist")) << text;
}

TEST(Benchmarks, NcclTestsGiveOneRateForEachRunInAnyRelease) {
  const TextFile file{"out", R"(# Collective test starting: all_gather_perf
# nThread 1 nGpus 1 minBytes 8 maxBytes 1073741824
#  Rank  0 Group  0 Pid   7 on  n2 device  0 [0000:18:00] NVIDIA H100
#  Rank  1 Group  0 Pid   8 on  n1 device  0 [0000:18:00] NVIDIA H100
#  size  count  type  redop  root  time  algbw  busbw  #wrong  time  algbw  busbw  #wrong  timestamp
  1048576  131072  float  none  -1  99.0  10.00  5.00  0  99.0  10.00  5.00  0  2026-01-05 10:00:00
n1:8:8 [0] NCCL INFO Connected all rings
  2097152  262144  float  none  -1  99.0  21.00  10.50  N/A  99.0  21.00  10.50  N/A  2026-01-05 10:00:01
  4194304  524288  float  none  -1n1:8:8 [0] NCCL INFO Channel 00
# Collective test concluded: all_gather_perf
# nThread 1 nGpus 1 minBytes 8 maxBytes 134217728
#   Rank  0 Pid  7 on  n3 device  0 [0x18] Tesla V100
#   Rank  1 Pid  7 on  n4 device  0 [0x18] Tesla V100
#  size  count  type  redop  time  algbw  busbw  error  time  algbw  busbw  error
  134217728  33554432  float  sum  12201  11.00  11.00  1e-07  12210  10.99  10.99  1e-07
)"};
  const auto described = [&](const std::vector<NodeId>& given) {
    std::vector<std::string> texts;
    for (const GroupRun& run : read_nccl_tests(file, given, three_leaves.cluster))
      texts.push_back(fmt::format("{} {} {}", fmt::join(run.nodes, ","), run.mb_s, run.test));
    return texts;
  };
  EXPECT_EQ(recognise_benchmark(file), Benchmark::nccl_tests);
  EXPECT_THAT(described({}),
              ElementsAre("n1,n2 10500 all_gather_perf of 2097152 bytes of float on 2 x NVIDIA H100",
                          "n3,n4 11000 all_reduce_perf of 134217728 bytes of float on 2 x Tesla V100"));
  EXPECT_THAT(described({4, 5, 6, 7}), ElementsAre(HasSubstr("n5,n6 "), HasSubstr("n7,n8 ")));
  EXPECT_THAT(testing::error_of([&] {
                described({4, 5, 6});
              }),
              HasSubstr("does not fit 2 runs on 2 hosts each"));
  EXPECT_FALSE(recognise_benchmark({"csv", "# OSU results\nsource,destination,latency_us,bandwidth_mb_s\n"}));
}

/// The nodes that are accused, after runs on these groups. One is a third as fast if `is_slow` says so.
std::vector<std::string> accused_after(const std::vector<std::vector<NodeId>>& groups,
                                       const std::function<bool(NodeId)>& is_slow) {
  std::vector<GroupRun> runs;
  runs.reserve(groups.size());
  for (const std::vector<NodeId>& group : groups)
    runs.push_back({"test", three_leaves.cluster.names_of(group),
                    std::ranges::any_of(group, is_slow) ? 4000.0 : 12000.0, 1'800'000'000});
  std::vector<std::string> names;
  for (const Finding& finding : judge_groups(runs, three_leaves.cluster).findings)
    names.push_back(finding.name);
  return names;
}

TEST(Benchmarks, GroupsAccuseOnlyANodeThatTheySingleOut) {
  const auto second = [](NodeId node) { return node == 1; };
  EXPECT_THAT(accused_after({{0, 1}, {2, 3}, {4, 5}, {6, 7}}, second), IsEmpty());
  EXPECT_THAT(accused_after({{0, 1}, {0, 3}, {4, 5}, {6, 7}}, second), IsEmpty());
  EXPECT_THAT(accused_after({{0, 1}, {2, 3}, {4, 5}, {6, 7}, {1, 2}, {0, 3}}, second), ElementsAre("n2"));
  EXPECT_THAT(accused_after({{0, 1}, {1, 2}, {1, 3}, {4, 5}, {6, 7}}, second), ElementsAre("n2"));
  // A sound node between two slow ones, and a node that stands for its slow switch.
  EXPECT_THAT(accused_after({{0, 1}, {1, 2}, {4, 5}, {6, 7}, {8, 9}},
                            [](NodeId node) { return node == 0 || node == 2; }),
              IsEmpty());
  EXPECT_THAT(
      accused_after({{0, 4}, {0, 5}, {0, 8}, {4, 8}, {5, 9}, {6, 10}}, [](NodeId node) { return node < 4; }),
      IsEmpty());
}

}  // namespace
}  // namespace sadvise
