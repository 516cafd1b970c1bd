#include "advisor/daemon/routine_prober.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "advisor/decide/nodes/probe_choice.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/retest_pool.hpp"
#include "advisor/system/child.hpp"
#include "db/maintenance_queries.hpp"

namespace sadvise::daemon {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds usual_rest = 3s;
constexpr std::chrono::seconds longest_rest = 1h;
constexpr UnixTime day_seconds = 86400;

std::vector<std::string> probe_command(const Config& config, const std::vector<std::string>& nodes) {
  const RoutineProbing& probing = config.routine_probing;
  // With --once, a confirmation is a job of this prober's, within its budget.
  // At the lowest priority, it starts only where backfill finds that it delays no waiting job. That takes a
  // pass of the scheduler, which it waits for, but no longer.
  std::vector<std::string> command{installed_path("bin/sadvise"),
                                   "probe",
                                   "--once",
                                   "--nodelist",
                                   compress_hostlist(nodes),
                                   "--",
                                   "--nice=2147483645",
                                   "--immediate=90",
                                   fmt::format("--time={}", routine_probe_minutes),
                                   "--chdir=/",
                                   "--quiet"};
  if (!config.origin.empty()) command.insert(command.begin() + 1, {"--config", config.origin});
  for (const auto& [option, value] :
       {std::pair{"partition", probing.partition}, {"account", probing.account}, {"qos", probing.qos}}) {
    if (!value.empty()) command.push_back(fmt::format("--{}={}", option, value));
  }
  return command;
}

bool run(const std::vector<std::string>& command, const std::stop_token& stop) {
  Child child(command, Child::Signals::apart);
  {
    const std::stop_callback on_stop(stop, [&] { child.terminate(); });
    while (child.channel().read_line()) continue;  // the audit has what it says
  }
  return child.wait() || stop.stop_requested();
}

}  // namespace

RoutineProber::RoutineProber(jobs::JobService& service, ModelStore& models, db::Database& database)
    : service_(service),
      models_(models),
      database_(database),
      rest_(usual_rest),
      thread_([this](const std::stop_token& stop) {
        const bool succeeded = failures_.attempt([&] { probe_next(stop); });
        return rest_ = succeeded ? usual_rest : std::min(2 * rest_, longest_rest);
      }) {}

bool RoutineProber::is_within_budget(const Config& config) {
  const double used_minutes =
      db::probe_node_seconds(database_, config.user, std::time(nullptr) - day_seconds) / 60;
  const RoutineProbing& probing = config.routine_probing;
  return used_minutes + probing.nodes_per_job * routine_probe_minutes <= probing.node_minutes_per_day;
}

std::optional<RoutineProber::Confirmation> RoutineProber::next_confirmation(
    const Model& model, const std::vector<std::string>& idle, std::size_t max_nodes) {
  const Cluster& cluster = model.measured->cluster;
  const std::vector<Part> doubted = parts_named_by(cluster, model.unconfirmed_findings);
  std::erase_if(retries_, [&](const auto& entry) {
    return std::ranges::count(doubted, entry.first, &Part::name) == 0;
  });
  std::vector<NodeId> idle_ids;
  for (const std::string& name : idle) {
    if (const auto node = cluster.find_node(name)) idle_ids.push_back(*node);
  }
  const auto tried_at = [&](NodeId node) {
    const auto found = tried_at_.find(cluster.nodes()[node].name);
    return found == tried_at_.end() ? 0 : found->second;
  };
  for (const Part& part : doubted) {
    const auto is_idle = [&](NodeId node) { return std::ranges::count(idle_ids, node) > 0; };
    if (retries_[part.name].not_before > std::time(nullptr) || !std::ranges::all_of(part.nodes, is_idle))
      continue;
    RetestPool pool = pool_of_sound_nodes(model, idle_ids);
    for (const NodeId other : pool.idle) {
      // Those that were tried at the same time were its partners.
      if (!part.nodes.empty() && tried_at(other) > 0 && tried_at(other) == tried_at(part.nodes.front()))
        pool.earlier_pairs.insert(pair_of(part.nodes.front(), other));
    }
    std::vector<NodeId> nodes = plan_retest(*model.measured, {&part, 1}, std::move(pool)).nodes;
    nodes.resize(std::min(nodes.size(), max_nodes));
    if (!nodes.empty()) return Confirmation{part.name, cluster.names_of(nodes)};
  }
  return std::nullopt;
}

void RoutineProber::probe_next(const std::stop_token& stop) {
  const auto config = service_.settings.present();
  const RoutineProbing& probing = config->routine_probing;
  const auto view = service_.monitor.latest();
  const auto model = models_.model();
  // A failing database could neither keep the result nor count the job against the budget.
  if (probing.node_minutes_per_day == 0 || service_.pause.order() || service_.database_status().problem ||
      !view || !model->measured)
    return;

  const UnixTime now = std::time(nullptr);
  std::erase_if(tried_at_, [&](const auto& entry) { return now - entry.second > day_seconds; });
  const std::vector<std::string> idle = idle_nodes_of(view->snapshot, probing.partition);
  const std::optional<Confirmation> confirmation = next_confirmation(*model, idle, probing.nodes_per_job);
  const std::vector<std::string> nodes =
      confirmation ? confirmation->nodes
                   : choose_least_recently_probed(
                         model->measured->cluster, idle, probing.nodes_per_job,
                         now - static_cast<UnixTime>(probing.fresh_days * day_seconds), tried_at_);
  if (nodes.empty() || !is_within_budget(*config)) return;
  if (confirmation) {
    Retry& retry = retries_[confirmation->name];
    retry = {now + retry.wait_seconds, std::min(2 * retry.wait_seconds, day_seconds)};
  }
  for (const std::string& node : nodes) tried_at_[node] = now;
  if (!run(probe_command(*config, nodes), stop))
    throw Error("the routine probe of " + compress_hostlist(nodes) + " did not start or failed");
}

}  // namespace sadvise::daemon
