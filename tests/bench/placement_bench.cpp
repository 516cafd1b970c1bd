// Node choice and rank order against Slurm's best fit, with SimGrid as the reference, for jobs that say
// nothing and for jobs that name their pattern. An argument is the first seed.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "advisor/decide/nodes/background_load.hpp"
#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/order/rank_order.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"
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

class SimGridRunner {
 public:
  explicit SimGridRunner(std::string model) : model_(std::move(model)) {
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

/// What the advisor is told and may change. Without words, an order depends on the MPI functions that the
/// program links: those of every pattern, or only those of its own.
enum class AdviceKind { nodes, order_linking_all, order_linking_own, known_pattern };

const char* text_of(AdviceKind kind) {
  return std::array{"no words, nodes", "+ order, links all", "+ order, links own", "pattern=, with order"}.at(
      static_cast<std::size_t>(kind));
}

struct Placements {
  Placement baseline;
  std::map<AdviceKind, Placement> advised;
};

/// Advice is followed only on a clear gain. As in the daemon, a job without words gets its nodes for the
/// default pattern in Slurm's order, whatever it does, and then an order that ignores the other jobs' load.
Placements advise(const Network& known, const State& state, std::size_t size, const PatternTraffic& traffic) {
  const auto followed = [](const auto& advice) {
    return (advice.clear_gain ? advice.advised : advice.baseline).placement;
  };
  const std::vector<double> load = background_load(known.cluster, state.jobs);
  const NodeChoice unasked = choose_nodes(known, {size, 1, state.free, PatternTraffic{}, load});
  const auto ordered = [&](const std::vector<Pattern>& linked) {
    return followed(choose_order(known, {.placement = followed(unasked),
                                         .traffic = PatternTraffic{linked.front()},
                                         .possible_patterns = linked}));
  };
  const std::vector<Pattern> own = traffic.pattern == Pattern::halo3d
                                       ? std::vector{Pattern::ring, Pattern::halo3d}
                                       : std::vector{traffic.pattern};
  return {unasked.baseline.placement,
          {{AdviceKind::nodes, followed(unasked)},
           {AdviceKind::order_linking_all, ordered({all_patterns.begin(), all_patterns.end()})},
           {AdviceKind::order_linking_own, ordered(own)},
           {AdviceKind::known_pattern,
            followed(choose_nodes(known, {size, 1, state.free, traffic, load, Level::exact}))}}};
}

constexpr double clearly_slower = 0.95;

/// One hexadecimal digit a rank.
std::string leaves_of(const Placement& placement) {
  std::string digits;
  for (const NodeId node : placement.node_of_rank) digits += fmt::format("{:x}", node / nodes_per_leaf);
  return digits;
}

struct Results {
  std::map<Pattern, std::vector<double>> speedups;
  std::size_t changed = 0;
};

void print_row(const Setup& setup, bool faults, AdviceKind kind, const Results& results, double ceiling) {
  const auto print_cell = [](const std::vector<double>& values) {
    fmt::print(" {:5.2f} ({:.2f})", geometric_mean(values), std::ranges::min(values));
  };
  std::vector<double> all;
  fmt::print("{:5} {:>5}:1 {:7} {:21}", setup.model, setup.oversubscription, faults ? "planted" : "none",
             text_of(kind));
  for (const auto& [pattern, values] : results.speedups) {
    print_cell(values);
    all.insert(all.end(), values.begin(), values.end());
  }
  print_cell(all);
  fmt::print(" {:7.2f} {:3} of {} {:6}\n", ceiling, results.changed, all.size(),
             std::ranges::count_if(all, [](double speedup) { return speedup < clearly_slower; }));
  std::fflush(stdout);
}

/// Adds each advice's speed-up to `results`, and returns the baseline's seconds.
double simulate_case(const SimGridRunner& simulator, const State& state, const Placements& placements,
                     const PatternTraffic& traffic, unsigned seed, std::map<AdviceKind, Results>& results) {
  std::map<std::vector<NodeId>, double> simulated;
  const auto seconds = [&](const Placement& placement) {
    const auto [entry, is_new] = simulated.try_emplace(placement.node_of_rank);
    if (is_new) entry->second = simulator.seconds(state, placement, traffic);
    return entry->second;
  };
  for (const auto& [kind, placement] : placements.advised) {
    const double speedup = seconds(placements.baseline) / seconds(placement);
    results[kind].speedups[traffic.pattern].push_back(speedup);
    results[kind].changed += placement == placements.baseline ? 0 : 1;
    if (speedup < clearly_slower) {
      fmt::print(
          "  slower: {} on {} nodes, seed {}, {}: {:.2f}x\n    leaves by rank, Slurm:   {}\n           "
          "         advised: {}\n",
          name_of(traffic.pattern), placement.ranks(), seed, text_of(kind), speedup,
          leaves_of(placements.baseline), leaves_of(placement));
    }
  }
  return seconds(placements.baseline);
}

void run(SimGridRunner& simulator, const Setup& setup, bool faults, unsigned seed) {
  std::map<AdviceKind, Results> results;
  std::vector<double> ceilings;
  for (const std::size_t size : {8, 12, 16, 24, 32, 48, 64}) {
    for (unsigned repeat = 0; repeat < states_per_size; ++repeat) {
      std::mt19937 random(seed++);
      State state{tree(setup.uplink_mb_s())};
      fill(state, random);
      if (faults) plant_faults(state.truth, setup, random);
      const Network known = probed(state.truth, random);
      for (const Pattern pattern : {Pattern::allreduce, Pattern::alltoall, Pattern::halo3d}) {
        const PatternTraffic traffic{pattern};
        const double baseline =
            simulate_case(simulator, state, advise(known, state, size, traffic), traffic, seed - 1, results);
        ceilings.push_back(baseline / simulator.ideal_seconds(size, traffic));
      }
    }
  }
  for (const auto& [kind, each] : results) print_row(setup, faults, kind, each, geometric_mean(ceilings));
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  fmt::print(
      "Simulated speed-up over best fit: geometric mean (worst case). Slower means by over 5%.\n"
      "{:5} {:7} {:7} {:21} {:>12} {:>12} {:>12} {:>12} {:>7} {:>9} {:>6}\n",
      "model", "uplinks", "faults", "advice", "allreduce", "alltoall", "halo3d", "all", "ceiling", "advised",
      "slower");
  for (const sadvise::Setup& setup : sadvise::setups) {
    sadvise::SimGridRunner simulator(setup.model);
    for (const bool faults : {false, true})
      run(simulator, setup, faults, argc > 1 ? std::stoul(argv[1]) : 101);
  }
}
