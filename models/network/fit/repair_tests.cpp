#include "models/network/fit/repair_tests.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "models/network/fit/probe_plan.hpp"
#include "models/network/fit/readings.hpp"

namespace sadvise {
namespace {

/// Chosen by judgement: sound processors of one model differ by up to a tenth under load.
constexpr double slow_arithmetic_factor = 1.15;
constexpr double slow_memory_factor = 1.25;

/// The lowest value for each key.
template <class Key>
struct Lowest : std::map<Key, double> {
  void offer(const Key& key, double value) {
    double& kept = this->try_emplace(key, value).first->second;
    kept = std::min(kept, value);
  }

  std::optional<double> highest() const {
    std::optional<double> worst;
    for (const auto& [key, value] : *this) worst = std::max<std::optional<double>>(worst, value);
    return worst;
  }
};

void keep_lowest(std::optional<double>& kept, double value) { kept = std::min(kept.value_or(value), value); }

/// From two times for the same work. `figure_of` turns one into what is shown.
RepairTest compare_times(RepairTest test, std::optional<double> own, std::optional<double> usual,
                         double (*figure_of)(double)) {
  if (own) test.measured = figure_of(*own);
  if (usual) test.expected = figure_of(*usual);
  if (!own || !usual) {
    test.remark = own ? "no sound peer took part" : "it was not measured";
    return test;
  }
  test.slowdown = std::min(*own / *usual, max_slowdown);
  test.outcome = *test.slowdown < test.limit ? RepairOutcome::passed : RepairOutcome::failed;
  return test;
}

double as_mb_s(double seconds_per_byte) { return 1e-6 / seconds_per_byte; }

void withhold_pass(RepairTest& test, const char* remark) {
  if (test.outcome != RepairOutcome::passed) return;
  test.outcome = RepairOutcome::inconclusive;
  test.remark = remark;
}

class RepairJudge {
 public:
  RepairJudge(const Network& network, const Retest& retest, const Part& part)
      : network_(network),
        cluster_(network.cluster),
        retest_(retest),
        part_(part),
        survey_(network, {Source::probed, 0, retest.observations}) {}

  /// Between single nodes. Each has its best partner, and its slower direction counts.
  RepairTest bandwidth() const {
    Lowest<std::pair<NodeId, bool>> own;
    for (const auto& [nodes, timed] : survey_.round_trips) {
      if (role_of(ExperimentKind::round_trip, nodes) != Role::own) continue;
      for (const bool is_sender : {true, false}) {
        const NodeId node = is_sender ? nodes[0] : nodes[1];
        if (is_part_of_it(node)) own.offer({node, is_sender}, timed.seconds_per_byte());
      }
    }
    const auto [control, on_record] = adapter_cost();
    RepairTest test =
        compare_times({.test = RepairTestKind::bandwidth, .unit = "MB/s", .limit = suspect_slowdown},
                      own.highest(), control, as_mb_s);
    if (on_record && control >= suspect_slowdown * *on_record)
      withhold_pass(test, "its partners were slower than in their last probe");
    return test;
  }

  /// Nothing for the only switch of a cluster, which has nothing to be compared with.
  std::optional<RepairTest> latency() const {
    Lowest<int> own;
    Lowest<int> own_at_least;
    Lowest<int> controls;
    for (const auto& [from, to, seconds] : survey_.empty_round_trips) {
      const Role role = role_of(ExperimentKind::round_trip, {from, to});
      const int cables = cables_on_route(network_, from, to);
      if (role == Role::control) controls.offer(cables, seconds.value);
      if (role != Role::own) continue;
      own.offer(cables, seconds.value);
      own_at_least.offer(cables, seconds.value - 2 * seconds.uncertainty);
    }
    if (controls.empty() && part_.network_switch) return std::nullopt;
    RepairTest test{.test = RepairTestKind::latency, .unit = "us", .limit = suspect_latency_factor};
    const auto one_way_us = [](double round_trip_seconds) { return 0.5e6 * round_trip_seconds; };
    if (own.empty() || controls.empty())
      return compare_times(test, own.highest(), controls.highest(), one_way_us);

    std::optional<RepairTest> worst;
    for (const auto& [cables, seconds] : own) {
      // A latency grows at most with the switches on the way.
      const auto& [control_cables, control] =
          controls.contains(cables) ? *controls.find(cables) : *controls.begin();
      const double usual = control * std::max(1.0, (cables - 1.0) / (control_cables - 1));
      RepairTest each = compare_times(test, seconds, usual, one_way_us);
      // Time spent waiting for a processor is not the network's.
      if (own_at_least.at(cables) < test.limit * usual) each.outcome = RepairOutcome::passed;
      if (!worst || std::pair(each.outcome, each.slowdown) > std::pair(worst->outcome, worst->slowdown))
        worst = each;
      if (part_.kind == PartKind::node) break;  // its nearest partners tell most
    }
    return worst;
  }

  RepairTest throughput(bool has_low_rate) const {
    Lowest<bool> own;
    std::optional<double> control;
    double streams = 1;
    double cost_of_fault = 0;
    for (const auto& [nodes, timed] : survey_.crossings) {
      const Role role = role_of(ExperimentKind::crossing, nodes);
      if (role == Role::control) keep_lowest(control, timed.seconds_per_byte());
      if (role != Role::own) continue;
      const Route route = network_.route(nodes[0], nodes[1]);
      own.offer(goes_up(route), timed.seconds_per_byte());
      streams = std::max(streams, static_cast<double>(nodes.size()) / 2);
      for (const auto& [link, share] : route) {
        if (cable_of(link) == part_.cable)
          cost_of_fault = share * cluster_.links()[link].seconds_per_byte.value;
      }
    }
    // Without two other leaves to compare it with, it must carry at least what one adapter does.
    const std::optional<double> adapter = adapter_cost().first;
    std::optional<double> usual = control ? control : adapter;
    if (control && adapter) usual = std::max(*control, *adapter / streams);
    RepairTest test =
        compare_times({.test = RepairTestKind::throughput, .unit = "MB/s", .limit = suspect_link_slowdown},
                      own.highest(), usual, as_mb_s);
    if (has_low_rate && part_.cable && own.highest() > cost_of_fault / suspect_slowdown)
      withhold_pass(test, "the partners could not send more than it carried with its fault");
    return test;
  }

  RepairTest speed(const RepairTest& test, double NodeSpeedReading::*per_second) const {
    const Node& node = cluster_.nodes()[part_.nodes.front()];
    const bool is_alone_in_type = std::ranges::count(cluster_.nodes(), node.type, &Node::type) == 1;
    std::optional<double> own;
    std::vector<double> of_peers;
    for (const NodeSpeedReading& reading : retest_.speeds) {
      const auto other = cluster_.find_node(reading.node);
      if (!other || !(reading.*per_second >= 1)) continue;
      if (other == part_.nodes.front()) own = 1 / (reading.*per_second);
      const auto is_it = [&](const Part& each) {
        return each.kind == PartKind::node && each.nodes.front() == other;
      };
      if (std::ranges::none_of(retest_.parts, is_it) &&
          (is_alone_in_type || cluster_.nodes()[*other].type == node.type))
        of_peers.push_back(1 / (reading.*per_second));
    }
    return compare_times(test, own,
                         of_peers.empty() ? std::nullopt : std::optional(lower_quantile(of_peers, 0.5)),
                         [](double seconds) { return 1e-9 / seconds; });
  }

  bool has_nodes() const {
    return std::ranges::any_of(survey_.round_trips,
                               [&](const auto& entry) { return is_part_of_it(entry.first[0]); });
  }

 private:
  enum class Role { own, control, other };

  Role role_of(ExperimentKind kind, const std::vector<NodeId>& nodes) const {
    const Route route = route_of(network_, kind, nodes).value_or(Route{});
    if (crosses(cluster_, route, part_)) return Role::own;
    const auto is_crossed = [&](const Part& each) { return crosses(cluster_, route, each); };
    return std::ranges::any_of(retest_.parts, is_crossed) ? Role::other : Role::control;
  }

  bool is_part_of_it(NodeId node) const {
    return std::ranges::count(part_.nodes, node) > 0 || cluster_.leaf_of(node) == part_.network_switch;
  }

  bool goes_up(const Route& route) const {
    return std::ranges::any_of(route, [&](const LinkShare& each) {
      const Link& link = cluster_.links()[each.link];
      const bool is_its_own = cable_of(each.link) == part_.cable ||
                              (!link.from.is_node && link.from.index == part_.network_switch);
      return is_its_own && each.link == upward_link(cable_of(each.link));
    });
  }

  /// The seconds per byte of the best control, and what a probe has on record for its nodes. Without any
  /// control, as on a cluster's only switch, the first is the usual cost on record.
  std::pair<std::optional<double>, std::optional<double>> adapter_cost() const {
    const auto is_of_other_type = [&](NodeId node) {
      return !part_.nodes.empty() &&
             cluster_.nodes()[node].type != cluster_.nodes()[part_.nodes.front()].type;
    };
    std::optional<std::tuple<bool, double, std::vector<NodeId>>> best;
    for (const auto& [nodes, timed] : survey_.round_trips) {
      if (role_of(ExperimentKind::round_trip, nodes) != Role::control) continue;
      const std::tuple rank{std::ranges::any_of(nodes, is_of_other_type), timed.seconds_per_byte(), nodes};
      if (!best || rank < *best) best = rank;
    }
    if (!best) return {usual_cost_on_record(), std::nullopt};
    std::optional<double> on_record;
    for (const NodeId node : std::get<2>(*best)) {
      const Figure cost = access_cost(cluster_, node);
      if (cost.source != Source::probed) return {std::get<1>(*best), std::nullopt};
      on_record = std::max<std::optional<double>>(on_record,
                                                  cost.value + cluster_.nodes()[node].seconds_per_byte.value);
    }
    return {std::get<1>(*best), on_record};
  }

  std::optional<double> usual_cost_on_record() const {
    std::vector<double> costs;
    for (NodeId node = 0; node < cluster_.nodes().size(); ++node) {
      if (const Figure cost = access_cost(cluster_, node); cost.measured()) costs.push_back(cost.value);
    }
    return costs.empty() ? std::nullopt : std::optional(lower_quantile(costs, 0.5));
  }

  const Network& network_;
  const Cluster& cluster_;
  const Retest& retest_;
  const Part& part_;
  SurveyIndex survey_;
};

}  // namespace

std::vector<RepairTest> judge_repair(const Network& network, const Retest& retest, const Part& part,
                                     bool has_low_rate) {
  const RepairJudge judge(network, retest, part);
  std::vector<RepairTest> tests;
  if (!part.nodes.empty() || judge.has_nodes()) tests.push_back(judge.bandwidth());
  if (part.nodes.empty() && (network.cluster.switches().size() > 1 || tests.empty()))
    tests.push_back(judge.throughput(has_low_rate));
  if (const auto latency = judge.latency()) tests.push_back(*latency);
  if (part.kind != PartKind::node) return tests;
  tests.push_back(
      judge.speed({.test = RepairTestKind::arithmetic, .unit = "Gflop/s", .limit = slow_arithmetic_factor},
                  &NodeSpeedReading::operations_per_second));
  tests.push_back(judge.speed({.test = RepairTestKind::memory, .unit = "GB/s", .limit = slow_memory_factor},
                              &NodeSpeedReading::memory_bytes_per_second));
  return tests;
}

}  // namespace sadvise
