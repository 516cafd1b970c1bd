#pragma once

#include <cstdint>
#include <map>

#include "models/network/fit/survey_index.hpp"
#include "models/network/graph/parts.hpp"

namespace sadvise {

/// Two costs within this factor count as the same. Chosen by judgement: above the variation between probes,
/// and below `suspect_slowdown`.
inline constexpr double same_cost_factor = 1.15;

/// By cable: the seconds per byte of the fastest transfer across it. The cable costs this at most.
using CostCeilings = std::map<CableId, double>;

struct RateEvidence {
  /// Of every cable that the survey crossed.
  CostCeilings ceilings;
  /// Those that got a rate, each with the other cables that explain the same transfers as well.
  std::map<CableId, std::vector<CableId>> bottlenecks;
};

/// Sets the rate of each cable that the survey shows to be the slowest of some route, and returns what it
/// shows of the others. A cable has one rate, that of its slower direction.
RateEvidence fit_link_rates(Network& network, const SurveyIndex& survey);

/// The seconds per byte of a node's access links taken together, with the source and age of the first.
Figure access_cost(const Cluster& cluster, NodeId node);

}  // namespace sadvise
