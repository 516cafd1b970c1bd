#include <algorithm>
#include <cmath>
#include <string_view>

#include "models/network/fit/blame.hpp"
#include "models/network/fit/readings.hpp"

namespace sadvise {
namespace {

bool is_node_cable(const Cluster& cluster, CableId cable) {
  return cluster.links()[upward_link(cable)].is_access();
}

/// Sound for each cleared cable, and faulty for each culprit, as yet without figures.
Readings readings_from(const Cluster& cluster, const CableBlame& blame, Source source) {
  Readings readings;
  for (CableId cable = 0; cable < blame.is_cleared.size(); ++cable) {
    if (blame.is_cleared[cable]) readings.emplace_hint(readings.end(), cable, Reading{});
  }
  for (const auto& [cable, pairs, rivals] : blame.culprits) {
    Reading& reading = readings[cable] = {Grade::faulty, {.source = source}};
    if (rivals.empty()) continue;
    reading.shortfall.rivals = rivals.size();
    reading.shortfall.rival = rivals.front();
    // Where only one node of a leaf was measured, neither it nor the leaf's uplink is accused.
    const auto of_node = [&](CableId each) { return is_node_cable(cluster, each); };
    if (of_node(cable) || std::ranges::any_of(rivals, of_node)) reading.grade = Grade::unclear;
  }
  return readings;
}

struct PairLatency {
  NodePair nodes;
  Estimate seconds;
  int cables = 0;
  double usual_seconds = 0;

  double factor() const { return seconds.value / usual_seconds; }
};

/// Each pair once, in its slower direction.
std::vector<PairLatency> latencies_of(const Network& network, const SurveyIndex& survey) {
  std::vector<PairLatency> pairs;
  pairs.reserve(survey.empty_round_trips.size());
  for (const auto& [from, to, seconds] : survey.empty_round_trips)
    pairs.push_back({pair_of(from, to), {seconds.value / 2, seconds.uncertainty / 2}});
  std::ranges::sort(pairs, {},
                    [](const PairLatency& each) { return std::pair(each.nodes, -each.seconds.value); });
  const auto is_same = [](const PairLatency& left, const PairLatency& right) {
    return left.nodes == right.nodes;
  };
  pairs.erase(std::unique(pairs.begin(), pairs.end(), is_same), pairs.end());
  for (PairLatency& pair : pairs) pair.cables = cables_on_route(network, pair.nodes.first, pair.nodes.second);
  return pairs;
}

/// By node: the latency that sound nodes of its type have with their nearest partners, among the given bests.
std::map<NodeId, double> usual_among(const Cluster& cluster, const std::map<NodeId, double>& best_of_node) {
  // The lower quartile, since most pairs between leaves may cross one slow cable.
  constexpr double quartile = 0.25;
  std::map<std::string_view, std::vector<double>> of_type;
  std::vector<double> of_all;
  for (const auto& [node, seconds] : best_of_node) {
    of_type[cluster.nodes()[node].type].push_back(seconds);
    of_all.push_back(seconds);
  }
  std::map<std::string_view, double> usual_of_type;
  for (const auto& [type, seconds] : of_type)
    usual_of_type[type] = lower_quantile(seconds.size() > 1 ? seconds : of_all, quartile);
  std::map<NodeId, double> usual;
  for (const auto& [node, seconds] : best_of_node) usual[node] = usual_of_type.at(cluster.nodes()[node].type);
  return usual;
}

/// A pair is compared with those whose routes are as long.
void set_usual_latencies(const Cluster& cluster, std::vector<PairLatency>& pairs) {
  std::map<int, std::map<NodeId, double>> best;
  for (const PairLatency& pair : pairs) {
    for (const NodeId node : {pair.nodes.first, pair.nodes.second}) {
      double& seconds = best[pair.cables].try_emplace(node, pair.seconds.value).first->second;
      seconds = std::min(seconds, pair.seconds.value);
    }
  }
  std::map<int, std::map<NodeId, double>> usual;
  for (const auto& [cables, of_node] : best) usual[cables] = usual_among(cluster, of_node);
  const auto& [fewest_cables, of_nearest] = *usual.begin();
  for (PairLatency& pair : pairs) {
    const auto [first, second] = pair.nodes;
    pair.usual_seconds = std::max(usual.at(pair.cables).at(first), usual.at(pair.cables).at(second));
    // All long routes may cross the same slow cable. But a latency grows at most with the switches on the
    // way.
    if (!of_nearest.contains(first) || !of_nearest.contains(second)) continue;
    pair.usual_seconds = std::min(pair.usual_seconds, std::max(of_nearest.at(first), of_nearest.at(second)) *
                                                          (pair.cables - 1) / (fewest_cables - 1));
  }
}

/// Where the topology hides switches, a node that is alone on one is far from all others, but no farther than
/// they are from each other. So a slow node's far pairs must also be slow beside the far pairs of sound
/// nodes.
double far_factor_of_sound_nodes(const Cluster& cluster, const std::vector<PairLatency>& pairs,
                                 const CableBlame& blame) {
  std::vector<bool> is_explained(pairs.size());
  for (const Culprit& culprit : blame.culprits) {
    for (const std::size_t index : culprit.pairs) is_explained[index] = true;
  }
  std::vector<double> factors{1};
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const auto [first, second] = pairs[index].nodes;
    if (!is_explained[index] && blame.is_cleared[cable_of_node(cluster, first)] &&
        blame.is_cleared[cable_of_node(cluster, second)])
      factors.push_back(pairs[index].factor());
  }
  return lower_quantile(std::move(factors), 0.75);
}

std::vector<NodePair> pairs_tried_in(const SurveyIndex& survey) {
  std::vector<NodePair> pairs(survey.dead_pairs.begin(), survey.dead_pairs.end());
  for (const auto& [nodes, timed] : survey.round_trips) pairs.push_back(pair_of(nodes[0], nodes[1]));
  for (const auto& [from, to, seconds] : survey.empty_round_trips) pairs.push_back(pair_of(from, to));
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

/// A node that reaches some partners is still at fault if it has far more than its share of the dead pairs.
/// The limits were chosen by judgement, so that failures that are scattered over a large cluster accuse
/// nobody.
void blame_partly_dead_nodes(const Cluster& cluster, const std::vector<double>& pairs_of_node, Source source,
                             ReachReadings& reach) {
  while (!reach.dead_pairs.empty()) {
    std::vector<double> dead(pairs_of_node.size());
    for (const auto& [first, second] : reach.dead_pairs) {
      ++dead[first];
      ++dead[second];
    }
    const NodeId worst = std::ranges::max_element(dead) - dead.begin();
    std::vector<double> dead_with_others;
    for (NodeId node = 0; node < dead.size(); ++node) {
      const double with_worst = reach.dead_pairs.contains(pair_of(node, worst)) ? 1 : 0;
      if (pairs_of_node[node] > 0) dead_with_others.push_back(dead[node] - with_worst);
    }
    const double share = dead[worst] / pairs_of_node[worst];
    const bool stands_out = share >= 0.1 && dead[worst] >= 3 * (1 + lower_quantile(dead_with_others, 0.5));
    if (dead[worst] < 3 || (share <= 0.5 && !stands_out)) return;
    reach.cables[cable_of_node(cluster, worst)] = {Grade::faulty,
                                                   {dead[worst], pairs_of_node[worst], source}};
    std::erase_if(reach.dead_pairs,
                  [&](NodePair pair) { return pair.first == worst || pair.second == worst; });
  }
}

}  // namespace

int cables_on_route(const Network& network, NodeId from, NodeId to) {
  Route route;
  network.append_route(from, to, route);
  double cables = 0;
  for (const LinkShare& part : route) cables += part.share;
  return std::max(2, static_cast<int>(std::lround(cables)));
}

Readings read_latencies(const Network& network, const SurveyIndex& survey) {
  const Cluster& cluster = network.cluster;
  std::vector<PairLatency> pairs = latencies_of(network, survey);
  // It takes two slow pairs to blame a cable, and a third to compare them with.
  if (pairs.size() < 3) return {};
  set_usual_latencies(cluster, pairs);
  std::erase_if(pairs, [](const PairLatency& pair) {
    return grade_of({pair.factor(), pair.seconds.uncertainty / pair.usual_seconds}, suspect_latency_factor) ==
           Grade::unclear;
  });
  std::vector<JudgedPair> judged;
  judged.reserve(pairs.size());
  for (const PairLatency& pair : pairs)
    judged.push_back({pair.nodes, pair.factor() >= suspect_latency_factor});

  const CableBlame blame = blame_cables(network, judged);
  Readings readings = readings_from(cluster, blame, survey.source);
  const double far_factor = far_factor_of_sound_nodes(cluster, pairs, blame);
  for (const Culprit& culprit : blame.culprits) {
    std::vector<double> factors;
    for (const std::size_t index : culprit.pairs) factors.push_back(pairs[index].factor());
    const PairLatency& best = pairs[culprit.pairs[std::ranges::min_element(factors) - factors.begin()]];
    Reading& reading = readings.at(culprit.cable);
    reading.shortfall.own = best.seconds.value;
    reading.shortfall.usual = best.usual_seconds;
    if (is_node_cable(cluster, culprit.cable) && lower_quantile(factors, 0.75) < 2 * far_factor) reading = {};
  }
  return readings;
}

ReachReadings read_reach(const Network& network, const SurveyIndex& survey) {
  ReachReadings reach{.tried_pairs = pairs_tried_in(survey)};
  std::vector<JudgedPair> judged;
  judged.reserve(reach.tried_pairs.size());
  std::vector<double> pairs_of_node(network.cluster.nodes().size());
  for (const NodePair& pair : reach.tried_pairs) {
    judged.push_back({pair, survey.dead_pairs.contains(pair)});
    ++pairs_of_node[pair.first];
    ++pairs_of_node[pair.second];
  }
  const CableBlame blame = blame_cables(network, judged);
  reach.cables = readings_from(network.cluster, blame, survey.source);
  for (const Culprit& culprit : blame.culprits) {
    Reading& reading = reach.cables.at(culprit.cable);
    reading.shortfall.own = reading.shortfall.usual = static_cast<double>(culprit.pairs.size());
    // Whichever is the cause, the node is of no use to a job.
    if (is_node_cable(network.cluster, culprit.cable)) reading.grade = Grade::faulty;
  }
  for (const std::size_t index : blame.unexplained) reach.dead_pairs.insert(judged[index].nodes);
  blame_partly_dead_nodes(network.cluster, pairs_of_node, survey.source, reach);
  return reach;
}

}  // namespace sadvise
