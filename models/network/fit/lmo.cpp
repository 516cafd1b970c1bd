#include "models/network/fit/lmo.hpp"

#include <algorithm>

#include "models/network/fit/borrowed_figures.hpp"
#include "models/network/fit/fit_delays.hpp"

namespace sadvise {
namespace {

void update(Standing& standing, const Reading& reading, const Survey& survey) {
  const bool is_fresh = !reading.measured_earlier_at;
  const UnixTime time = reading.measured_earlier_at.value_or(survey.taken_at);
  if (is_fresh) standing.is_tentative = survey.needs_confirmation;
  if (reading.grade == Grade::sound) {
    standing = {.last_good_at = std::max<std::optional<UnixTime>>(standing.last_good_at, time),
                .is_tentative = standing.is_tentative};
    return;
  }
  if (reading.grade == Grade::faulty) {
    const bool is_seen_again = standing.since && is_fresh && reading.has_control;
    standing.is_confirmed = standing.is_confirmed || !standing.is_tentative || is_seen_again;
  }
  if (!standing.since) {
    standing.since = time;
    // The same measurement passed for sound while it had no better peers.
    if (!is_fresh && standing.last_good_at == time) standing.last_good_at.reset();
    standing.shortfall = reading.shortfall;
  }
  if (is_fresh && (reading.grade == Grade::faulty || !standing.is_confirmed))
    standing.shortfall = reading.shortfall;
}

}  // namespace

NetworkFit::NetworkFit(Network network) : network_(std::move(network)), configured_(network_.cluster) {
  state_.hosts.resize(configured_.nodes().size());
  state_.cables.resize(configured_.links().size() / 2);
}

void NetworkFit::restore(FitState state) {
  Cluster& cluster = network_.cluster;
  state_ = std::move(state);
  for (NodeId id = 0; id < cluster.nodes().size(); ++id) {
    cluster.node(id).fixed_delay_seconds = state_.hosts.at(id).fixed_delay_seconds;
    cluster.node(id).seconds_per_byte = state_.hosts.at(id).seconds_per_byte;
  }
  for (LinkId id = 0; id < cluster.links().size(); ++id) {
    cluster.link(id).latency_seconds = state_.cables.at(cable_of(id)).latency_seconds;
    cluster.link(id).seconds_per_byte = state_.cables.at(cable_of(id)).seconds_per_byte;
  }
  open_ = open_findings(cluster, state_);
}

const FitState& NetworkFit::state() {
  const Cluster& cluster = network_.cluster;
  for (NodeId id = 0; id < state_.hosts.size(); ++id)
    state_.hosts[id] = {cluster.nodes()[id].fixed_delay_seconds, cluster.nodes()[id].seconds_per_byte};
  for (CableId id = 0; id < state_.cables.size(); ++id) {
    state_.cables[id].latency_seconds = cluster.links()[upward_link(id)].latency_seconds;
    state_.cables[id].seconds_per_byte = cluster.links()[upward_link(id)].seconds_per_byte;
  }
  return state_;
}

void NetworkFit::add(const Survey& survey) {
  const SurveyIndex index(network_, survey);
  fit_host_delays(network_.cluster, index);
  borrow_host_figures(network_.cluster);
  fit_link_latencies(network_, index);
  const RateEvidence evidence = fit_link_rates(network_, index);
  note_ceilings(evidence);
  note(Aspect::rate, read_rates(network_.cluster, state_, evidence), survey);
  note(Aspect::latency, read_latencies(network_, index), survey);
  note_reach(index, survey);
  review_findings(survey.taken_at);
}

void NetworkFit::note(Aspect aspect, const Readings& readings, const Survey& survey) {
  for (const auto& [cable, reading] : readings) update(state_.cables[cable].in(aspect), reading, survey);
}

void NetworkFit::note_ceilings(const RateEvidence& evidence) {
  for (const auto& [cable, ceiling] : evidence.ceilings) {
    std::optional<double>& kept = state_.cables[cable].ceiling;
    // A small probe cannot fill a cable between switches, and so says nothing against what it carried before.
    const bool replaces =
        !kept || evidence.bottlenecks.contains(cable) || configured_.links()[upward_link(cable)].is_access();
    kept = replaces ? ceiling : std::min(*kept, ceiling);
  }
}

void NetworkFit::note_reach(const SurveyIndex& index, const Survey& survey) {
  const ReachReadings reach = read_reach(network_, index);
  note(Aspect::reach, reach.cables, survey);
  std::erase_if(state_.dead_pairs, [&](const auto& entry) {
    return std::ranges::binary_search(reach.tried_pairs, entry.first) &&
           !index.dead_pairs.contains(entry.first);
  });
  for (const NodePair& pair : reach.dead_pairs) state_.dead_pairs.try_emplace(pair, survey.taken_at);
}

void NetworkFit::reset(const std::string& name, UnixTime time) {
  const std::optional<Part> part = find_part(configured_, name);
  if (!part) return;
  if (part->kind == PartKind::node) forget_node(part->nodes.front());
  if (part->nodes.size() == 2) state_.dead_pairs.erase(pair_of(part->nodes[0], part->nodes[1]));
  if (part->cable) forget(*part->cable);
  for (const OpenFinding& open : open_) {
    if (!part->network_switch || open.finding.kind != part->kind || open.finding.name != name) continue;
    for (const CableId cable : open.cables) {
      const Endpoint lower = configured_.links()[upward_link(cable)].from;
      lower.is_node ? forget_node(lower.index) : forget(cable);
    }
  }
  review_findings(time);
}

void NetworkFit::forget(CableId cable) {
  const auto restore_configured = [&](CableId each) {
    for (const LinkId link : {upward_link(each), reverse_of(upward_link(each))})
      network_.cluster.link(link) = configured_.links()[link];
    state_.cables[each] = {};
  };
  restore_configured(cable);
  // One that was doubted only together with it may have read slow because of it.
  for (CableId other = 0; other < state_.cables.size(); ++other) {
    const Standing& standing = state_.cables[other].in(Aspect::rate);
    if (!standing.is_confirmed && standing.shortfall.rivals == 1 && standing.shortfall.rival == cable)
      restore_configured(other);
  }
}

void NetworkFit::forget_node(NodeId node) {
  network_.cluster.node(node) = configured_.nodes()[node];
  for (const LinkId up : configured_.nodes()[node].uplinks) forget(cable_of(up));
  std::erase_if(state_.dead_pairs,
                [&](const auto& entry) { return entry.first.first == node || entry.first.second == node; });
}

void NetworkFit::review_findings(UnixTime time) {
  // A finding that has only passed from a switch to its cables, or back, has not ended.
  for (OpenFinding& open : open_) {
    const bool lasts = (open.dead_pair && state_.dead_pairs.contains(*open.dead_pair)) ||
                       std::ranges::any_of(open.cables, [&](CableId cable) {
                         return state_.cables[cable].in(open.aspect).is_confirmed;
                       });
    if (!lasts) state_.past_findings.emplace_back(std::move(open.finding)).cleared_at = time;
  }
  open_ = open_findings(network_.cluster, state_);
}

void NetworkFit::set_node_verdicts() {
  Cluster& cluster = network_.cluster;
  for (const auto& [id, slowdown] : node_slowdowns(cluster)) {
    const double scale = std::min(1.0, max_slowdown / slowdown.value);
    cluster.node(id).slowdown = Estimate{scale * slowdown.value, scale * slowdown.uncertainty};
  }
  for (NodeId id = 0; id < cluster.nodes().size(); ++id) {
    Node& node = cluster.node(id);
    const CableState& cable = state_.cables[cable_of_node(cluster, id)];
    if (cable.in(Aspect::reach).is_confirmed) node.slowdown.reset();
    const bool is_sound = node.slowdown ? node.slowdown->value < suspect_slowdown
                                        : !cable.ceiling && cable.in(Aspect::latency).last_good_at;
    if (is_sound && std::ranges::none_of(cable.standings, &Standing::is_confirmed))
      node.verdict = Verdict::healthy;
  }
  for (const OpenFinding& open : open_) {
    if (open.finding.kind == PartKind::node)
      cluster.node(cluster.find_node(open.finding.name).value()).verdict = Verdict::suspect;
  }
}

FittedNetwork NetworkFit::finish() && {
  Cluster& cluster = network_.cluster;
  borrow_host_figures(cluster);
  borrow_link_figures(cluster, configured_, state_);
  set_node_verdicts();
  std::vector<Finding> unconfirmed = unconfirmed_findings(cluster, state_);
  std::vector<Finding> findings = std::move(state_.past_findings);
  for (OpenFinding& open : open_) findings.push_back(std::move(open.finding));
  return {std::move(network_), std::move(findings), std::move(unconfirmed)};
}

std::vector<Finding> fit_lmo(Network& network, std::span<const Survey> surveys) {
  NetworkFit fit(std::move(network));
  for (const Survey& survey : surveys) fit.add(survey);
  FittedNetwork fitted = std::move(fit).finish();
  network = std::move(fitted.network);
  return std::move(fitted.findings);
}

}  // namespace sadvise
