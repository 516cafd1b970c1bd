#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "advisor/formats/measurements/benchmark_output.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "models/core/plural.hpp"

// Latency is one way, MB is 10^6 bytes, and options add columns to the right:
//   # OSU MPI Bandwidth Test v7.4
//   # Size      Bandwidth (MB/s)
//   1048576             11873.42

namespace sadvise {
namespace {

/// Up to this size a message's time is its latency, and from the second on it nearly fills a link.
constexpr std::uint64_t max_latency_bytes = 1024;
constexpr std::uint64_t min_bandwidth_bytes = 1U << 16U;

enum class OsuMeasure { latency, bandwidth, both_ways, other };

/// From a title such as "# OSU MPI-CUDA Bi-Directional Bandwidth Test v7.4". One-sided and collective tests,
/// and those with threads, include more than the network.
OsuMeasure measure_of(std::string_view title) {
  const std::vector<std::string_view> words = words_of(title);
  if (words.size() < 4 || (words[2] != "MPI" && !words[2].starts_with("MPI-"))) return OsuMeasure::other;
  if (is_one_of(words[3], {"Latency", "Multi"})) return OsuMeasure::latency;
  if (is_one_of(words[3], {"Bandwidth", "Multiple"})) return OsuMeasure::bandwidth;
  return lower_case(words[3]) == "bi-directional" ? OsuMeasure::both_ways : OsuMeasure::other;
}

struct OsuResult {
  std::size_t line = 0;
  /// Without the release.
  std::string title;
  OsuMeasure measure = OsuMeasure::other;
  /// Those that the lines since the last result name.
  std::vector<NodeId> named;
  /// The best at a fitting size, in microseconds or in MB/s one way.
  std::optional<double> figure;

  void add_row(std::uint64_t bytes, double value) {
    if (!(value >= 0 && value < 1e9)) return;
    if (measure == OsuMeasure::latency) {
      if (bytes <= max_latency_bytes && value > 0) figure = std::min(figure.value_or(value), value);
    } else if (measure != OsuMeasure::other && bytes >= min_bandwidth_bytes) {
      figure = std::max(figure.value_or(0), measure == OsuMeasure::both_ways ? value / 2 : value);
    }
  }
};

/// In "n1", "n[1-2]", "n1,n2" and "n1_n2.out".
std::vector<NodeId> nodes_in_word(const std::string& word, const Cluster& cluster) {
  std::vector<NodeId> nodes;
  try {
    if (count_hostlist(word) > 3) return {};
    for (const std::string& name : expand_hostlist(word)) {
      if (const auto node = cluster.find_node(name)) nodes.push_back(*node);
    }
  } catch (const Error&) {
    return {};
  }
  for (std::size_t at = 0;
       nodes.size() < 2 && (at = word.find_first_of("-_", at + 1)) != std::string::npos;) {
    const auto left = cluster.find_node(word.substr(0, at));
    const auto right = cluster.find_node(word.substr(at + 1));
    if (left && right) nodes = {*left, *right};
  }
  return nodes;
}

std::vector<NodeId> nodes_in_line(std::string_view line, const Cluster& cluster) {
  constexpr std::size_t max_label_bytes = 1000;
  std::string plain(line.substr(0, max_label_bytes));
  std::ranges::replace_if(
      plain,
      [](unsigned char each) { return std::isalnum(each) == 0 && !contains("._-[],", std::string(1, each)); },
      ' ');
  std::vector<NodeId> nodes;
  for (const std::string_view word : words_of(plain)) {
    for (const NodeId node :
         nodes_in_word(std::string(word.substr(0, word.find_last_not_of(".-") + 1)), cluster)) {
      if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
    }
  }
  return nodes;
}

/// A pair stands in one line, or in two as `hostname` prints it. A warning that mentions one host names none.
void note_named_nodes(std::string_view line, const Cluster& cluster, std::vector<NodeId>& named) {
  const std::vector<NodeId> nodes = nodes_in_line(line, cluster);
  if (nodes.size() > 1) {
    named = nodes;
  } else if (nodes.size() == 1 && !contains(line, " ") && std::ranges::count(named, nodes.front()) == 0) {
    named.push_back(nodes.front());
  }
}

std::vector<OsuResult> results_in(const TextFile& file, const Cluster& cluster) {
  std::vector<OsuResult> results;
  std::vector<NodeId> named;
  for (const auto& [number, text] : unlabelled_lines(file)) {
    const std::vector<std::string_view> words = words_of(text);
    const auto bytes = words.size() > 1 ? parse_count(words[0]) : std::nullopt;
    if (text.starts_with("# OSU ")) {
      results.push_back({number, std::string(text.substr(0, text.rfind(" v"))), measure_of(text),
                         std::exchange(named, {})});
    } else if (const auto value = bytes ? parse_number(words[1]) : std::nullopt; value && !results.empty()) {
      results.back().add_row(*bytes, *value);
    } else {
      note_named_nodes(text, cluster, named);
    }
  }
  return results;
}

/// Numbers the sets of results. A set ends where a test comes again, or where nodes are named.
std::vector<std::size_t> sets_of(const std::vector<OsuResult>& results) {
  std::vector<std::size_t> sets;
  std::set<std::string> titles;
  std::size_t set = 0;
  for (const OsuResult& result : results) {
    if (!titles.empty() && (titles.contains(result.title) || !result.named.empty())) {
      titles.clear();
      ++set;
    }
    titles.insert(result.title);
    sets.push_back(set);
  }
  return sets;
}

using NodePair = std::pair<NodeId, NodeId>;

/// One for each result.
std::vector<NodePair> pairs_of(const TextFile& file, const std::vector<OsuResult>& results,
                               const std::vector<NodeId>& given) {
  const std::vector<std::size_t> sets = sets_of(results);
  const std::size_t set_count = sets.back() + 1;
  if (!given.empty() && given.size() != 2 && given.size() != 2 * set_count &&
      given.size() != 2 * results.size()) {
    throw Error(fmt::format(
        "cannot import {}: it has {} in {}, and --nodelist has {}; give one pair, or one for each set",
        file.name, quantity(results.size(), "result"), quantity(set_count, "set"),
        quantity(given.size(), "node")));
  }
  std::vector<NodePair> pairs;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::vector<NodeId>& named = results[index].named;
    if (!given.empty()) {
      const std::size_t pair = given.size() == 2 ? 0 : given.size() == 2 * set_count ? sets[index] : index;
      pairs.emplace_back(given[2 * pair], given[2 * pair + 1]);
    } else if (named.size() == 2) {
      pairs.emplace_back(named[0], named[1]);
    } else if (index > 0 && sets[index] == sets[index - 1]) {
      pairs.push_back(pairs.back());
    } else {
      throw error_at(file, results[index].line,
                     "OSU's tests do not say where they ran; give --nodelist, or put a line with two nodes "
                     "of the topology above this one");
    }
    if (pairs.back().first == pairs.back().second)
      throw error_at(file, results[index].line, "--nodelist pairs a node with itself for this result");
  }
  return pairs;
}

}  // namespace

BenchmarkPairs read_osu(const TextFile& file, const std::vector<NodeId>& given, const Cluster& cluster) {
  const std::vector<OsuResult> results = results_in(file, cluster);
  const auto unused = static_cast<std::size_t>(
      std::ranges::count_if(results, [](const OsuResult& each) { return !each.figure; }));
  constexpr const char* usable =
      "a latency of osu_latency up to 1 KiB, or a bandwidth of osu_bw, osu_bibw or osu_mbw_mr from 64 KiB on";
  if (unused == results.size())
    throw Error(fmt::format("cannot import {}: no result in it has {}", file.name, usable));
  const std::vector<NodePair> pairs = pairs_of(file, results, given);
  std::set<NodePair> measured_one_way;
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].measure == OsuMeasure::bandwidth && results[index].figure)
      measured_one_way.insert(pairs[index]);
  }

  BenchmarkPairs read;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const OsuResult& result = results[index];
    // Half the rate of both ways at once is only an estimate of one way's.
    if (!result.figure ||
        (result.measure == OsuMeasure::both_ways && measured_one_way.contains(pairs[index])))
      continue;
    PairReading& reading = read.readings.emplace_back(
        PairReading{cluster.nodes()[pairs[index].first].name, cluster.nodes()[pairs[index].second].name});
    (result.measure == OsuMeasure::latency ? reading.latency_us : reading.bandwidth_mb_s) = result.figure;
  }
  if (unused > 0)
    read.remarks.push_back(fmt::format("Left out {} without {}.", quantity(unused, "result"), usable));
  return read;
}

}  // namespace sadvise
