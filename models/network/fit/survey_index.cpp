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

/// An empty round trip is the same from either end, so the faster one was the less disturbed.
void take_faster_empty_runs(SurveyIndex::ByNodes& round_trips) {
  for (auto& [nodes, timed] : round_trips) {
    const auto back = round_trips.find({nodes[1], nodes[0]});
    if (back == round_trips.end() || back->second.seconds.empty_seconds == 0) continue;
    if (back->second.seconds.empty_seconds >= timed.seconds.empty_seconds) continue;
    timed.seconds.empty_seconds = back->second.seconds.empty_seconds;
    timed.uncertainty.empty_seconds = back->second.uncertainty.empty_seconds;
  }
}

/// An empty run that took too long would make the rate too high, and the fit trusts the highest rates most.
/// So only as much is subtracted as is small beside the loaded run, or usual in this survey.
void discount_disturbed_empty_runs(SurveyIndex::ByNodes& round_trips) {
  // Both chosen by judgement. On the fastest fabrics, an empty run takes about a tenth of a loaded one.
  constexpr double harmless_share = 0.03;
  constexpr double max_share = 0.25;
  if (round_trips.empty()) return;
  std::vector<double> all_empty;
  for (const auto& [nodes, timed] : round_trips)
    all_empty.push_back(std::max(0.0, timed.seconds.empty_seconds - 2 * timed.uncertainty.empty_seconds));
  const double usual_limit = 2 * lower_quantile(std::move(all_empty), 0.25);
  for (auto& [nodes, timed] : round_trips) {
    const auto [empty, loaded] = timed.seconds;
    const double certain = std::max(0.0, empty - 2 * timed.uncertainty.empty_seconds);
    const double subtracted =
        std::min(certain, std::clamp(usual_limit, harmless_share * loaded, max_share * loaded));
    timed.disturbed_empty_seconds = empty - subtracted;
    // The rest may be a real latency, and must not pass for a low rate.
    timed.uncertainty.loaded_seconds = std::max(timed.uncertainty.loaded_seconds, (certain - subtracted) / 2);
  }
}

}  // namespace

SurveyIndex::SurveyIndex(const Network& network, const Survey& survey)
    : source(survey.source), taken_at(survey.taken_at) {
  const std::array by_kind{&round_trips, &one_to_twos, &crossings};
  for (const Observation& observation : survey.observations) {
    const auto nodes = joined_nodes(network, observation.experiment);
    if (!nodes) continue;
    if (observation.experiment.kind == ExperimentKind::dead_pair) {
      dead_pairs.insert(pair_of(nodes->front(), nodes->back()));
      continue;
    }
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
  if (source == Source::probed) {
    take_faster_empty_runs(round_trips);
    discount_disturbed_empty_runs(round_trips);
  }
  for (const auto& [nodes, timed] : round_trips) {
    if (timed.seconds.empty_seconds > 0)
      empty_round_trips.push_back(
          {nodes[0], nodes[1], {timed.seconds.empty_seconds, timed.uncertainty.empty_seconds}});
  }
  for (ByNodes* const experiments : by_kind) {
    std::erase_if(*experiments, [](const auto& entry) {
      return entry.second.bytes == 0 || entry.second.seconds_per_byte() <= 0;
    });
  }
}

double lower_quantile(std::vector<double> values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace sadvise
