#include "models/network/fit/survey_index.hpp"

#include <algorithm>

namespace sadvise {
namespace {

std::optional<std::vector<NodeId>> joined_nodes(const Network& network, const Experiment& experiment) {
  std::vector<NodeId> nodes;
  Route route;
  for (const std::string& name : experiment.nodes) {
    const auto node = network.cluster.find_node(name);
    if (!node || (!nodes.empty() && !network.append_route(nodes.front(), *node, route))) return std::nullopt;
    nodes.push_back(*node);
  }
  return nodes;
}

/// An empty run that took too long would make the rate too high, and the fit trusts the highest rates most.
void discount_disturbed_empty_runs(SurveyIndex::ByNodes& round_trips) {
  for (auto& [nodes, timed] : round_trips) {
    // An empty round trip is the same from either end, so the faster one was the less disturbed.
    const auto back = round_trips.find({nodes[1], nodes[0]});
    if (back != round_trips.end() && back->second.seconds.empty_seconds < timed.seconds.empty_seconds) {
      timed.seconds.empty_seconds = back->second.seconds.empty_seconds;
      timed.uncertainty.empty_seconds = back->second.uncertainty.empty_seconds;
    }
    timed.disturbed_empty_seconds =
        std::min(timed.seconds.empty_seconds, 2 * timed.uncertainty.empty_seconds);
  }
}

}  // namespace

SurveyIndex::SurveyIndex(const Network& network, const Survey& survey)
    : source(survey.source), taken_at(survey.taken_at) {
  const std::array by_kind{&round_trips, &one_to_twos, &crossings};
  for (const Observation& observation : survey.observations) {
    const auto nodes = joined_nodes(network, observation.experiment);
    if (!nodes) continue;
    ExperimentTimes& timed = (*by_kind.at(static_cast<std::size_t>(observation.experiment.kind)))[*nodes];
    if (observation.bytes == 0) {
      timed.seconds.empty_seconds = observation.seconds.value;
      timed.uncertainty.empty_seconds = observation.seconds.uncertainty;
    } else {
      timed.bytes = static_cast<double>(observation.bytes);
      timed.seconds.loaded_seconds = observation.seconds.value;
      timed.uncertainty.loaded_seconds = observation.seconds.uncertainty;
    }
  }
  if (source == Source::probed) discount_disturbed_empty_runs(round_trips);
  for (ByNodes* const experiments : by_kind) {
    std::erase_if(*experiments, [](const auto& entry) {
      return entry.second.seconds.loaded_seconds <= entry.second.seconds.empty_seconds;
    });
  }
}

}  // namespace sadvise
