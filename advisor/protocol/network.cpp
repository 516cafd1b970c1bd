#include "advisor/protocol/network.hpp"

#include "advisor/protocol/json_interval.hpp"
#include "advisor/protocol/verify.hpp"

namespace sadvise {

SADVISE_FIELDS(Endpoint, is_node, index)
SADVISE_FIELDS(Cable, lower, upper, mb_s, lower_port, upper_port)
SADVISE_FIELDS(Topology, nodes, switches, cables, switch_guids)
SADVISE_FIELDS(Experiment, kind, nodes)
SADVISE_FIELDS(Observation, experiment, bytes, seconds)
SADVISE_FIELDS(NodeSpeedReading, node, operations_per_second, memory_bytes_per_second)
SADVISE_FIELDS(RepairTest, test, outcome, measured, expected, unit, slowdown, limit, remark)
SADVISE_FIELDS(Figure, value, uncertainty, source, measured_at)
SADVISE_FIELDS(SlowPeriod, first_slow_at, last_good_at, cleared_at, slowdown, probability, alternatives, runs,
               timeouts, is_confirmed)
SADVISE_FIELDS(FailingPeriod, first_failed_at, last_good_at, cleared_at, runs, failures, expected_failures,
               probability, alternatives, is_confirmed)

// Written out because the public key of `slow_periods` is "spells".
void to_json(nlohmann::json& out, const Health& health) {
  out["name"] = health.name;
  out["verdict"] = health.verdict;
  out["runs"] = health.runs;
  out["slowdown"] = health.slowdown;
  out["spread"] = health.spread;
  out["spells"] = health.slow_periods;
  out["failing_periods"] = health.failing_periods;
  out["is_in_doubt"] = health.is_in_doubt;
}

void from_json(const nlohmann::json& in, Health& health) {
  const Health defaults;
  health.name = in.value("name", defaults.name);
  health.verdict = in.value("verdict", defaults.verdict);
  health.runs = in.value("runs", defaults.runs);
  health.slowdown = in.value("slowdown", defaults.slowdown);
  health.spread = in.value("spread", defaults.spread);
  health.slow_periods = in.value("spells", defaults.slow_periods);
  health.failing_periods = in.value("failing_periods", defaults.failing_periods);
  health.is_in_doubt = in.value("is_in_doubt", defaults.is_in_doubt);
}

}  // namespace sadvise

namespace sadvise::protocol {
namespace {

// Scripts read these rows most, so their main figures are plain keys of the row.

void put_rate(nlohmann::json& row, const Rate& rate) {
  row["bandwidth_mb_s"] = rate.mb_s;
  row["bandwidth_uncertainty_mb_s"] = rate.uncertainty_mb_s;
  row["source"] = rate.source;
  row["measured_at"] = rate.measured_at;
}

template <class Value>
void take(const nlohmann::json& row, const char* key, Value& value) {
  value = row.value(key, Value{});
}

void take_rate(const nlohmann::json& row, Rate& rate) {
  take(row, "bandwidth_mb_s", rate.mb_s);
  take(row, "bandwidth_uncertainty_mb_s", rate.uncertainty_mb_s);
  take(row, "source", rate.source);
  take(row, "measured_at", rate.measured_at);
}

}  // namespace

void to_json(nlohmann::json& row, const NodeRow& node) {
  row["name"] = node.name;
  row["switch"] = node.leaf.empty() ? nlohmann::json() : nlohmann::json(node.leaf);
  put_rate(row, node.bandwidth);
  if (node.leaf.empty()) row["bandwidth_mb_s"] = row["bandwidth_uncertainty_mb_s"] = row["source"] = nullptr;
  row["fixed_delay_seconds"] = node.fixed_delay_seconds;
  row["seconds_per_byte"] = node.seconds_per_byte;
  if (node.leaf.empty()) row["fixed_delay_seconds"] = row["seconds_per_byte"] = nullptr;
  row["slowdown"] = node.slowdown ? nlohmann::json(node.slowdown->value) : nlohmann::json();
  row["slowdown_uncertainty"] = node.slowdown ? nlohmann::json(node.slowdown->uncertainty) : nlohmann::json();
  row["verdict"] = node.verdict;
  row["runs"] = node.runs;
}

void from_json(const nlohmann::json& row, NodeRow& node) {
  take(row, "name", node.name);
  if (!row.at("switch").is_null()) {
    take(row, "switch", node.leaf);
    take_rate(row, node.bandwidth);
    take(row, "fixed_delay_seconds", node.fixed_delay_seconds);
    take(row, "seconds_per_byte", node.seconds_per_byte);
  }
  if (!row.at("slowdown").is_null())
    node.slowdown = Estimate{row.at("slowdown"), row.at("slowdown_uncertainty")};
  take(row, "verdict", node.verdict);
  take(row, "runs", node.runs);
}

void to_json(nlohmann::json& row, const NodeDetail& node) {
  row = node.row;
  row["avoided"] = node.avoided;
  row["probe_slowdown"] = node.probe_slowdown;
  row["probe_verdict"] = node.probe_verdict;
  row["history"] = node.history;
  row["reset_at"] = node.reset_at;
  row["is_steering"] = node.is_steering;
}

void from_json(const nlohmann::json& row, NodeDetail& node) {
  row.get_to(node.row);
  take(row, "avoided", node.avoided);
  take(row, "probe_slowdown", node.probe_slowdown);
  take(row, "probe_verdict", node.probe_verdict);
  take(row, "history", node.history);
  take(row, "reset_at", node.reset_at);
  take(row, "is_steering", node.is_steering);
}

SADVISE_CODEC(NodeDetail)

void to_json(nlohmann::json& row, const LinkRow& link) {
  row["from"] = link.from;
  row["to"] = link.to;
  put_rate(row, link.bandwidth);
  row["latency_seconds"] = link.latency_seconds;
  row["slowdown"] = link.slowdown;
  row["nominal_mb_s"] = link.nominal_mb_s;
  row["from_port"] = link.from_port;
  row["to_port"] = link.to_port;
  row["below_peers"] = link.below_peers;
}

void from_json(const nlohmann::json& row, LinkRow& link) {
  take(row, "from", link.from);
  take(row, "to", link.to);
  take_rate(row, link.bandwidth);
  take(row, "latency_seconds", link.latency_seconds);
  take(row, "slowdown", link.slowdown);
  take(row, "nominal_mb_s", link.nominal_mb_s);
  take(row, "from_port", link.from_port);
  take(row, "to_port", link.to_port);
  take(row, "below_peers", link.below_peers);
}

SADVISE_MESSAGE(ImportTopology, topology)
SADVISE_MESSAGE(ImportLinks, file)
SADVISE_MESSAGE(ProbePlan, nodes, rounds)
SADVISE_MESSAGE(PlanProbe, nodelist, partition)
SADVISE_MESSAGE(ProbeResult, summary, unconfirmed, confirmation)
SADVISE_MESSAGE(StoreProbe, observations, needs_confirmation, first_nodes)
SADVISE_FIELDS(NodeOffer, name, use, partitions)
SADVISE_MESSAGE(VerifyPlan, names, partition, nodes, drained, rounds, times_speeds)
SADVISE_MESSAGE(PlanVerify, names, offers, partitions, partners)
SADVISE_FIELDS(VerifiedPart, kind, name, passed, cleared, tests, resume_command)
SADVISE_MESSAGE(VerifyResult, summary, passed, parts, partners)
SADVISE_MESSAGE(JudgeVerify, names, drained, observations, speeds)
SADVISE_MESSAGE(NodeList, nodes)
SADVISE_MESSAGE(ListNodes, nodelist)
SADVISE_MESSAGE(GetNode, name)
SADVISE_MESSAGE(ResetNodes, nodelist)
SADVISE_MESSAGE(LinkList, links, switches)
SADVISE_MESSAGE(ListLinks, all, slow)

}  // namespace sadvise::protocol
