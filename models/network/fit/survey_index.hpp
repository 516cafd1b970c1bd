#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "models/network/fit/observation.hpp"
#include "models/network/fit/three_node_estimator.hpp"
#include "models/network/graph/network.hpp"

namespace sadvise {

/// What a survey found for one experiment.
struct ExperimentTimes {
  /// 0 for a size that was not timed.
  TwoSizes seconds;
  /// The size of the loaded run.
  double bytes = 0;
  TwoSizes uncertainty;
  /// The part of the empty run's time that may be due to a disturbance. It is not subtracted from the loaded
  /// run, which need not have been disturbed.
  double disturbed_empty_seconds = 0;

  double seconds_per_byte() const {
    return (seconds.loaded_seconds - seconds.empty_seconds + disturbed_empty_seconds) / bytes;
  }
};

struct EmptyRoundTrip {
  NodeId from = 0;
  NodeId to = 0;
  Estimate seconds;
};

/// The lower id first.
using NodePair = std::pair<NodeId, NodeId>;
inline NodePair pair_of(NodeId first, NodeId second) { return std::minmax(first, second); }

/// A survey with its node names replaced by the ids of one network. Experiments on nodes that the network no
/// longer has or joins are left out.
struct SurveyIndex {
  using ByNodes = std::map<std::vector<NodeId>, ExperimentTimes>;

  SurveyIndex(const Network& network, const Survey& survey);

  /// The estimate as a Figure, with this survey's source and time.
  Figure figure(Estimate estimate) const { return {estimate.value, estimate.uncertainty, source, taken_at}; }

  /// These three hold only what was timed with data.
  ByNodes round_trips;
  ByNodes one_to_twos;
  ByNodes crossings;
  std::vector<EmptyRoundTrip> empty_round_trips;
  /// In either direction.
  std::set<NodePair> dead_pairs;
  Source source;
  UnixTime taken_at;
};

/// The value that `share` of the others lie below. Between two, it takes the lower.
double lower_quantile(std::vector<double> values, double share);

}  // namespace sadvise
