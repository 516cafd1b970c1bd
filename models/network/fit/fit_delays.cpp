#include "models/network/fit/fit_delays.hpp"

#include <algorithm>
#include <cmath>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

struct Triple {
  NodeId initiator = 0;
  NodeId slower_peer = 0;
  double slower_round_trip_per_byte = 0;
  /// Of all round trips that the slower peer took part in.
  double fastest_round_trip_per_byte = 0;
  double faster_empty_round_trip_seconds = 0;
  Delay excess;
  Delay uncertainty;
};

std::vector<Triple> triples_of(const SurveyIndex& survey) {
  std::map<NodeId, double> fastest_per_byte;
  for (const auto& [nodes, timed] : survey.round_trips) {
    for (const NodeId node : nodes) {
      double& fastest = fastest_per_byte.try_emplace(node, timed.seconds_per_byte()).first->second;
      fastest = std::min(fastest, timed.seconds_per_byte());
    }
  }
  std::vector<Triple> triples;
  for (const auto& [nodes, both] : survey.one_to_twos) {
    const auto first = survey.round_trips.find({nodes[0], nodes[1]});
    const auto second = survey.round_trips.find({nodes[0], nodes[2]});
    if (first == survey.round_trips.end() || second == survey.round_trips.end()) continue;
    const auto& slower =
        first->second.seconds_per_byte() > second->second.seconds_per_byte() ? *first : *second;
    const TwoSizes& noise = slower.second.uncertainty;
    Delay excess = initiator_delay(both.seconds, first->second.seconds, second->second.seconds, both.bytes);
    // One-to-two is timed only once. What its empty run took beyond a small share was a disturbance, and is
    // not subtracted from the loaded run. The share was chosen by judgement.
    const double plausible_seconds = 0.05 * slower.second.seconds.loaded_seconds;
    excess.seconds_per_byte +=
        (2 * excess.fixed_seconds - std::clamp(2 * excess.fixed_seconds, 0.0, plausible_seconds)) /
        both.bytes;
    triples.push_back({nodes[0],
                       slower.first[1],
                       slower.second.seconds_per_byte(),
                       fastest_per_byte.at(slower.first[1]),
                       std::min(first->second.seconds.empty_seconds, second->second.seconds.empty_seconds),
                       excess,
                       {std::hypot(both.uncertainty.empty_seconds, noise.empty_seconds) / 2,
                        std::hypot(both.uncertainty.loaded_seconds, 2 * noise.loaded_seconds) / both.bytes}});
  }
  return triples;
}

/// The mean of several estimates of a delay, which cannot be negative.
Estimate pooled(const std::vector<Estimate>& estimates) {
  std::vector<double> values;
  double variance = 0;
  for (const Estimate& estimate : estimates) {
    values.push_back(estimate.value);
    variance += estimate.uncertainty * estimate.uncertainty;
  }
  const Estimate average = mean(values);
  return {std::max(average.value, 0.0),
          std::max(average.uncertainty, std::sqrt(variance) / static_cast<double>(values.size()))};
}

/// One empty round trip, as an equation on the latencies of its cables.
struct Equation {
  double residual_seconds = 0;
  double uncertainty_seconds = 0;
};

struct Term {
  std::size_t equation = 0;
  double share = 0;
};

}  // namespace

void fit_host_delays(Cluster& cluster, const SurveyIndex& survey) {
  // An older survey's t must not outlive a repair, or be subtracted from transfers that did not have it.
  for (const auto& [nodes, timed] : survey.round_trips) {
    for (const NodeId node : nodes) cluster.node(node).seconds_per_byte = {};
  }
  const std::vector<Triple> triples = triples_of(survey);
  if (triples.empty()) return;
  std::vector<double> excesses(triples.size());
  std::ranges::transform(triples, excesses.begin(),
                         [](const Triple& each) { return each.excess.seconds_per_byte; });
  const double median_excess = median(excesses);

  std::map<NodeId, std::vector<Estimate>> fixed;
  std::map<NodeId, std::vector<Estimate>> per_byte;
  for (const Triple& triple : triples) {
    // An empty round trip includes each node's fixed delay C twice, so one node's C is at most half of it.
    fixed[triple.initiator].push_back(
        {std::min(triple.excess.fixed_seconds, triple.faster_empty_round_trip_seconds / 2),
         triple.uncertainty.fixed_seconds});

    // The LMO model gives each pair a link of its own. Here both messages leave through one adapter, so the
    // excess is t_i + b_i, and the round trip, t_i + b_i + t_j, exceeds it by the peer's t. That holds only
    // if the initiator's adapter is the bottleneck. If a peer's is slower, the two messages overlap and the
    // excess shrinks. If the initiator is slow itself, a small t is lost in the noise of two large times.
    // Such triples are skipped. The tolerance was chosen by judgement, to lie well above the noise of a
    // probe.
    constexpr double tolerance = 0.1;
    if (std::abs(triple.excess.seconds_per_byte - median_excess) > tolerance * median_excess) continue;
    if (triple.excess.seconds_per_byte < tolerance * triple.slower_round_trip_per_byte) continue;
    // A host's t shows in all its round trips. One that is slower than the others was disturbed.
    if (triple.slower_round_trip_per_byte > (1 + tolerance) * triple.fastest_round_trip_per_byte) continue;
    per_byte[triple.slower_peer].push_back(
        {triple.fastest_round_trip_per_byte - triple.excess.seconds_per_byte,
         triple.uncertainty.seconds_per_byte});
  }
  for (const auto& [node, estimates] : fixed)
    cluster.node(node).fixed_delay_seconds = survey.figure(pooled(estimates));

  // A t that all hosts have cannot be told from a delay in all round trips, as busy processors cause. It goes
  // to the links, which so never read faster than a transfer that was timed.
  std::vector<double> host_costs(triples.size());
  std::ranges::transform(triples, host_costs.begin(), [&](const Triple& each) {
    return std::max(0.0, each.fastest_round_trip_per_byte - median_excess);
  });
  const double common_cost = lower_quantile(std::move(host_costs), 0.5);
  for (const auto& [node, estimates] : per_byte) {
    // t is a small difference of large times. If it is under three standard errors, it is set to 0 and the
    // cost goes to the link, where noise does no harm. The least error of 10% was chosen by judgement.
    Estimate cost = pooled(estimates);
    cost.value -= common_cost;
    cost.uncertainty = std::max(cost.uncertainty, 0.1 * median_excess);
    // One disturbed experiment can make a slow adapter look like a slow host, so it takes two.
    if (cost.value < 3 * cost.uncertainty || estimates.size() < 2) cost.value = 0;
    cluster.node(node).seconds_per_byte = survey.figure(cost);
  }
}

void fit_link_latencies(Network& network, const SurveyIndex& survey) {
  Cluster& cluster = network.cluster;
  std::vector<Equation> equations;
  std::map<std::uint32_t, std::vector<Term>> terms_of_cable;
  double total_seconds = 0;
  for (const auto& [from, to, seconds] : survey.empty_round_trips) {
    const auto host = [&cluster](NodeId node) {
      return Delay{cluster.nodes()[node].fixed_delay_seconds.value};
    };
    total_seconds += seconds.value;
    Equation equation{pair_delay({seconds.value, seconds.value}, host(from), host(to), 1).fixed_seconds,
                      seconds.uncertainty / 2};
    for (const auto& [link, share] : network.route(from, to)) {
      equation.residual_seconds -= share * cluster.links()[link].latency_seconds.value;
      terms_of_cable[cable_of(link)].push_back({equations.size(), share});
    }
    equations.push_back(equation);
  }

  // Non-negative least squares by coordinate descent, from the present figures. With short steps, links that
  // the equations cannot tell apart end with similar latencies. The constants were chosen by judgement.
  constexpr int max_sweeps = 300;
  constexpr double step_share = 0.25;
  if (equations.empty()) return;
  const double negligible_seconds = 1e-5 * total_seconds / static_cast<double>(equations.size());
  double longest_step = total_seconds;
  for (int sweep = 0; sweep < max_sweeps && longest_step > negligible_seconds; ++sweep) {
    longest_step = 0;
    for (const auto& [cable, terms] : terms_of_cable) {
      double gradient = 0;
      double weight = 0;
      for (const Term& term : terms) {
        gradient += term.share * equations[term.equation].residual_seconds;
        weight += term.share * term.share;
      }
      double& latency = cluster.link(upward_link(cable)).latency_seconds.value;
      const double step = std::max(step_share * gradient / weight, -latency);
      latency += step;
      longest_step = std::max(longest_step, std::abs(step));
      for (const Term& term : terms) equations[term.equation].residual_seconds -= term.share * step;
    }
  }

  for (const auto& [cable, terms] : terms_of_cable) {
    double variance = 0;
    for (const Term& term : terms) {
      const Equation& equation = equations[term.equation];
      variance += std::pow(equation.residual_seconds, 2) + std::pow(equation.uncertainty_seconds, 2);
    }
    Figure& up = cluster.link(upward_link(cable)).latency_seconds;
    up = survey.figure({up.value, std::sqrt(variance) / static_cast<double>(terms.size())});
    cluster.link(reverse_of(upward_link(cable))).latency_seconds = up;
  }
}

}  // namespace sadvise
