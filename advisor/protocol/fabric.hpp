#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/core/text_file.hpp"
#include "models/network/routing/routing_choice.hpp"

namespace sadvise::protocol {

struct ImportRoutes {
  static constexpr const char* path = "/v1/import/routes";
  using Reply = Done;

  TextFile file;
};

/// A link under uniform traffic.
struct LoadedLink {
  std::string from;
  std::string to;
  /// The port of `from` that the link leaves by, if a fabric dump gave it.
  std::optional<std::uint32_t> port;
  /// The traffic on the link as a multiple of its rate, when every node sends at full rate.
  double load = 0;
};

struct AlternativeRouting {
  RoutingMethod routing = RoutingMethod::tree;
  std::optional<std::string> root;
  double mean_hops = 0;
  double throughput_bound = 0;
  bool deadlock_free = false;
  /// Its throughput bound over that of the routing asked about.
  double gain = 1;
};

struct PathRow {
  std::vector<std::string> switches;
  /// Indexes into `switches`: where a host relays the packet.
  std::vector<std::size_t> in_transit;
};

/// The figures are those of RouteFigures.
struct RouteReport {
  RoutingMethod routing = RoutingMethod::tree;
  std::optional<std::string> root;
  double mean_hops = 0;
  double longest_hops = 0;
  double mean_traffic_hops = 0;
  double shortest_share = 0;
  double mean_in_transit = 0;
  double covered_share = 0;
  double throughput_bound = 0;
  bool deadlock_free = false;
  /// The switches of a circle of links that may wait for each other.
  std::vector<std::string> deadlock_cycle;
  std::vector<LoadedLink> busiest_links;
  std::vector<AlternativeRouting> alternatives;
  /// Sentences for people.
  std::vector<std::string> notes;
  std::optional<std::vector<PathRow>> paths;
};

/// What `model hypercube` prints. Past saturation it has no latencies.
struct HypercubeReport {
  std::optional<double> unicast_cycles;
  std::optional<double> broadcast_cycles;
  bool saturated = false;
  double saturation_rate = 0;
};

struct ReportRoutes {
  static constexpr const char* path = "/v1/routes";
  using Reply = RouteReport;

  /// Absent and empty mean the site's.
  std::optional<RoutingMethod> routing;
  std::string root;
  bool paths = false;
};

}  // namespace sadvise::protocol
