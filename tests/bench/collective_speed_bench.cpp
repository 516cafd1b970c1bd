// How long the evaluator and the choice of algorithms take, beside routing every message of one hypercube
// exchange one by one.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "advisor/decide/algorithms/algorithms.hpp"
#include "advisor/decide/algorithms/call_rules.hpp"
#include "advisor/decide/algorithms/hints.hpp"
#include "advisor/decide/algorithms/timing_plan.hpp"
#include "models/schedules/evaluator.hpp"
#include "models/schedules/shapes.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

/// A job on nodes drawn at random from a cluster with leaves of 20, in the order of their names.
struct Job {
  Job(std::size_t cluster_nodes, std::size_t job_nodes, std::size_t tasks_per_node = 1)
      : network(Network::from_topology(
            testing::two_level_tree(std::vector<std::size_t>(cluster_nodes / 20, 20)))) {
    std::vector<NodeId> all(cluster_nodes);
    std::iota(all.begin(), all.end(), 0);
    std::vector<NodeId> nodes;
    std::sample(all.begin(), all.end(), std::back_inserter(nodes), job_nodes, std::mt19937(1));
    placement = Placement::blocks(nodes, tasks_per_node);
  }

  Network network;
  Placement placement;
};

void route_one_exchange_message_by_message(benchmark::State& state) {
  const Job job(5000, 2048);
  const std::vector<NodeId>& nodes = job.placement.node_of_rank;
  for ([[maybe_unused]] auto iteration : state) {
    for (const Message& message : shapes::doubling(nodes.size()))
      benchmark::DoNotOptimize(job.network.route(nodes[message.from], nodes[message.to]));
  }
}

void all_choices_for_2048_nodes(benchmark::State& state) {
  const Job job(5000, 2048);
  std::vector<Timing> timings;
  if (state.range(0) != 0)
    timings = plan_timings(job.network, job.placement, {}, "openmpi-4.1", {.seconds = 60});
  const Calibration calibration(job.network, timings);
  state.counters["timings"] = timings.size();
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(
        choose_algorithms(job.network, job.placement, calibration, {.level = Level::fast}));
}

void hints_for_2048_nodes(benchmark::State& state, Level level) {
  const Job job(5000, 2048, state.range(0));
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(choose_hints(job.network, job.placement, {}, {level, {"openmpi-4.1"}}));
}

void call_table_for_2048_nodes(benchmark::State& state, const char* library) {
  const Job job(5000, 2048, state.range(0));
  std::vector<Timing> timings;
  if (state.range(1) != 0) {
    const Job probe(5000, 32, state.range(0));
    timings = plan_timings(probe.network, probe.placement, {}, library, {.seconds = 600});
  }
  const Calibration calibration(job.network, timings);
  state.counters["timings"] = timings.size();
  for ([[maybe_unused]] auto iteration : state) {
    CallPricer pricer(job.network, job.placement);
    state.counters["rules"] =
        choose_call_table(job.network, job.placement, pricer, calibration, mpi_library(library), Level::fast)
            .rules.size();
  }
}

void predict(benchmark::State& state, Pattern pattern) {
  const Job job(5000 * state.range(0) / 256, state.range(0));
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(predict_seconds(job.network, job.placement, PatternTraffic{pattern}));
}

BENCHMARK(route_one_exchange_message_by_message);
BENCHMARK(all_choices_for_2048_nodes)->ArgName("calibrated")->Arg(0)->Arg(1);
BENCHMARK_CAPTURE(hints_for_2048_nodes, fast, Level::fast)->ArgName("tasks_per_node")->Arg(1)->Arg(8);
BENCHMARK_CAPTURE(call_table_for_2048_nodes, openmpi5, "openmpi-5.0")
    ->ArgNames({"tasks_per_node", "calibrated"})
    ->ArgsProduct({{1, 8, 128}, {0, 1}});
BENCHMARK_CAPTURE(predict, allreduce, Pattern::allreduce)->ArgName("nodes")->Arg(256)->Arg(2560);
BENCHMARK_CAPTURE(predict, alltoall, Pattern::alltoall)->ArgName("nodes")->Arg(256)->Arg(2560);
BENCHMARK_CAPTURE(predict, halo3d, Pattern::halo3d)->ArgName("nodes")->Arg(256)->Arg(2560);

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
