#pragma once

#include <map>

#include "models/network/fit/fit_rates.hpp"
#include "models/network/fit/fit_state.hpp"

// What one survey says of each cable, beside its peers.

namespace sadvise {

/// A node is suspect when large transfers take at least this many times as long as for its peers, by two
/// standard errors. Chosen by judgement: well above the variation between probes, and well below the factor
/// of 2 of a link that came up at half its speed.
inline constexpr double suspect_slowdown = 1.25;
/// The same for a cable between switches. It is higher, since other jobs' traffic shares such a cable.
inline constexpr double suspect_link_slowdown = 1.5;
/// The same for latency, with every partner. Chosen by judgement: two further switches on the way, which the
/// topology may not show, add up to about 100%.
inline constexpr double suspect_latency_factor = 2.5;
/// No slowdown is stated as higher. Beyond it, a part is as good as dead.
inline constexpr double max_slowdown = 1000;

enum class Grade {
  sound,
  /// It reads slow, but within the errors, or another cable may be the cause.
  unclear,
  faulty
};

inline Grade grade_of(Estimate slowdown, double threshold) {
  if (slowdown.value < threshold) return Grade::sound;
  return slowdown.value - 2 * slowdown.uncertainty >= threshold ? Grade::faulty : Grade::unclear;
}

struct Reading {
  Grade grade = Grade::sound;
  Shortfall shortfall;
  /// The time of an older measurement, which this survey's peers put in a new light.
  std::optional<UnixTime> measured_earlier_at;
  /// It is also slow beside sound parts in the same survey, so that was not disturbed as a whole.
  bool has_control = true;
};

using Readings = std::map<CableId, Reading>;

/// By node, for those whose rate is measured: its seconds per byte over those of its peers. A slow host and a
/// slow adapter hurt a job alike, so it takes them together.
std::map<NodeId, Estimate> node_slowdowns(const Cluster& cluster);

/// The lowest seconds per byte that measurements show for a cable, if any.
std::optional<double> proven_cost(const Cluster& cluster, const FitState& state, CableId cable);

/// After `fit_link_rates`, and with its ceilings in `state`.
Readings read_rates(const Cluster& cluster, const FitState& state, const RateEvidence& evidence);

/// Latencies are compared only within a survey, since each benchmark adds its own overhead.
Readings read_latencies(const Network& network, const SurveyIndex& survey);

struct ReachReadings {
  Readings cables;
  /// The dead pairs that no node or cable accounts for.
  std::set<NodePair> dead_pairs;
  /// Sorted: all that the survey tried.
  std::vector<NodePair> tried_pairs;
};

ReachReadings read_reach(const Network& network, const SurveyIndex& survey);

/// The number of cables on the way, which is 2 within a leaf.
int cables_on_route(const Network& network, NodeId from, NodeId to);

}  // namespace sadvise
