// Routings, queueing models and advice on real graphs, with the flit simulator as the reference. Arguments
// name the parts to run: relays, cube, congestion, advice.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <set>

#include "tests/fabric/advice_trial.hpp"
#include "tests/fabric/experiments.hpp"

namespace sadvise::testing {
namespace {

/// A geometric mean over `seeds` fabrics. Without a root, the best is chosen.
void print_relays(const std::string& fabric, unsigned seeds, const std::string& root, int channels) {
  std::vector<double> plain;
  std::vector<double> one_path;
  std::vector<double> rotation;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    const auto load = [&](RoutingMethod method) {
      return saturation_load(routed(fmt::format("{} nodes=4 seed={}", fabric, seed), method, root), channels,
                             20'000);
    };
    plain.push_back(load(RoutingMethod::updown));
    one_path.push_back(load(RoutingMethod::in_transit) / plain.back());
    rotation.push_back(load(RoutingMethod::in_transit_rotation) / plain.back());
  }
  fmt::print("{:14} {:5} {:8} {:8.4f} {:10.2f}x {:6.2f}x {:10.2f}x\n", fabric, root.empty() ? "best" : root,
             channels, geometric_mean(plain), geometric_mean(one_path), std::ranges::min(one_path),
             geometric_mean(rotation));
}

void relays() {
  fmt::print(
      "\nSimulated saturation throughput of up*/down*, in flits a node and cycle, and the gain by relays\n"
      "{:14} {:5} {:>8} {:>8} {:>11} {:>7} {:>11}\n",
      "fabric", "root", "channels", "updown", "in-transit", "least", "in rotation");
  for (const char* fabric : {"irregular 64", "irregular 32", "irregular 16"}) {
    for (const char* root : {"s0", ""}) print_relays(fabric, 3, root, 1);
  }
  print_relays("torus 8x8", 1, "s0", 1);
  print_relays("irregular 64", 3, "", 4);
}

void cube() {
  fmt::print(
      "\nThe hypercube model's worst error at 20, 40 and 60% of simulated saturation, with 3 channels\n"
      "{:>10} {:>5} {:>10} {:>8} {:>9} {:>10}\n",
      "dimensions", "flits", "broadcasts", "unicast", "broadcast", "saturation");
  for (int dimensions = 4; dimensions <= 8; ++dimensions) {
    for (const int flits : {32, 64}) {
      for (const double share : {0.01, 0.1}) {
        const CubeErrors errors =
            cube_errors({dimensions, flits, 3, share}, std::max(1000, 160'000 >> dimensions));
        fmt::print("{:10} {:5} {:10} {:+7.1f}% {:+8.1f}% {:9.2f}x\n", dimensions, flits, share,
                   100 * errors.unicast, 100 * errors.broadcast, errors.saturation_ratio);
      }
    }
  }
}

void congestion() {
  fmt::print(
      "\nThe evaluator's error for one packet, at 20, 40 and 60% of simulated saturation\n{:24} {:>23} "
      "{:>23}\n",
      "fabric", "wormhole", "fair");
  for (const char* fabric : {"fat-tree 8x4 nodes=8", "torus 8x8"}) {
    std::string wormhole;
    std::string fair;
    for (const CongestionErrors& errors : congestion_errors(fabric, RoutingMethod::updown, 30'000)) {
      wormhole += fmt::format("{:+7.1f}%", 100 * errors.wormhole);
      fair += fmt::format("{:+7.1f}%", 100 * errors.fair);
    }
    fmt::print("{:24}{}{}\n", fabric, wormhole, fair);
  }
}

void print_advice(const AdviceTrial& trial) {
  fmt::print("{:34} {:10} {:7}", trial.fabric, name_of(trial.routing.congestion),
             trial.reorder ? "chosen" : "table");
  std::vector<double> all;
  for (const auto& [pattern, speedups] :
       advice_speedups(trial, std::array<std::size_t, 3>{16, 32, 64}, 6, 101)) {
    fmt::print(" {:9.2f}", geometric_mean(speedups));
    all.insert(all.end(), speedups.begin(), speedups.end());
  }
  fmt::print(" {:6.2f} {:6.2f} {:5}\n", geometric_mean(all), std::ranges::min(all), all.size());
}

void advice() {
  fmt::print(
      "\nSimulated speed-up of advice from the real graph over advice from the tree view (geometric means)\n"
      "{:34} {:10} {:7} {:>9} {:>9} {:>9} {:>6} {:>6} {:>5}\n",
      "fabric", "congestion", "order", "allreduce", "alltoall", "halo3d", "all", "worst", "jobs");
  for (AdviceTrial trial : {damaged_fat_tree, torus}) {
    for (const CongestionModel congestion : {CongestionModel::fair, CongestionModel::wormhole}) {
      for (const std::optional<Level> reorder : {std::optional(Level::exact), std::optional<Level>()}) {
        trial.routing.congestion = congestion;
        trial.reorder = reorder;
        print_advice(trial);
      }
    }
  }
}

}  // namespace
}  // namespace sadvise::testing

int main(int argc, char** argv) {
  using namespace sadvise::testing;
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  const std::set<std::string> wanted(argv + 1, argv + argc);
  for (const auto& [name, part] :
       {std::pair{"relays", &relays}, {"cube", &cube}, {"congestion", &congestion}, {"advice", &advice}}) {
    if (wanted.empty() || wanted.contains(name)) part();
  }
}
