#include "advisor/protocol/overview.hpp"

#include <algorithm>
#include <map>

#include "advisor/service/handlers.hpp"
#include "advisor/service/node_rows.hpp"
#include "advisor/service/visibility.hpp"
#include "db/job_queries.hpp"

namespace sadvise::service {

template <>
protocol::LinkList handle(const protocol::ListLinks& request, const Context& context);

namespace {

protocol::LinkCell cell_of(const std::string& name, const protocol::Rate& rate,
                           std::optional<double> slowdown) {
  if (!slowdown) return {name, rate.mb_s};
  return {name, rate.mb_s, 1 / *slowdown, rate.measured_at};
}

/// By measurements of the network alone, whatever jobs say about the node.
protocol::LinkCell cell_of(const protocol::NodeRow& row, const Cluster& measured) {
  const auto& slowdown = measured.nodes()[measured.find_node(row.name).value()].slowdown;
  return cell_of(row.name, row.bandwidth, slowdown ? std::optional(slowdown->value) : std::nullopt);
}

std::vector<protocol::SwitchLinks> links_by_switch(const std::vector<protocol::NodeRow>& nodes,
                                                   const protocol::LinkList& cables,
                                                   const Cluster& measured) {
  std::map<std::string, protocol::SwitchLinks, decltype(&natural_less)> by_name(natural_less);
  for (const protocol::NodeRow& node : nodes) {
    if (!node.leaf.empty()) by_name[node.leaf].nodes.push_back(cell_of(node, measured));
  }
  for (const protocol::LinkRow& cable : cables.links)
    by_name[cable.from].switches.push_back(cell_of(cable.to, cable.bandwidth, cable.slowdown));

  std::vector<protocol::SwitchLinks> switches;
  for (auto& [name, links] : by_name) switches.emplace_back(std::move(links)).name = name;
  std::stable_partition(switches.begin(), switches.end(),
                        [](const auto& each) { return !each.nodes.empty(); });
  return switches;
}

std::optional<protocol::JobEvidence> evidence_of(const Health* health) {
  if (health == nullptr || !health->slowdown) return std::nullopt;
  if (health->spells.empty() || health->spells.back().cleared_at)
    return protocol::JobEvidence{health->runs, *health->slowdown};
  const SlowSpell& spell = health->spells.back();
  return protocol::JobEvidence{health->runs, *health->slowdown, spell.first_slow_at, spell.probability,
                               spell.alternatives};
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
        {.name = node.name, .is_doubtful = !is_certain, .leaf = node.leaf, .jobs = evidence_of(health)});
    if (node.leaf.empty()) continue;
    if (const auto link = cell_of(node, model.measured->cluster); link.share_of_expected)
      suspects.back().link = link;
  }
  for (const Health& health : model.history().switches()) {
    if (health.verdict == Verdict::suspect)
      suspects.push_back({.name = health.name, .is_switch = true, .jobs = evidence_of(&health)});
  }
  std::ranges::stable_sort(suspects, {}, [](const protocol::Suspect& each) {
    return std::pair(each.is_doubtful, -slowdown_of(each));
  });
  return suspects;
}

}  // namespace

template <>
protocol::Overview handle(const protocol::ReportOverview& request, const Context& context) {
  const Selection visible = visible_to(context.caller, {.user = request.user});
  const auto model = context.knowledge.learned_model();
  protocol::Overview overview{.cluster = db::own_cluster(context.database), .user = visible.user};
  const RunLog& log = model->history().log();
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
    overview.switches =
        links_by_switch(nodes, handle(protocol::ListLinks{}, context), model->measured->cluster);
  return overview;
}

}  // namespace sadvise::service
