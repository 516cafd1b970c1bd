#pragma once

#include <map>
#include <vector>

#include "models/network/fit/observation.hpp"
#include "models/network/fit/three_node_estimator.hpp"
#include "models/network/graph/network.hpp"

namespace sadvise {

/// What a survey found for one experiment.
struct ExperimentTimes {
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

/// A survey with its node names replaced by the ids of one network. Experiments on nodes that the network no
/// longer has or joins are left out.
struct SurveyIndex {
  using ByNodes = std::map<std::vector<NodeId>, ExperimentTimes>;

  SurveyIndex(const Network& network, const Survey& survey);

  /// The estimate as a Figure, with this survey's source and time.
  Figure figure(Estimate estimate) const { return {estimate.value, estimate.uncertainty, source, taken_at}; }

  ByNodes round_trips;
  ByNodes one_to_twos;
  ByNodes crossings;
  Source source;
  UnixTime taken_at;
};

}  // namespace sadvise
