#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/core/advise_options.hpp"
#include "models/core/traffic.hpp"
#include "models/network/routing/routing_choice.hpp"

namespace sadvise::testing {

struct AdviceTrial {
  /// As `sadvise generate` takes it. Each state adds a seed of its own.
  std::string fabric;
  /// The rate that topology.conf's view gives a leaf's uplink, in links.
  double uplinks = 1;
  RoutingChoice routing;
  /// Without it, ranks stay in table order, as for a steered job.
  std::optional<Level> reorder;
};

/// A quarter of the uplinks have failed.
inline const AdviceTrial damaged_fat_tree{
    "fat-tree 32x4 nodes=8 failed=32", 4, {RoutingMethod::updown}, Level::exact};
inline const AdviceTrial torus{"torus 8x8 nodes=4", 4, {RoutingMethod::updown}, Level::exact};

/// By pattern, for each job: its simulated time with advice from the plain tree view, over that with advice
/// from the real graph. The tree view has every leaf under one root. About 60% of the nodes run other jobs,
/// which send too. Jobs that either advice keeps on one switch are left out.
std::map<Pattern, std::vector<double>> advice_speedups(const AdviceTrial& trial,
                                                       std::span<const std::size_t> job_sizes,
                                                       unsigned states_per_size, unsigned first_seed);

double geometric_mean(const std::vector<double>& values);

}  // namespace sadvise::testing
