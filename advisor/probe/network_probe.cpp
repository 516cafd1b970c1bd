#include "advisor/probe/network_probe.hpp"

#include <chrono>
#include <iostream>
#include <thread>

#include "advisor/formats/measurements/probe_lines.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/probe/experiments.hpp"
#include "models/network/fit/probe_passes.hpp"

namespace sadvise::probe {
namespace {

/// From the start of one pass to that of the next, so that a short disturbance cannot cover both.
constexpr std::chrono::seconds least_pass_interval{1};

/// Rank 0 gets the observations of all ranks.
std::vector<Observation> run_round(const World& world, const ProbeRound& round, std::vector<char>& buffer) {
  std::string lines;
  wait_for_all();
  for (const Experiment& experiment : round) {
    for (const Observation& observation : run_experiment(world, experiment, buffer))
      lines += write_observation(observation) + '\n';
  }
  wait_for_all();
  std::vector<Observation> observations;
  for (const std::string& line : split_list(world.gathered(lines), '\n')) {
    if (auto observation = read_observation(line)) observations.push_back(std::move(*observation));
  }
  return observations;
}

}  // namespace

void probe_network(const World& world, const std::vector<ProbeRound>& rounds) {
  std::vector<char> buffer;
  ProbePasses passes(rounds);  // only rank 0's is used
  const auto print = [&](std::string_view line) {
    if (world.rank() == 0) std::cout << line << '\n' << std::flush;
  };
  // The command expects a progress line for each planned round, and most rounds run twice.
  std::size_t rounds_run = 0;
  std::size_t progress_lines = 0;
  for (auto earliest = std::chrono::steady_clock::now();;) {
    const std::vector<ProbeRound> pass =
        read_probe_plan(from_rank_zero(world.rank() == 0 ? write_probe_plan(passes.next_pass()) : ""));
    if (pass.empty()) break;
    std::this_thread::sleep_until(earliest);
    earliest = std::chrono::steady_clock::now() + least_pass_interval;
    for (const ProbeRound& round : pass) {
      for (const Observation& observation : run_round(world, round, buffer)) passes.add(observation);
      if (++rounds_run % 2 == 0 && progress_lines + 1 < rounds.size()) {
        print(probe_progress_line);
        ++progress_lines;
      }
    }
  }
  for (const Observation& observation : passes.observations()) print(write_observation(observation));
  for (; progress_lines < rounds.size(); ++progress_lines) print(probe_progress_line);
}

}  // namespace sadvise::probe
