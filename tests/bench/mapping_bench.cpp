// Rank order beside Scotch: time and memory at Leonardo's size, and hop-bytes on recorded traffic.

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>
#include <numeric>
#include <random>
#include <sstream>

#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/nodes/switch_tree.hpp"
#include "advisor/decide/order/rank_order.hpp"
#include "advisor/decide/order/traffic_graph.hpp"
#include "advisor/formats/measurements/traffic_file.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "models/schedules/shapes.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/shell.hpp"

namespace sadvise {
namespace {

TextFile data(const std::string& name) { return read_text_file(testing::shared_data(name).value()); }

double hop_bytes(const Network& network, const Placement& placement, const TrafficMatrix& matrix) {
  double total = 0;
  for (const auto& [from, to, bytes] : matrix.transfers)
    total += bytes * static_cast<double>(
                         network.route(placement.node_of_rank[from], placement.node_of_rank[to]).size());
  return total;
}

std::string scotch_graph(const TrafficMatrix& matrix) {
  const TrafficGraph graph(matrix, 1);
  double total = 0;
  for (const Transfer& transfer : matrix.transfers) total += transfer.bytes;
  std::string lines;
  std::size_t arcs = 0;
  for (Rank rank = 0; rank < graph.size(); ++rank) {
    arcs += graph.edges_of(rank).size();
    lines += std::to_string(graph.edges_of(rank).size());
    // Scotch adds weights up in 32 bits.
    for (const auto& [to, bytes] : graph.edges_of(rank))
      lines += fmt::format(" {} {}", 1 + std::lround(bytes / total * 1e7), to);
    lines += '\n';
  }
  return fmt::format("0\n{} {}\n0 010\n{}", graph.size(), arcs, lines);
}

/// The slots of `placement`, as a part of the smallest regular tree that holds them. Every hop costs the
/// same.
std::string scotch_target(const Cluster& cluster, const Placement& placement) {
  const SwitchTree tree(cluster);
  std::map<std::vector<std::size_t>, std::map<std::size_t, std::size_t>> place_of_child;
  std::vector<std::vector<std::size_t>> addresses;
  std::vector<std::size_t> widths;
  for (Rank slot = 0; slot < placement.ranks(); ++slot) {
    const NodeId node = placement.node_of_rank[slot];
    std::vector<std::size_t> way{slot, node};
    for (SwitchId above = cluster.leaf_of(node); tree.parent[above]; above = *tree.parent[above])
      way.push_back(above);
    std::ranges::reverse(way);
    widths.resize(way.size(), 1);
    std::vector<std::size_t>& address = addresses.emplace_back();
    for (const std::size_t step : way) {
      auto& places = place_of_child[address];
      const std::size_t place = places.try_emplace(step, places.size()).first->second;
      widths[address.size()] = std::max(widths[address.size()], place + 1);
      address.push_back(place);
    }
  }
  std::string terminals;
  for (const std::vector<std::size_t>& address : addresses) {
    std::size_t terminal = 0;
    for (std::size_t depth = 0; depth < widths.size(); ++depth)
      terminal = terminal * widths[depth] + address[depth];
    terminals += fmt::format(" {}", terminal);
  }
  std::erase(widths, 1);
  const std::string regular = fmt::format("tleaf {} {} 2\n", widths.size(), fmt::join(widths, " 2 "));
  const bool is_whole =
      std::reduce(widths.begin(), widths.end(), std::size_t{1}, std::multiplies{}) == placement.ranks();
  return is_whole ? regular : fmt::format("sub {}{}\n{}", placement.ranks(), terminals, regular);
}

struct ScotchResult {
  Placement placement;
  double milliseconds = 0;
  /// It does not promise to fill every slot once.
  bool valid = false;
};

/// `slots` must list each subtree's nodes together if its tree is regular.
ScotchResult scotch(const Cluster& cluster, const Placement& slots, const TrafficMatrix& matrix) {
  const testing::ScratchFolder folder;
  const std::string log = testing::output_of(fmt::format(
      "scotch_gmap -b0 -cbq -Cd -vt {} {} {}", folder.write("graph", scotch_graph(matrix)).string(),
      folder.write("target", scotch_target(cluster, slots)).string(), (folder / "map").string()));
  ScotchResult result{slots, 1e3 * std::stod(log.substr(log.find("Mapping") + 7))};
  std::istringstream mapping(read_text_file(folder / "map").content);
  std::size_t count = 0;
  mapping >> count;
  for (std::size_t rank = 0, slot = 0; mapping >> rank >> slot;)
    result.placement.node_of_rank.at(rank) = slots.node_of_rank.at(slot);
  result.valid = std::ranges::is_permutation(result.placement.node_of_rank, slots.node_of_rank);
  return result;
}

/// Copies of a tree whose last switch is its root, under one root.
Topology copies_of(const Topology& one, std::uint32_t copies) {
  Topology all;
  const std::uint32_t below_root = one.switches.size() - 1;
  for (std::uint32_t copy = 0; copy < copies; ++copy) {
    for (Cable cable : one.cables) {
      cable.lower.index += cable.lower.is_node ? all.nodes.size() : all.switches.size();
      cable.upper = cable.upper == below_root ? copies * below_root : copy * below_root + cable.upper;
      all.cables.push_back(cable);
    }
    for (const std::string& name : one.nodes) all.nodes.push_back(fmt::format("c{}-{}", copy, name));
    for (SwitchId id = 0; id < below_root; ++id)
      all.switches.push_back(fmt::format("c{}-{}", copy, one.switches[id]));
  }
  all.switches.push_back(one.switches.back());
  return all;
}

TrafficMatrix halo_matrix(Rank ranks) {
  TrafficMatrix matrix{ranks};
  for (const Message& message : shapes::halo(ranks))
    matrix.transfers.push_back({message.from, message.to, 1e6});
  return matrix;
}

void speed(const Topology& leonardo) {
  fmt::print(
      "Choosing and ordering nodes, half of them free and 1% slow; the least of 15 processor times, in ms\n");
  std::map<Pattern, double> first_milliseconds;
  for (const std::uint32_t copies : {1, 10}) {
    Network network = Network::from_topology(copies_of(leonardo, copies));
    NodeQuery query{.nodes = 256 * copies, .reorder = Level::exact};
    std::mt19937 random(1);
    for (NodeId node = 0; node < network.cluster.nodes().size(); ++node) {
      if (random() % 2 == 0) query.candidates.push_back(node);
      if (random() % 100 == 0)
        network.cluster.link(network.cluster.nodes()[node].uplinks.front()).seconds_per_byte.value *= 4;
    }
    fmt::print("  {} of {}:", query.nodes, network.cluster.nodes().size());
    Placement advised;
    for (const Pattern pattern : {Pattern::allreduce, Pattern::alltoall, Pattern::halo3d}) {
      // alltoall keeps its block size, lest the library's choice of algorithm change with the scale.
      query.traffic = PatternTraffic{pattern, (pattern == Pattern::alltoall ? 4 * copies : 1) << 20U};
      double least = HUGE_VAL;
      for (int repeat = 0; repeat < 15; ++repeat) {
        const std::clock_t start = std::clock();
        advised = choose_nodes(network, query).advised.placement;
        least = std::min(least, 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
      }
      fmt::print(" {} {:.1f} ({:.1f}x),", name_of(pattern), least,
                 least / first_milliseconds.try_emplace(pattern, least).first->second);
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print(" peak {} MB; Scotch, halo3d order alone, {:.1f}\n", usage.ru_maxrss / 1000,
               scotch(network.cluster, advised, halo_matrix(query.nodes)).milliseconds);
  }
}

TrafficMatrix shuffled(TrafficMatrix matrix, unsigned seed) {
  std::vector<Rank> name(matrix.ranks);
  std::iota(name.begin(), name.end(), 0);
  std::ranges::shuffle(name, std::mt19937(seed));
  for (Transfer& transfer : matrix.transfers)
    transfer = {name[transfer.from], name[transfer.to], transfer.bytes};
  return matrix;
}

struct Target {
  const Network* network = nullptr;
  Placement slots;
};

/// The first order is the given one, and the others are shuffled.
void compare_with_scotch(const std::string& label, const std::vector<Target>& targets, unsigned orders) {
  for (const char* program : {"amg", "cg"}) {
    const TrafficMatrix given = read_traffic(data(fmt::format("traffic/{}-64.size.csv", program)));
    std::vector<double> ratios;
    std::array<double, 2> saved{};
    for (const auto& [network, slots] : targets) {
      for (unsigned seed = 0; seed < orders; ++seed) {
        const TrafficMatrix matrix = seed == 0 ? given : shuffled(given, seed);
        const double ours = hop_bytes(
            *network, choose_order(*network, {slots, matrix, Level::fast}).advised.placement, matrix);
        saved[seed == 0 ? 0 : 1] += 100 * (1 - ours / hop_bytes(*network, slots, matrix)) /
                                    static_cast<double>(targets.size() * (seed == 0 ? 1 : orders - 1));
        if (const ScotchResult peer = scotch(network->cluster, slots, matrix); peer.valid)
          ratios.push_back(ours / hop_bytes(*network, peer.placement, matrix));
      }
    }
    fmt::print("  {:32} {:4} {:6.3f} {:6.3f} {:4} of {:<4} {:6.1f}% {:8.1f}%\n", label, program,
               std::reduce(ratios.begin(), ratios.end()) / static_cast<double>(ratios.size()),
               ratios.empty() ? NAN : std::ranges::max(ratios), ratios.size(), targets.size() * orders,
               saved[0], saved[1]);
  }
}

void quality(const Network& leonardo, const std::vector<Placement>& allocations) {
  fmt::print(
      "\nHop-bytes over Scotch's, and the share saved on Slurm's order\n  {:37} {:>6} {:>6} {:>12} {:>7} "
      "{:>9}\n",
      "", "mean", "worst", "Scotch valid", "given", "shuffled");
  using Shape = std::array<std::size_t, 3>;
  for (const auto& [leaves, nodes, tasks] :
       {Shape{4, 16, 1}, Shape{8, 8, 1}, Shape{16, 4, 1}, Shape{4, 4, 4}}) {
    const Network network = Network::from_topology(testing::two_level_tree(std::vector(leaves, nodes)));
    std::vector<NodeId> all(leaves * nodes);
    std::iota(all.begin(), all.end(), 0);
    compare_with_scotch(fmt::format("{} leaves x {} nodes x {} tasks", leaves, nodes, tasks),
                        {{&network, Placement::blocks(all, tasks)}}, 6);
  }
  std::vector<Target> real;
  for (const Placement& allocation : allocations) {
    if (allocation.ranks() == 64) real.push_back({&leonardo, allocation});
  }
  compare_with_scotch("Leonardo's jobs of 64 nodes", real, 2);
}

void real_allocations(const Network& leonardo, const std::vector<Placement>& allocations) {
  fmt::print(
      "\nOrder alone on Leonardo's {} allocations: bytes between switches, and the model's own prediction\n",
      allocations.size());
  const auto between_switches = [&](const Placement& placement, const Traffic& traffic) {
    const std::vector<double> bytes = link_bytes(leonardo, placement, traffic);
    double total = 0;
    for (LinkId id = 0; id < bytes.size(); ++id)
      total += leonardo.cluster.links()[id].is_access() ? 0 : bytes[id];
    return total;
  };
  for (const Pattern pattern : {Pattern::allreduce, Pattern::ring, Pattern::halo3d}) {
    std::size_t reordered = 0;
    double log_speedup = 0;
    double before = 0;
    double after = 0;
    for (const Placement& allocation : allocations) {
      const RankOrder order = choose_order(leonardo, {allocation, PatternTraffic{pattern}});
      reordered += order.clear_gain ? 1 : 0;
      log_speedup += std::log(order.baseline.seconds.value / order.advised.seconds.value);
      before += between_switches(allocation, PatternTraffic{pattern});
      after += between_switches(order.advised.placement, PatternTraffic{pattern});
    }
    fmt::print("  {:10} {:5.1f}% fewer bytes, predicted {:.2f}x, a clear gain in {}\n", name_of(pattern),
               100 * (1 - after / before), std::exp(log_speedup / static_cast<double>(allocations.size())),
               reordered);
  }
}

}  // namespace
}  // namespace sadvise

int main() {
  using namespace sadvise;
  if (!testing::shared_data("leonardo") || !testing::shared_data("traffic")) {
    fmt::print("Skipped: the public data sets are not beside the checkout.\n");
    return 0;
  }
  const Topology topology = read_topology(data("leonardo/topology.conf"));
  speed(topology);
  const Network leonardo = Network::from_topology(topology);
  std::vector<Placement> allocations;
  const TextFile lists = data("leonardo/allocations.txt");
  for (const Line& line : lines_of(lists)) {
    if (!line.text.empty()) allocations.push_back({leonardo.cluster.ids_of(expand_hostlist(line.text))});
  }
  quality(leonardo, allocations);
  real_allocations(leonardo, allocations);
}
