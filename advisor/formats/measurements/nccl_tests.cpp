#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "advisor/formats/measurements/benchmark_output.hpp"
#include "models/core/plural.hpp"

// Releases and options add and drop columns, and only later releases name the program:
//   # Collective test starting: all_reduce_perf
//   # nThread 1 nGpus 1 minBytes 8 maxBytes 8589934592 ...
//   #  Rank  0 Group  0 Pid  12345 on    gpu01 device  0 [0000:18:00] NVIDIA H100
//   #       size     count   type  redop  root    time  algbw  busbw  #wrong    time  algbw  busbw  #wrong
//     1073741824 268435456  float    sum    -1  6102.3 175.96 329.92       0  6098.1 176.08 330.15       0

namespace sadvise {
namespace {

/// Smaller messages measure latency, and vary too much from run to run.
constexpr std::uint64_t min_group_bytes = 1U << 20U;

using LineWords = std::vector<std::string_view>;

struct NcclRun {
  std::size_t line = 0;
  std::string program;
  /// One for each rank.
  std::vector<std::string> hosts;
  std::set<std::string> devices;
  std::set<std::string> groups;
  /// The headings, without the '#'.
  LineWords columns;
  /// Of its last row of the largest size.
  std::uint64_t bytes = 0;
  std::string type;
  std::string operation;
  bool has_root = false;
  double algorithm_gb_s = 0;
  double bus_gb_s = 0;

  void add_rank(std::string_view text, const LineWords& words) {
    const auto after = [&](std::string_view key) {
      const auto found = std::find(words.begin(), words.end() - 1, key);
      return found == words.end() - 1 ? std::string() : std::string(found[1]);
    };
    hosts.push_back(after("on"));
    groups.insert(after("Group"));
    devices.emplace(trimmed(text.substr(text.find(']') + 1)));
  }

  /// Lines of NCCL's own log, and rows that they have cut in two, are passed over.
  void add_row(LineWords words) {
    LineWords names = columns;
    // A time stamp is two words, at either end.
    if (names.back() == "timestamp" && words.size() > 2) {
      names.pop_back();
      words.resize(words.size() - 2);
    } else if (names.front() == "timestamp" && words.size() > 2) {
      names.erase(names.begin());
      words.erase(words.begin(), words.begin() + 2);
    }
    // The operation may be blank, so figures are found from the right.
    const auto from_right = static_cast<std::size_t>(names.end() - std::ranges::find(names, "busbw"));
    if (words.size() > names.size() || words.size() + 1 < names.size() || words.size() < from_right + 5)
      return;
    const std::size_t bus = words.size() - from_right;
    const auto size = parse_count(words[0]);
    const double rate = parse_number(words[bus]).value_or(0);
    if (!size || *size < bytes || !parse_count(words[1]) || rate <= 0 || rate > 1e6) return;
    bytes = *size;
    type = words[2];
    operation = bus > 5 && !parse_number(words[3]) ? words[3] : "none";
    has_root = bus > 5 && parse_count(words[bus - 3]);
    algorithm_gb_s = parse_number(words[bus - 1]).value_or(0);
    bus_gb_s = rate;
  }

  /// Without the program's name, only a reduction shows what it is. The rest is compared within its file.
  std::string collective(const TextFile& file) const {
    if (!program.empty()) return program;
    if (operation == "none") return "an unnamed collective of " + file.name;
    if (has_root) return "reduce_perf";
    return bus_gb_s >= algorithm_gb_s ? "all_reduce_perf" : "reduce_scatter_perf";
  }
};

/// Also from a command line that the job's script has printed.
std::string program_in(const LineWords& words) {
  for (std::string_view word : words) {
    if (word.ends_with("_mpi")) word.remove_suffix(4);
    if (word.ends_with("_perf")) return std::string(word.substr(word.rfind('/') + 1));
  }
  return {};
}

std::vector<NcclRun> runs_in(const TextFile& file) {
  std::vector<NcclRun> runs;
  std::string program;
  const auto start_run = [&](std::size_t line) { runs.push_back({line, std::exchange(program, {})}); };
  for (const auto& [number, text] : unlabelled_lines(file)) {
    const LineWords words = words_of(text);
    const bool is_comment = words.size() > 2 && words[0] == "#";
    const bool is_rank = is_comment && words[1] == "Rank";
    const bool is_heading = is_comment && std::ranges::count(words, "busbw") > 0;
    const bool is_past_heading = runs.empty() || !runs.back().columns.empty();
    if ((is_comment && words[1] == "nThread") || ((is_rank || is_heading) && is_past_heading))
      start_run(number);
    if (is_rank) {
      runs.back().add_rank(text, words);
    } else if (is_heading) {
      runs.back().columns.assign(words.begin() + 1, words.end());
    } else if (const std::string name = program_in(words); !name.empty() && !contains(text, "concluded")) {
      program = name;
    } else if (is_past_heading && !runs.empty() && !words.empty() && !is_comment) {
      runs.back().add_row(words);
    }
  }
  return runs;
}

std::vector<NodeId> distinct(std::vector<NodeId> nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

std::vector<NodeId> nodes_of_run(const std::vector<NcclRun>& runs, std::size_t index,
                                 const std::vector<NodeId>& given, const Cluster& cluster) {
  const std::vector<std::string>& hosts = runs[index].hosts;
  if (given.empty() && hosts.empty()) throw Error("the run does not say where it ran; give --nodelist");
  if (given.empty()) return distinct(cluster.ids_of(hosts));
  // Containers may all have one host name.
  const std::size_t named = std::set(hosts.begin(), hosts.end()).size();
  const bool is_for_every_run = runs.size() == 1 || given.size() == named;
  const std::size_t count = is_for_every_run ? given.size() : given.size() / runs.size();
  if ((!is_for_every_run && given.size() % runs.size() != 0) || (named > 1 && count != named)) {
    throw Error(fmt::format("--nodelist has {}, which does not fit {} on {} each",
                            quantity(given.size(), "node"), quantity(runs.size(), "run"),
                            named > 1 ? quantity(named, "host") : "as many hosts"));
  }
  const std::span<const NodeId> own = std::span(given).subspan(is_for_every_run ? 0 : index * count, count);
  return distinct({own.begin(), own.end()});
}

std::string test_of(const TextFile& file, const NcclRun& run) {
  std::string test = fmt::format("{} of {} bytes of {}", run.collective(file), run.bytes, run.type);
  if (!run.hosts.empty()) test += fmt::format(" on {} x", run.hosts.size());
  for (const std::string& device : run.devices) test += ' ' + device;
  if (run.groups.size() > 1) test += fmt::format(" in {} groups", run.groups.size());
  return test;
}

}  // namespace

std::vector<GroupRun> read_nccl_tests(const TextFile& file, const std::vector<NodeId>& given,
                                      const Cluster& cluster) {
  const std::vector<NcclRun> runs = runs_in(file);
  std::vector<GroupRun> results;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (runs[index].bytes < min_group_bytes) continue;
    try {
      results.push_back({test_of(file, runs[index]),
                         cluster.names_of(nodes_of_run(runs, index, given, cluster)),
                         1000 * runs[index].bus_gb_s});
    } catch (const Error& error) {
      throw error_at(file, runs[index].line, error.what());
    }
  }
  if (results.empty())
    throw Error(
        fmt::format("cannot import {}: no run in it has a bus bandwidth for 1 MiB or more", file.name));
  return results;
}

}  // namespace sadvise
