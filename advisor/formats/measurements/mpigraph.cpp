#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "advisor/formats/measurements/benchmark_output.hpp"
#include "models/core/plural.hpp"
#include "models/statistics/sample.hpp"

// A matrix as the senders timed it, and then one as the receivers did, in MiB/s:
//   MsgSize    1048576
//   Send       n1:0   n2:1
//   n1:0 to    0.000  11012.345
//   ...
//   Recv       n1:0   n2:1
//   n1:0 from  0.000  10998.123

namespace sadvise {
namespace {

constexpr double mb_per_mib = 1.048576;

struct RateMatrix {
  std::size_t line = 0;
  bool is_by_receiver = false;
  /// By rank.
  std::vector<std::string> hosts;
  /// In MB/s, and 0 for no figure.
  std::vector<std::vector<double>> rows;

  double mb_s(std::size_t from, std::size_t to) const {
    return is_by_receiver ? rows[to][from] : rows[from][to];
  }
};

bool is_matrix_heading(const std::vector<std::string_view>& words) {
  return words.size() > 1 && is_one_of(words[0], {"Send", "Recv"}) && words[1].ends_with(":0");
}

void add_matrix_row(const TextFile& file, const Line& line, const std::vector<std::string_view>& words,
                    RateMatrix& matrix) {
  const std::size_t rank = matrix.rows.size();
  if (rank == matrix.hosts.size() || words[0] != fmt::format("{}:{}", matrix.hosts[rank], rank))
    throw error_at(file, line.number,
                   fmt::format("{:.80} is not the next rank of the matrix above it", words[0]));
  if (words.size() != matrix.hosts.size() + 2) {
    throw error_at(file, line.number,
                   fmt::format("the row has {}, for {}; is the file cut short?",
                               quantity(words.size() - 2, "figure"), quantity(matrix.hosts.size(), "rank")));
  }
  std::vector<double>& row = matrix.rows.emplace_back();
  for (const std::string_view word : std::span(words).subspan(2)) {
    const auto rate = parse_number(word);
    if (rate ? *rate > 1e9 : !means_no_result(word))
      throw error_at(file, line.number, fmt::format("'{:.40}' is not a rate", word));
    row.push_back(mb_per_mib * std::max(rate.value_or(0), 0.0));
  }
}

/// One for each run. A send may end before its data has arrived, so the receivers' matrix is the better one.
std::vector<RateMatrix> matrices_in(const TextFile& file, std::vector<std::string>& remarks) {
  constexpr std::uint64_t large_message_bytes = 1U << 18U;
  std::vector<RateMatrix> matrices;
  const auto check_whole = [&] {
    if (!matrices.empty() && matrices.back().rows.size() < matrices.back().hosts.size())
      throw error_at(file, matrices.back().line, "the matrix lacks rows; is the file cut short?");
  };
  for (const Line& line : unlabelled_lines(file)) {
    const std::vector<std::string_view> words = words_of(line.text);
    if (words.size() == 2 && words[0] == "MsgSize" && parse_count(words[1]) < large_message_bytes &&
        remarks.empty())
      remarks.push_back(fmt::format(
          "Messages of {:.20} bytes may not fill a link; `mpiGraph 1048576 10 10` does.", words[1]));
    if (words.size() > 1 && is_one_of(words[1], {"to", "from"}) && contains(words[0], ":") &&
        !words[0].ends_with(':') && !matrices.empty())
      add_matrix_row(file, line, words, matrices.back());
    if (!is_matrix_heading(words)) continue;
    check_whole();
    RateMatrix matrix{line.number, words[0] == "Recv"};
    for (const std::string_view label : std::span(words).subspan(1))
      matrix.hosts.emplace_back(label.substr(0, label.rfind(':')));
    if (matrix.is_by_receiver && !matrices.empty() && !matrices.back().is_by_receiver) matrices.pop_back();
    matrices.push_back(std::move(matrix));
  }
  check_whole();
  if (matrices.empty()) throw error_at(file, 1, "mpiGraph printed no matrix; did it run to its end?");
  return matrices;
}

std::vector<NodeId> nodes_of_ranks(const RateMatrix& matrix, const std::vector<NodeId>& given,
                                   const Cluster& cluster) {
  if (!given.empty() && given.size() != matrix.hosts.size())
    throw Error(fmt::format("the matrix has {}, and --nodelist {}", quantity(matrix.hosts.size(), "rank"),
                            quantity(given.size(), "node")));
  std::vector<NodeId> nodes = given.empty() ? cluster.ids_of(matrix.hosts) : given;
  if (nodes.size() < 2 || std::set(nodes.begin(), nodes.end()).size() < nodes.size())
    throw Error("it takes two or more nodes with one task on each; run mpiGraph with --ntasks-per-node=1");
  return nodes;
}

struct ShiftedPair {
  NodeId from = 0;
  NodeId to = 0;
  double mb_s = 0;
  bool shares_a_link = false;
};

/// In each step, every rank sends to the one that is `distance` further on.
void add_step(const RateMatrix& matrix, const std::vector<NodeId>& nodes, std::size_t distance,
              const Network& network, std::vector<ShiftedPair>& pairs) {
  std::vector<Route> routes;
  std::vector<std::uint32_t> users(network.cluster.links().size());
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) {
    routes.push_back(network.route(nodes[rank], nodes[(rank + distance) % nodes.size()]));
    for (const LinkShare& part : routes.back()) ++users[part.link];
  }
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) {
    const std::size_t peer = (rank + distance) % nodes.size();
    pairs.push_back(
        {nodes[rank], nodes[peer], matrix.mb_s(rank, peer),
         std::ranges::any_of(routes[rank], [&](const LinkShare& part) { return users[part.link] > 1; })});
  }
}

/// Returns the number of pairs that it leaves out.
std::size_t drop_congested(std::vector<ShiftedPair>& pairs) {
  constexpr double full_rate_share = 0.95;
  std::vector<double> alone;
  for (const ShiftedPair& pair : pairs) {
    if (!pair.shares_a_link) alone.push_back(pair.mb_s);
  }
  const double usual = alone.empty() ? std::ranges::max(pairs, {}, &ShiftedPair::mb_s).mb_s : median(alone);
  return std::erase_if(pairs, [&](const ShiftedPair& pair) {
    return pair.shares_a_link && pair.mb_s > 0 && pair.mb_s < full_rate_share * usual;
  });
}

}  // namespace

BenchmarkPairs read_mpigraph(const TextFile& file, const std::vector<NodeId>& given, const Network& network) {
  BenchmarkPairs result;
  std::size_t congested = 0;
  for (const RateMatrix& matrix : matrices_in(file, result.remarks)) {
    std::vector<ShiftedPair> pairs;
    try {
      const std::vector<NodeId> nodes = nodes_of_ranks(matrix, given, network.cluster);
      for (std::size_t distance = 1; distance < nodes.size(); ++distance)
        add_step(matrix, nodes, distance, network, pairs);
    } catch (const Error& error) {
      throw error_at(file, matrix.line, error.what());
    }
    congested += drop_congested(pairs);
    const std::vector<Node>& nodes = network.cluster.nodes();
    for (const ShiftedPair& pair : pairs)
      result.readings.push_back({nodes[pair.from].name, nodes[pair.to].name, std::nullopt, pair.mb_s});
  }
  if (congested > 0)
    result.remarks.push_back(
        fmt::format("Left out {} below the usual rate while sharing a link between switches with others.",
                    quantity(congested, "pair")));
  return result;
}

}  // namespace sadvise
