// Node choice and rank order against Slurm's best fit, with SimGrid as the judge. An argument is the first
// seed.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "advisor/decide/background_load.hpp"
#include "advisor/decide/best_fit.hpp"
#include "advisor/decide/node_choice.hpp"
#include "models/schedules/halo_grid.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/shell.hpp"

namespace sadvise {
namespace {

constexpr std::size_t leaves = 16;
constexpr std::size_t nodes_per_leaf = 16;
constexpr std::size_t all_nodes = leaves * nodes_per_leaf;
constexpr double node_mb_s = 12500;
constexpr unsigned states_per_size = 3;

struct Setup {
  /// SimGrid's SMPI model has correction factors from TCP over Ethernet: it multiplies the latency of a large
  /// message by 11.6. Its CM02 model shares links in the same way, and takes their figures as they are.
  const char* model = "SMPI";
  double oversubscription = 4;

  double uplink_mb_s() const { return node_mb_s * nodes_per_leaf / oversubscription; }
};
constexpr Setup setups[] = {{"SMPI", 4}, {"CM02", 4}, {"SMPI", 8}};

Network tree(double uplink_mb_s) {
  return Network::from_topology(testing::two_level_tree(std::vector(leaves, nodes_per_leaf)),
                                {.latency_us = 2, .node_mb_s = node_mb_s, .uplink_mb_s = uplink_mb_s});
}

/// A cluster at one moment.
struct State {
  Network truth;
  std::vector<NodeId> free = std::vector<NodeId>(all_nodes);
  std::vector<SlurmJob> jobs;
  /// Senders and receivers of the other jobs, in turn.
  std::vector<NodeId> flows;
};

/// Jobs of 1 to 32 nodes come by best fit and go at random, and leave about 40% of the nodes free.
void fill(State& state, std::mt19937& random) {
  const Cluster& cluster = state.truth.cluster;
  std::iota(state.free.begin(), state.free.end(), 0);
  std::vector<std::vector<NodeId>> running;
  const auto end_jobs_until_free = [&](std::size_t wanted) {
    while (state.free.size() < wanted) {
      std::swap(running[random() % running.size()], running.back());
      state.free.insert(state.free.end(), running.back().begin(), running.back().end());
      running.pop_back();
    }
  };
  for (int arrival = 0; arrival < 300; ++arrival) {
    const auto size = static_cast<std::size_t>(std::exp2(std::uniform_real_distribution(0.0, 5.05)(random)));
    end_jobs_until_free(size);
    std::vector<FreeNode> offered;
    for (const NodeId node : state.free) offered.push_back({node});
    running.push_back(best_fit(cluster, offered, size));
    std::erase_if(state.free, [&](NodeId node) { return std::ranges::binary_search(running.back(), node); });
  }
  end_jobs_until_free(all_nodes * 2 / 5);
  for (const std::vector<NodeId>& nodes : running) {
    state.jobs.push_back({.state = "RUNNING", .nodes = cluster.names_of(nodes)});
    // Each job has an intensity and partners of its own, which the advisor is not told.
    std::bernoulli_distribution sends(std::uniform_real_distribution(0.0, 0.6)(random));
    for (const NodeId node : nodes) {
      const NodeId partner = nodes[random() % nodes.size()];
      if (sends(random) && cluster.leaf_of(node) != cluster.leaf_of(partner))
        state.flows.insert(state.flows.end(), {node, partner});
    }
  }
}

/// 4% of all adapters, free or not, at a half or a quarter of their rate, and one uplink at a quarter.
void plant_faults(Network& network, const Setup& setup, std::mt19937& random) {
  std::vector<Node> nodes = network.cluster.nodes();
  std::ranges::shuffle(nodes, random);
  for (std::size_t index = 0; index < all_nodes * 4 / 100; ++index)
    testing::set_uplink_rate(network, nodes[index].name, node_mb_s / (index % 2 == 0 ? 2 : 4));
  testing::set_uplink_rate(network, network.cluster.switches()[random() % leaves].name,
                           setup.uplink_mb_s() / 4);
}

/// What the advisor knows: every rate with an error of 3%, and no verdicts.
Network probed(Network network, std::mt19937& random) {
  for (LinkId id = 0; id < network.cluster.links().size(); ++id) {
    Figure& figure = network.cluster.link(id).seconds_per_byte;
    figure = {figure.value * std::normal_distribution(1.0, 0.03)(random), figure.value * 0.03,
              Source::probed};
  }
  return network;
}

std::string platform_of(const Cluster& cluster) {
  std::string xml =
      "<?xml version='1.0'?><!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
      "<platform version='4.1'><zone id='cluster' routing='DijkstraCache'>\n";
  for (const Node& node : cluster.nodes()) xml += fmt::format("<host id='{}' speed='1Gf'/>\n", node.name);
  for (const Switch& each : cluster.switches()) xml += fmt::format("<router id='{}'/>\n", each.name);
  std::string routes;
  for (LinkId id = 0; id < cluster.links().size(); ++id) {
    const Link& link = cluster.links()[id];
    xml += fmt::format("<link id='l{}' bandwidth='{}Bps' latency='{}s'/>\n", id,
                       1 / link.seconds_per_byte.value, link.latency_seconds.value);
    routes += fmt::format("<route src='{}' dst='{}' symmetrical='NO'><link_ctn id='l{}'/></route>\n",
                          cluster.name_of(link.from), cluster.name_of(link.to), id);
  }
  return xml + routes + "</zone></platform>\n";
}

class Judge {
 public:
  explicit Judge(std::string model) : model_(std::move(model)) {
    testing::output_of(
        fmt::format("smpicc -O1 tests/bench/placement_job.c -o {} 2>&1", (folder_ / "job").string()));
  }

  double seconds(const State& state, const Placement& placement, const PatternTraffic& traffic) const {
    std::vector<NodeId> hosts = placement.node_of_rank;
    hosts.insert(hosts.end(), state.flows.begin(), state.flows.end());
    folder_.write("hosts", fmt::format("{}\n", fmt::join(state.truth.cluster.names_of(hosts), "\n")));
    folder_.write("platform.xml", platform_of(state.truth.cluster));
    return std::stod(testing::output_of(
        fmt::format("cd {} && smpirun -np {} -platform platform.xml -hostfile hosts --log=root.thres:error "
                    "--cfg=smpi/coll-selector:ompi "
                    "--cfg=smpi/simulate-computation:no --cfg=smpi/privatization:no --cfg=network/model:{} "
                    "./job {} {} {} {}",
                    (folder_ / "").string(), hosts.size(), model_, name_of(traffic.pattern),
                    placement.ranks(), traffic.bytes, fmt::join(halo_grid(placement.ranks()), " "))));
  }

  /// On the first nodes of an empty, healthy cluster whose uplinks have no limit.
  double ideal_seconds(std::size_t size, const PatternTraffic& traffic) {
    const auto [known, is_new] = ideal_seconds_.try_emplace({size, traffic.pattern});
    if (is_new) {
      const State ideal{tree(1000 * node_mb_s)};
      Placement placement{std::vector<NodeId>(size)};
      std::iota(placement.node_of_rank.begin(), placement.node_of_rank.end(), 0);
      known->second = seconds(ideal, placement, traffic);
    }
    return known->second;
  }

 private:
  std::string model_;
  testing::ScratchFolder folder_;
  std::map<std::pair<std::size_t, Pattern>, double> ideal_seconds_;
};

double geometric_mean(const std::vector<double>& values) {
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values.size()));
}

void run(Judge& judge, const Setup& setup, bool faults, unsigned seed) {
  std::map<Pattern, std::vector<double>> speedups;
  std::vector<double> all;
  std::vector<double> ceilings;
  std::size_t changed = 0;
  for (const std::size_t size : {8, 12, 16, 24, 32, 48, 64}) {
    for (unsigned repeat = 0; repeat < states_per_size; ++repeat) {
      std::mt19937 random(seed++);
      State state{tree(setup.uplink_mb_s())};
      fill(state, random);
      if (faults) plant_faults(state.truth, setup, random);
      const Network known = probed(state.truth, random);
      const std::vector<double> load = background_load(known.cluster, state.jobs);
      for (const Pattern pattern : {Pattern::allreduce, Pattern::alltoall, Pattern::halo3d}) {
        const PatternTraffic traffic{pattern};
        const NodeChoice choice = choose_nodes(known, {size, 1, state.free, traffic, load, Level::exact});
        const double baseline = judge.seconds(state, choice.baseline.placement, traffic);
        // Advice is followed only on a clear gain.
        const double speedup =
            choice.clear_gain ? baseline / judge.seconds(state, choice.advised.placement, traffic) : 1;
        ceilings.push_back(baseline / judge.ideal_seconds(size, traffic));
        if (speedup < 0.95)
          fmt::print("  slower: {} on {} nodes, seed {}: {:.2f}x, predicted {:.2f}x\n", name_of(pattern),
                     size, seed - 1, speedup, choice.baseline.seconds.value / choice.advised.seconds.value);
        changed += choice.clear_gain ? 1 : 0;
        speedups[pattern].push_back(speedup);
        all.push_back(speedup);
      }
    }
  }
  fmt::print("{:6} {:>5}:1 {:8}", setup.model, setup.oversubscription, faults ? "planted" : "none");
  for (const auto& [pattern, values] : speedups) fmt::print(" {:9.2f}", geometric_mean(values));
  fmt::print(" {:9.2f} {:9.2f} {:9.2f} {:5} of {}\n", geometric_mean(all), geometric_mean(ceilings),
             std::ranges::min(all), changed, all.size());
  std::fflush(stdout);
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  fmt::print(
      "Simulated speed-up over best fit (geometric means)\n{:6} {:7} {:8} {:>9} {:>9} {:>9} {:>9} {:>9} "
      "{:>9} "
      "{:>11}\n",
      "model", "uplinks", "faults", "allreduce", "alltoall", "halo3d", "all", "ceiling", "worst", "advised");
  for (const sadvise::Setup& setup : sadvise::setups) {
    sadvise::Judge judge(setup.model);
    for (const bool faults : {false, true}) run(judge, setup, faults, argc > 1 ? std::stoul(argv[1]) : 101);
  }
}
