#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/formats/measurements/pair_readings.hpp"
#include "advisor/formats/text/text.hpp"
#include "models/network/graph/network.hpp"
#include "models/network/groups/group_runs.hpp"

// What other network benchmarks print. A file may hold several runs of one benchmark, among the other output
// of a job. `given` is the node list that the user gave, or empty.

namespace sadvise {

enum class Benchmark { mpigraph, osu, nccl_tests };

/// Nothing if the file is the output of none of them.
std::optional<Benchmark> recognise_benchmark(const TextFile& file);

struct BenchmarkPairs {
  /// With the cluster's names.
  std::vector<PairReading> readings;
  /// Sentences on what was left out.
  std::vector<std::string> remarks;
};

/// mpiGraph has all nodes send at once. A pair that is slow while it shares a link between switches with
/// others therefore shows nothing about the hardware, and is left out. `given` is in rank order, and takes
/// the place of the names in the file.
BenchmarkPairs read_mpigraph(const TextFile& file, const std::vector<NodeId>& given, const Network& network);

/// OSU's tests of two-sided latency and bandwidth. They name no host. So `given` is one pair, or a pair for
/// each result, or a pair for each set of different tests. Without it, a line above each such set must name
/// its pair.
BenchmarkPairs read_osu(const TextFile& file, const std::vector<NodeId>& given, const Cluster& cluster);

/// The bus bandwidth of each run at its largest size. `given` takes the place of the names in the file: the
/// nodes of every run, or of each in turn.
std::vector<GroupRun> read_nccl_tests(const TextFile& file, const std::vector<NodeId>& given,
                                      const Cluster& cluster);

/// Trimmed, and without the rank that `srun --label` or `mpirun --tag-output` puts before each.
std::vector<Line> unlabelled_lines(const TextFile& file);

/// The first words of a line, up to a limit that no benchmark's line reaches.
std::vector<std::string_view> words_of(std::string_view line);

}  // namespace sadvise
