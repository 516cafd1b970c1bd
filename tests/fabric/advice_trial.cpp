#include "tests/fabric/advice_trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "advisor/decide/nodes/background_load.hpp"
#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"
#include "models/schedules/halo_grid.hpp"
#include "tests/fabric/experiments.hpp"

namespace sadvise::testing {
namespace {

/// The pattern's bytes, in simulated packets.
constexpr int packets_in_all = 128;
constexpr int packets_in_a_face = 16;
/// A node of another job waits for each message before it sends the next.
constexpr int others_window = 1;

using Rounds = std::vector<std::vector<JobMessage>>;

Network tree_view(const Network& real, double uplinks) {
  const Cluster& cluster = real.cluster;
  Topology tree;
  for (NodeId node = 0; node < cluster.nodes().size(); ++node) {
    tree.nodes.push_back(cluster.nodes()[node].name);
    tree.cables.push_back({{true, node}, cluster.leaf_of(node)});
  }
  const SwitchId root = tree.cables.back().upper + 1;
  for (SwitchId leaf = 0; leaf < root; ++leaf) {
    tree.switches.push_back(cluster.switches()[leaf].name);
    tree.cables.push_back({{false, leaf}, root});
  }
  tree.switches.emplace_back("root");
  const double mb_s = cluster.links().front().nominal_mb_s;
  Network view = Network::from_topology(tree, {.node_mb_s = mb_s, .uplink_mb_s = uplinks * mb_s});
  // The view gets the relative uncertainty of the dump. With a larger one, fewer of its gains would be clear.
  const Figure& known = cluster.links().front().seconds_per_byte;
  for (LinkId id = 0; id < view.cluster.links().size(); ++id) {
    Figure& cost = view.cluster.link(id).seconds_per_byte;
    cost.uncertainty = cost.value * known.uncertainty / known.value;
  }
  return view;
}

struct Occupancy {
  std::vector<NodeId> free;
  std::vector<SlurmJob> jobs;
  std::vector<RandomTraffic> traffic;
};

/// Jobs of 1 to 32 nodes come by Slurm's best fit and go at random. Each sends at a rate that the advisor is
/// not told.
Occupancy occupy(const Cluster& tree, std::mt19937& random) {
  Occupancy state{std::vector<NodeId>(tree.nodes().size())};
  std::iota(state.free.begin(), state.free.end(), 0);
  std::vector<std::vector<NodeId>> running;
  const auto make_room = [&](std::size_t wanted) {
    for (; state.free.size() < wanted; running.pop_back()) {
      std::swap(running[random() % running.size()], running.back());
      std::ranges::copy(running.back(), std::back_inserter(state.free));
    }
  };
  for (int arrival = 0; arrival < 200; ++arrival) {
    const auto size = static_cast<std::size_t>(std::exp2(random() % 506 / 100.0));
    make_room(size);
    std::vector<FreeNode> offered(state.free.size());
    std::ranges::transform(state.free, offered.begin(), [](NodeId node) { return FreeNode{node}; });
    const std::vector<NodeId>& taken = running.emplace_back(best_fit(tree, offered, size));
    std::erase_if(state.free, [&](NodeId node) { return std::ranges::binary_search(taken, node); });
  }
  make_room(tree.nodes().size() * 2 / 5);
  for (const std::vector<NodeId>& nodes : running) {
    state.jobs.push_back({.state = "RUNNING", .nodes = tree.names_of(nodes)});
    if (nodes.size() > 1)
      state.traffic.push_back({{nodes.begin(), nodes.end()}, (1 + random() % 50) / 100.0, others_window});
  }
  return state;
}

/// Recursive halving, then doubling, on a power of two of ranks.
Rounds allreduce(int ranks) {
  Rounds rounds;
  for (int distance = 1; distance < ranks; distance *= 2) {
    std::vector<JobMessage>& round = rounds.emplace_back();
    for (int rank = 0; rank < ranks; ++rank)
      round.push_back({rank, rank ^ distance, packets_in_all / (2 * distance)});
  }
  for (std::size_t back = rounds.size(); back > 0; --back) rounds.push_back(std::vector(rounds[back - 1]));
  return rounds;
}

Rounds alltoall(int ranks) {
  Rounds rounds(1);
  for (int shift = 1; shift < ranks; ++shift) {
    for (int rank = 0; rank < ranks; ++rank)
      rounds[0].push_back({rank, (rank + shift) % ranks, packets_in_all / ranks});
  }
  return rounds;
}

Rounds halo(int ranks) {
  Rounds rounds(1);
  int stride = ranks;
  for (const int side : halo_grid(ranks)) {
    stride /= side;
    for (int rank = 0; rank < ranks && side > 1; ++rank) {
      const int place = rank / stride % side;
      for (const int next : {place + 1, place + side - 1})
        rounds[0].push_back({rank, rank + (next % side - place) * stride, packets_in_a_face});
    }
  }
  return rounds;
}

Rounds program(Pattern pattern, const Placement& placement) {
  const int ranks = placement.ranks();
  Rounds rounds = (pattern == Pattern::allreduce  ? allreduce
                   : pattern == Pattern::alltoall ? alltoall
                                                  : halo)(ranks);
  for (std::vector<JobMessage>& round : rounds) {
    for (JobMessage& message : round) {
      message.from = placement.node_of_rank[message.from];
      message.to = placement.node_of_rank[message.to];
    }
  }
  return rounds;
}

/// Advice is followed only on a clear gain.
Placement advised(const Network& view, NodeQuery query, const std::vector<SlurmJob>& jobs) {
  const std::vector<double> load = background_load(view, jobs);
  query.background = load;
  const NodeChoice choice = choose_nodes(view, query);
  return (choice.clear_gain ? choice.advised : choice.baseline).placement;
}

bool spans_switches(const Cluster& cluster, const Placement& placement) {
  return std::ranges::any_of(placement.node_of_rank, [&](NodeId node) {
    return cluster.leaf_of(node) != cluster.leaf_of(placement.node_of_rank.front());
  });
}

}  // namespace

std::map<Pattern, std::vector<double>> advice_speedups(const AdviceTrial& trial,
                                                       std::span<const std::size_t> job_sizes,
                                                       unsigned states_per_size, unsigned first_seed) {
  std::map<Pattern, std::vector<double>> speedups;
  for (unsigned seed = first_seed; seed < first_seed + states_per_size; ++seed) {
    const Network real =
        Network::from_topology(generated(fmt::format("{} seed={}", trial.fabric, seed)), {}, trial.routing);
    const Network tree = tree_view(real, trial.uplinks);
    const SimulatedFabric fabric = simulated(real, {.channels = 4}, 8);
    std::mt19937 random(seed);
    for (const std::size_t size : job_sizes) {
      const Occupancy state = occupy(tree.cluster, random);
      NodeQuery query{.nodes = size, .candidates = state.free, .reorder = trial.reorder};
      query.baseline = choose_nodes(tree, query).baseline.placement.nodes();
      for (const Pattern pattern : {Pattern::allreduce, Pattern::alltoall, Pattern::halo3d}) {
        query.traffic = PatternTraffic{pattern};
        const Placement plain = advised(tree, query, state.jobs);
        const Placement informed = advised(real, query, state.jobs);
        if (!spans_switches(real.cluster, plain) || !spans_switches(real.cluster, informed)) continue;
        const auto cycles = [&](const Placement& placement) {
          return static_cast<double>(simulate_job(fabric, program(pattern, placement), state.traffic));
        };
        speedups[pattern].push_back(plain == informed ? 1 : cycles(plain) / cycles(informed));
      }
    }
  }
  return speedups;
}

double geometric_mean(const std::vector<double>& values) {
  return std::pow(std::reduce(values.begin(), values.end(), 1.0, std::multiplies{}), 1.0 / values.size());
}

}  // namespace sadvise::testing
