#include "advisor/protocol/overview.hpp"

#include <algorithm>
#include <map>

#include "advisor/queries/handlers.hpp"
#include "advisor/queries/network/node_rows.hpp"
#include "advisor/queries/visibility.hpp"
#include "db/job_queries.hpp"

namespace sadvise::queries {

namespace {

/// A speed that was only negotiated counts against a cable, but does not clear it.
protocol::LinkCell cell_of(const protocol::LinkRow& cable) {
  const protocol::Rate& rate = cable.bandwidth;
  const bool is_measured = Figure{.source = rate.source}.measured();
  if (!cable.slowdown || !(is_measured || cable.below_peers)) return {cable.to, rate.mb_s};
  return {cable.to, rate.mb_s, 1 / *cable.slowdown, is_measured ? rate.measured_at : std::nullopt};
}

/// By measurements of the network alone, whatever jobs say about the node.
protocol::LinkCell cell_of(const protocol::NodeRow& row, const Cluster& measured) {
  const auto& slowdown = measured.nodes()[measured.find_node(row.name).value()].slowdown;
  if (!slowdown) return {row.name, row.bandwidth.mb_s};
  return {row.name, row.bandwidth.mb_s, 1 / slowdown->value, row.bandwidth.measured_at};
}

std::vector<protocol::SwitchLinks> links_by_switch(const std::vector<protocol::NodeRow>& nodes,
                                                   const protocol::LinkList& cables,
                                                   const Cluster& measured) {
  std::map<std::string, protocol::SwitchLinks, decltype(&natural_less)> by_name(natural_less);
  std::map<std::string, protocol::LinkCell> narrow_adapters;
  for (const protocol::LinkRow& cable : cables.links) {
    if (!measured.find_node(cable.from)) {
      by_name[cable.from].switches.push_back(cell_of(cable));
    } else if (cable.below_peers) {
      (narrow_adapters[cable.from] = cell_of(cable)).name = cable.from;
    }
  }
  for (const protocol::NodeRow& node : nodes) {
    if (node.leaf.empty()) continue;
    const protocol::LinkCell cell = cell_of(node, measured);
    const bool is_narrow = !cell.share_of_expected && narrow_adapters.contains(node.name);
    by_name[node.leaf].nodes.push_back(is_narrow ? narrow_adapters.at(node.name) : cell);
  }

  std::vector<protocol::SwitchLinks> switches;
  for (auto& [name, links] : by_name) switches.emplace_back(std::move(links)).name = name;
  std::stable_partition(switches.begin(), switches.end(),
                        [](const auto& each) { return !each.nodes.empty(); });
  return switches;
}

std::optional<protocol::JobEvidence> evidence_of(const Health* health) {
  if (health == nullptr || !health->slowdown) return std::nullopt;
  if (health->slow_periods.empty() || health->slow_periods.back().cleared_at)
    return protocol::JobEvidence{health->runs, *health->slowdown};
  const SlowPeriod& period = health->slow_periods.back();
  return protocol::JobEvidence{health->runs, *health->slowdown, period.first_slow_at, period.probability,
                               period.alternatives};
}

double slowdown_of(const protocol::Suspect& suspect) {
  return std::max(suspect.link ? 1 / *suspect.link->share_of_expected : 1,
                  suspect.jobs ? suspect.jobs->slowdown.value : 1);
}

std::vector<protocol::Suspect> suspects_among(const std::vector<protocol::NodeRow>& nodes,
                                              const Model& model) {
  std::vector<protocol::Suspect> suspects;
  for (const protocol::NodeRow& node : nodes) {
    const Health* const health = model.history().find_node(node.name);
    const bool is_certain = node.verdict == Verdict::suspect;
    if (!is_certain && (health == nullptr || health->expected.value <= 1)) continue;
    suspects.push_back(
        {.name = node.name, .is_unconfirmed = !is_certain, .leaf = node.leaf, .jobs = evidence_of(health)});
    if (node.leaf.empty()) continue;
    if (const auto link = cell_of(node, model.measured->cluster); link.share_of_expected)
      suspects.back().link = link;
  }
  for (const Health& health : model.history().switches()) {
    if (health.verdict == Verdict::suspect)
      suspects.push_back({.name = health.name, .is_switch = true, .jobs = evidence_of(&health)});
  }
  std::ranges::stable_sort(suspects, {}, [](const protocol::Suspect& each) {
    return std::pair(each.is_unconfirmed, -slowdown_of(each));
  });
  return suspects;
}

}  // namespace

protocol::Overview report_overview(const protocol::ReportOverview& request, const Context& context) {
  const Selection visible = visible_to(context.caller, {request.from, request.until, request.user});
  const auto model = context.models.judged_model();
  const auto model_of_period = context.models.model_of(visible);
  protocol::Overview overview{.cluster = db::own_cluster(context.database), .user = visible.user};
  const RunLog& log = model_of_period->history().log();
  overview.complete_from = log.extent().complete_from(visible.from);
  for (const LoggedRun& run : log.runs()) {
    if (!visible.admits(log, run)) continue;
    if (overview.runs++ == 0) overview.first_run_at = run.started_at;
    overview.last_run_at = run.started_at;
  }

  const std::vector<protocol::NodeRow> nodes = node_rows(*model, known_nodes(*model));
  overview.nodes = nodes.size();
  overview.judged_nodes =
      nodes.size() - std::ranges::count(nodes, Verdict::unknown, &protocol::NodeRow::verdict);
  overview.suspects = suspects_among(nodes, *model);
  if (model->measured)
    overview.switches = links_by_switch(nodes, list_links({}, context), model->measured->cluster);
  return overview;
}

Routes overview_routes() { return {route(Access::anyone, report_overview)}; }

}  // namespace sadvise::queries
