#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "models/core/placement.hpp"
#include "models/network/graph/network.hpp"
#include "models/network/queueing/wormhole.hpp"
#include "models/schedules/ancestor_paths.hpp"

namespace sadvise {

/// Sums over a range of indexes of which few are in use at a time, so that clearing costs only those.
class SparseSums {
 public:
  explicit SparseSums(std::size_t size = 0) : sums_(size, unused) {}

  /// Returns the new sum. Amounts are never negative.
  double add(std::uint32_t index, double amount) {
    double& sum = sums_[index];
    if (sum < 0) {
      used_.push_back(index);
      return sum = amount;
    }
    return sum += amount;
  }

  /// Hands each index in use and its sum to `visit`, and clears them.
  template <class Visit>
  void drain(Visit visit) {
    for (const std::uint32_t index : used_) {
      visit(index, sums_[index]);
      sums_[index] = unused;
    }
    used_.clear();
  }

  void clear() {
    drain([](std::uint32_t, double) {});
  }
  void grow() { sums_.push_back(unused); }

 private:
  static constexpr double unused = -1;

  std::vector<double> sums_;
  std::vector<std::uint32_t> used_;
};

struct LinkLoad {
  LinkId link = 0;
  double size = 0;
};

/// Routes the traffic between a job's ranks into loads on links. Traffic is summed per node and per path
/// between switches before it meets a link, and each path is looked up once. A node with several access links
/// spreads its traffic equally over them.
class LinkLoads {
 public:
  /// One of the job's nodes.
  struct Host {
    NodeId node = 0;
    Rank leader = 0;
    Rank ranks = 0;
    /// Hosts on the same leaf switches are in one group and share routes, unless the routing tells their
    /// adapters apart.
    std::uint32_t group = 0;
    Estimate access_latency_seconds;
    std::span<const LinkId> uplinks;
  };

  struct Loads {
    /// Valid until the next `take`.
    std::span<const LinkLoad> links;
    /// Of the longest route.
    Estimate latency_seconds;
    /// The slowdown by contention, of the route that has the most.
    double queueing = 1;
  };

  /// `contention` is by link, or empty. It must outlive this.
  LinkLoads(const Network& network, const Placement& placement, std::span<const Contention> contention = {});

  const std::vector<Host>& hosts() const { return hosts_; }
  std::uint32_t host_of(Rank rank) const { return host_of_rank_[rank]; }

  /// Two nodes that no switch joins are an Error.
  void add(Rank from, Rank to, double size);
  /// `size` from every rank to every other. With tree routing its work grows with the nodes, not with their
  /// pairs, and the loads between switches are exact if the tree is regular. With another it grows with the
  /// pairs of switches at most, and the loads are exact.
  void add_all_pairs(double size);

  /// What was added since the last call.
  Loads take();

 private:
  struct HostGroup {
    /// Its first and its last host.
    std::uint32_t host = 0;
    std::uint32_t other_host = 0;
    double ranks = 0;
    /// The sum of the squares of its hosts' ranks: the pairs that stay inside a node.
    double pairs_inside_hosts = 0;
  };

  /// The links of a route except its first and last, as a range of `path_links_`.
  struct Path {
    std::size_t begin = 0;
    std::size_t end = 0;
    Estimate latency_seconds;
  };

  /// A route in two halves, the upward links and the downward. Path 0 is empty.
  struct RouteHalves {
    std::uint32_t up = 0;
    std::uint32_t down = 0;
  };

  RouteHalves look_up(const Host& from, const Host& to);
  RouteHalves halves_between(const Host& from, const Host& to);
  /// Returns the route's latency in seconds.
  double add_between_switches(const Host& from, const Host& to, double size);
  void add_queueing(const Host& from, const Host& to, RouteHalves halves);
  void move_paths_to_links();
  void add_pairs_of_graph(double size);
  void add_pairs_of_tree(double size);
  void add_pairs_across(std::span<const std::uint32_t> groups, std::span<const double> amounts);

  const Network& network_;
  bool routes_as_tree_;
  std::span<const Contention> contention_;
  std::vector<Host> hosts_;
  std::vector<std::uint32_t> host_of_rank_;
  std::vector<HostGroup> groups_;

  AncestorPaths ancestor_paths_;
  std::vector<Path> paths_;
  /// By path, if there is any.
  std::vector<Contention> path_contention_;
  Route path_links_;
  Route route_;
  /// In a regular tree, each half depends only on its own group and on the depth at which the route turns.
  std::vector<RouteHalves> halves_by_group_and_depth_;
  std::unordered_map<std::uint64_t, RouteHalves> halves_by_groups_;

  SparseSums sent_by_host_;
  SparseSums received_by_host_;
  SparseSums on_path_;
  SparseSums on_link_;
  Estimate latency_seconds_;
  double queueing_ = 1;
  std::vector<LinkLoad> taken_;
};

}  // namespace sadvise
