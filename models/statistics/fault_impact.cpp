#include "models/statistics/fault_impact.hpp"

#include <algorithm>
#include <cmath>

#include "models/network/graph/parts.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

/// The routes from this many of a run's leaf switches to all its others stand for all its routes.
constexpr std::size_t max_source_leaves = 8;
constexpr std::size_t min_usual_runs = 3;
constexpr std::size_t max_usual_runs = 20;
/// Even runs that all took equally long make no claim about a difference below this.
constexpr double min_unusual_factor = 1.05;

double node_hours_of(const LoggedRun& run, double seconds) { return run.node_count * seconds / 3600; }

/// If all of the run had been slowed.
double most_seconds_added(const LoggedRun& run, const Finding& fault) {
  return fault.slowdown ? run.elapsed_seconds * std::max(0.0, 1 - 1 / *fault.slowdown) : run.elapsed_seconds;
}

/// A slow network slows only a run's communication, so the loss is taken from like runs that did not meet
/// it. Runs that were quicker than those count too, so that noise cancels.
double node_hours_lost_to_network(const std::vector<const LoggedRun*>& exposed, const RunLog& log,
                                  const Finding& fault) {
  std::map<std::uint32_t, std::vector<double>> others;
  for (const LoggedRun* run : exposed) others[run->workload];
  for (const LoggedRun& run : log.runs()) {
    const auto like = others.find(run.workload);
    if (like != others.end() && run.ending == Ending::completed && !std::ranges::binary_search(exposed, &run))
      like->second.push_back(run.elapsed_seconds);
  }
  std::map<std::uint32_t, double> usual_seconds;
  for (const auto& [workload, seconds] : others) {
    if (seconds.size() >= min_usual_runs) usual_seconds[workload] = median(seconds);
  }
  double lost = 0;
  for (const LoggedRun* run : exposed) {
    const auto usual = usual_seconds.find(run->workload);
    if (usual == usual_seconds.end() || !run->is_timed()) continue;
    const double bound = most_seconds_added(*run, fault);
    lost += node_hours_of(*run, std::clamp(run->elapsed_seconds - usual->second, -bound, bound));
  }
  return std::max(0.0, lost);
}

}  // namespace

FaultExposure::FaultExposure(const Finding& fault, const RunLog& log, const Network* network)
    : fault_(fault), log_(log), network_(network), logged_node_(log.node_names().find(fault.name)) {
  if (fault.kind != PartKind::link || fault.link || network == nullptr) return;
  if (const auto part = find_part(network->cluster, fault.name))
    pair_ = network->cluster.names_of(part->nodes);
}

bool FaultExposure::depends_on_part(const std::vector<std::string>& nodes) {
  if (nodes.size() < 2 && (fault_.kind != PartKind::node || is_in_network(fault_))) return false;
  if (fault_.kind == PartKind::node) return std::ranges::count(nodes, fault_.name) > 0;
  if (!pair_.empty())
    return std::ranges::all_of(pair_,
                               [&](const std::string& end) { return std::ranges::count(nodes, end) > 0; });
  if (network_ == nullptr) return false;
  std::vector<SwitchId> leaves;
  for (const std::string& name : nodes) {
    if (const auto id = network_->cluster.find_node(name)) leaves.push_back(network_->cluster.leaf_of(*id));
  }
  std::ranges::sort(leaves);
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
  for (std::size_t source = 0; source < std::min(leaves.size(), max_source_leaves); ++source) {
    if (std::ranges::any_of(leaves, [&](SwitchId leaf) { return crosses_part(leaves[source], leaf); }))
      return true;
  }
  return false;
}

bool FaultExposure::crosses_part(SwitchId from, SwitchId to) {
  const auto [known, is_new] = crossings_.try_emplace({from, to});
  if (!is_new) return known->second;
  const Cluster& cluster = network_->cluster;
  const bool is_switch = fault_.kind == PartKind::network_switch;
  Route route;
  if (from != to) network_->routing->append_route(from, to, 1, route);
  known->second = (is_switch && cluster.switches()[from].name == fault_.name) ||
                  std::ranges::any_of(route, [&](const LinkShare& hop) {
                    return is_switch ? cluster.name_of(cluster.links()[hop.link].to) == fault_.name
                                     : fault_.link == upward_link(cable_of(hop.link));
                  });
  return known->second;
}

bool FaultExposure::was_met_by(const LoggedRun& run) {
  if (run.started_at + static_cast<UnixTime>(run.elapsed_seconds) < fault_.since) return false;
  if (run.started_at < fault_.since && !is_in_network(fault_)) return false;
  if (fault_.cleared_at && run.started_at >= *fault_.cleared_at) return false;
  if (fault_.kind == PartKind::node) {
    return logged_node_ && (run.node_count > 1 || !is_in_network(fault_)) &&
           std::ranges::binary_search(log_.nodes_of(run), *logged_node_);
  }
  std::vector<std::string> nodes;
  for (const std::uint32_t node : log_.nodes_of(run)) nodes.push_back(log_.node_names()[node]);
  return depends_on_part(nodes);
}

FaultImpact measure_impact(const Finding& fault, const RunLog& log, const Network* network) {
  FaultExposure exposure(fault, log, network);
  std::vector<const LoggedRun*> exposed;
  for (const LoggedRun& run : log.runs()) {
    if ((fault.symptom != Symptom::failures || is_failure(run.ending)) && exposure.was_met_by(run))
      exposed.push_back(&run);
  }
  if (is_in_network(fault)) return {exposed.size(), node_hours_lost_to_network(exposed, log, fault)};
  FaultImpact impact{exposed.size()};
  for (const LoggedRun* run : exposed) {
    const bool is_wasted = fault.symptom == Symptom::failures ||
                           (fault.symptom == Symptom::timeouts && run->ending == Ending::timed_out);
    if (is_wasted || fault.slowdown)
      impact.node_hours_lost +=
          node_hours_of(*run, is_wasted ? run->elapsed_seconds : most_seconds_added(*run, fault));
  }
  return impact;
}

std::optional<UsualTime> find_usual_time(const RunLog& log, std::uint32_t workload, std::int64_t id,
                                         UnixTime started_at, std::span<FaultExposure> faults) {
  std::vector<const LoggedRun*> like;
  for (const LoggedRun& run : log.runs()) {
    if (run.workload == workload && run.id != id && run.ending == Ending::completed) like.push_back(&run);
  }
  std::ranges::stable_sort(like, {},
                           [&](const LoggedRun* run) { return std::abs(run->started_at - started_at); });
  std::vector<double> logs;
  for (const LoggedRun* run : like) {
    if (logs.size() == max_usual_runs) break;
    if (std::ranges::none_of(faults, [&](FaultExposure& fault) { return fault.was_met_by(*run); }))
      logs.push_back(run->log_seconds());
  }
  if (logs.size() < min_usual_runs) return std::nullopt;

  const double center = median(logs);
  const auto count = static_cast<double>(logs.size());
  const double margin =
      student_t(/*confidence=*/0.8, count - 1) * robust_deviation(logs, center) * std::sqrt(1 + 1 / count);
  return UsualTime{logs.size(), std::exp(center),
                   std::exp(center + std::max(margin, std::log(min_unusual_factor)))};
}

}  // namespace sadvise
