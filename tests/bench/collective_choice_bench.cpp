// Calibrates on some message sizes, and checks the choices for others by timing every algorithm.
//
// usage: collective_choice_bench PLATFORM HOSTS PROGRAM, which SimGrid runs

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <sstream>

#include "advisor/decide/algorithms/algorithms.hpp"
#include "advisor/mpi/libraries.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/shell.hpp"

namespace sadvise {
namespace {

const LibraryName library = "openmpi-4.1";

Placement first_nodes(std::size_t count) {
  std::vector<NodeId> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return {nodes};
}

/// Fills in the seconds of timings that differ only in their size, by one run of time_calls.
void time_sizes(std::string command, std::span<Timing> timings) {
  command += fmt::format(" {}", name_of(timings.front().collective));
  for (const Timing& timing : timings) command += fmt::format(" {}", timing.bytes);
  const testing::Finished run = testing::run_shell(command);
  std::istringstream output(run.output);
  for (Timing& timing : timings) {
    if (!(output >> timing.seconds)) throw Error("cannot time a collective: this failed: " + command);
  }
}

class ChoiceScores {
 public:
  /// `alternatives` are all the timings of one case, the default's first.
  void add(const AlgorithmChoice& choice, const std::vector<Timing>& alternatives) {
    const Timing& best = *std::ranges::min_element(alternatives, {}, &Timing::seconds);
    const Timing& got = *std::ranges::find_if(alternatives, [&](const Timing& timing) {
      return timing.algorithm == choice.algorithm && timing.segment_bytes == choice.segment_bytes;
    });
    const double default_seconds = alternatives.front().seconds;
    near_best_ += got.seconds <= 1.1 * best.seconds ? 1 : 0;
    slower_ += got.seconds > 1.1 * default_seconds ? 1 : 0;
    errors_.push_back(std::abs(choice.predicted_seconds.value / got.seconds - 1));
    fmt::print(
        "{:<14} {:>8} B  {:<22} {:>6}  predicted {:>9.3f} ms, took {:>9.3f}; default {:>9.3f}; best {:>9.3f} "
        "({})\n",
        name_of(got.collective), got.bytes, got.algorithm, got.segment_bytes,
        1e3 * choice.predicted_seconds.value, 1e3 * got.seconds, 1e3 * default_seconds, 1e3 * best.seconds,
        best.algorithm);
  }

  void print() {
    std::ranges::sort(errors_);
    fmt::print(
        "{} of {} choices within 10% of the best; {} over 10% slower than the default; median error "
        "{:.0f}%\n",
        near_best_, errors_.size(), slower_, 100 * errors_[errors_.size() / 2]);
  }

 private:
  int near_best_ = 0;
  int slower_ = 0;
  std::vector<double> errors_;
};

/// SimGrid's names for those of Open MPI's algorithms that it has in unsegmented form.
const std::map<Collective, std::map<std::string, std::string>> simgrid_names{
    {Collective::bcast,
     {{"basic_linear", "flattree"},
      {"binomial", "binomial_tree"},
      {"scatter_allgather", "scatter_rdb_allgather"},
      {"scatter_allgather_ring", "scatter_LR_allgather"}}},
    {Collective::allreduce, {{"recursive_doubling", "rdb"}, {"ring", "lr"}, {"rabenseifner", "rab_rdb"}}},
    {Collective::allgather,
     {{"bruck", "bruck"},
      {"recursive_doubling", "rdb"},
      {"ring", "ring"},
      {"neighbor", "ompi_neighborexchange"}}},
    {Collective::alltoall, {{"linear", "basic_linear"}, {"pairwise", "ring"}, {"modified_bruck", "bruck"}}},
    {Collective::reduce_scatter,
     {{"recursive_halving", "ompi_basic_recursivehalving"},
      {"ring", "ompi_ring"},
      {"butterfly", "ompi_butterfly"}}},
    {Collective::gather, {{"basic_linear", "ompi_basic_linear"}, {"binomial", "ompi_binomial"}}},
    {Collective::scatter,
     {{"basic_linear", "ompi_basic_linear"},
      {"binomial", "ompi_binomial"},
      {"linear_nb", "ompi_linear_nb"}}}};

/// The default's time is that of the algorithm that Open MPI would pick.
void evaluate_in_simgrid(const std::string& platform, const std::string& hosts, const std::string& program) {
  constexpr Rank ranks = 16;
  const Network network = Network::from_topology(testing::two_level_tree({4, 4, 4, 4}),
                                                 {.latency_us = 10, .node_mb_s = 1000, .uplink_mb_s = 1000});
  std::map<std::pair<Collective, std::uint64_t>, std::vector<Timing>> cases;
  for (const auto& [collective, names] : simgrid_names) {
    for (const auto& [name, simgrid_name] : names) {
      std::vector<Timing> timings;
      for (std::uint64_t bytes = 256; bytes <= 1U << 20U; bytes *= 2)
        timings.push_back({library, collective, name, ranks, 1, bytes});
      time_sizes(fmt::format("smpirun -np {} -platform {} -hostfile {} --cfg=smpi/simulate-computation:no "
                             "--cfg=smpi/host-speed:1Gf "
                             "--cfg=smpi/wtime:0 --log=root.thres:error --cfg=smpi/{}:{} {}",
                             ranks, platform, hosts, name_of(collective), simgrid_name, program),
                 timings);
      for (Timing& timing : timings) {
        std::vector<Timing>& alternatives = cases[{collective, timing.bytes}];
        alternatives.push_back(timing);
        if (mpi_library(library)
                .run_of(collective, nullptr, {ranks, 1.0 * timing.bytes}, ranks)
                .algorithm->name != name)
          continue;
        timing.algorithm = default_algorithm;
        alternatives.insert(alternatives.begin(), timing);
      }
    }
  }

  const auto is_shown = [](std::uint64_t bytes) { return std::countr_zero(bytes) % 3 == 2; };
  std::vector<Timing> shown;
  for (const auto& [key, alternatives] : cases) {
    if (is_shown(key.second)) shown.insert(shown.end(), alternatives.begin(), alternatives.end());
  }
  const Calibration calibration(network, shown);
  ChoiceScores scores;
  for (const auto& [key, alternatives] : cases) {
    if (is_shown(key.second) || alternatives.front().algorithm != default_algorithm) continue;
    AlgorithmQuery query{library, Level::fast, key.first, key.second};
    for (const Timing& alternative : alternatives) query.only.push_back(alternative.algorithm);
    AlgorithmChoice choice = choose_algorithms(network, first_nodes(ranks), calibration, query).front();
    choice.segment_bytes = 0;  // SimGrid's are built in
    scores.add(choice, alternatives);
  }
  scores.print();
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (argc != 4) {
    fmt::print(stderr, "usage: collective_choice_bench PLATFORM HOSTS PROGRAM\n");
    return 2;
  }
  sadvise::evaluate_in_simgrid(argv[1], argv[2], argv[3]);
}
