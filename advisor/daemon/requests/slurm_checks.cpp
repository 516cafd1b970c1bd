#include "advisor/daemon/requests/slurm_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "advisor/decide/slurm_model/slurm_topology.hpp"
#include "advisor/decide/slurm_model/step_managers.hpp"
#include "advisor/formats/text/hostlist.hpp"

namespace sadvise::daemon {
namespace {

/// Why the nodes of the partition's jobs are not chosen, and what helps.
std::optional<std::string> topology_problem(const Snapshot& snapshot, const SlurmPartition& partition,
                                            bool has_selector) {
  const std::string& plugin = topology_plugin_of(snapshot, partition);
  const TopologyKind kind = topology_kind(plugin);
  if (kind == TopologyKind::other) {
    return fmt::format(
        "jobs in {} keep Slurm's nodes, since {} is not modelled; a tree, blocks or no topology are",
        partition.name, plugin);
  }
  if (has_selector || (kind != TopologyKind::block && !partition.own_topology_plugin)) return std::nullopt;
  return fmt::format(
      "jobs in {} keep Slurm's nodes, since weights cannot steer under {}; turn on the selector",
      partition.name, partition.own_topology_plugin ? "a partition's own topology" : plugin);
}

/// Those that a partition with a tree has and its tree lacks, as happens with dynamic nodes.
std::vector<std::string> nodes_on_no_switch(const Snapshot& snapshot) {
  std::map<std::string_view, const NodeGroups*> trees;
  for (const SlurmPartition& partition : snapshot.partitions) {
    if (topology_kind(topology_plugin_of(snapshot, partition)) == TopologyKind::tree &&
        partition.node_groups && !partition.node_groups->empty())
      trees.emplace(partition.name, partition.node_groups.get());
  }
  std::vector<std::string> names;
  for (const SlurmNode& node : snapshot.nodes) {
    const auto lacks_it = [&](const std::string& partition) {
      const auto tree = trees.find(partition);
      return tree != trees.end() && !tree->second->contains(node.name);
    };
    if (std::ranges::any_of(node.partitions, lacks_it)) names.push_back(node.name);
  }
  return names;
}

/// Which steps get no hints because their job's step manager is not asked for their nodes, and what helps.
std::optional<std::string> step_manager_problem(const Snapshot& snapshot) {
  const bool is_default = snapshot.step_management == StepManagement::every_job;
  const auto is_in_use = [&](StepManager manager) {
    return std::ranges::count(snapshot.jobs, manager, &SlurmJob::step_manager) > 0;
  };
  const bool leaks = is_in_use(StepManager::leaking) || (is_default && snapshot.slurm_version < "25.05");
  const std::string_view turn_off =
      is_default ? "take enable_stepmgr out of SlurmctldParameters" : "run jobs without --stepmgr";
  if (snapshot.nodes_refuse_questions && (is_default || leaks || is_in_use(StepManager::sound))) {
    return fmt::format(
        "under stepmgr, a step on part of its job gets no hints, since with PrivateData=jobs nodes tell only "
        "root and SlurmUser where it runs; take jobs out of PrivateData, or {}",
        turn_off);
  }
  if (!leaks) return std::nullopt;
  return fmt::format(
      "under stepmgr, a step on part of its job gets hints only if it is among the job's first {}, since "
      "Slurm 24.05 and 24.11 lose a file descriptor whenever they tell where one runs; upgrade the nodes to "
      "25.05 or later, or {}",
      max_steps_asked_of_leaking_manager, turn_off);
}

bool gives_hints(const Snapshot& snapshot, const Config& config) {
  return std::ranges::any_of(snapshot.partitions, [&](const SlurmPartition& partition) {
    const Policy policy = config.policy_for(partition.name);
    return policy.mode != Mode::off && policy.hints;
  });
}

}  // namespace

protocol::Check check_unread_slurm(const jobs::JobService& service) {
  const auto problem = service.slurm_problem();
  return {"slurm", protocol::Result::failed,
          problem ? "no job gets advice, since the daemon " + *problem
                  : "slurmctld does not answer the daemon; see the daemon's log"};
}

std::vector<protocol::Check> check_slurm(const Snapshot& snapshot, const Config& config, bool has_selector,
                                         Clock::duration reading_period) {
  std::vector<protocol::Check> checks;
  const auto warn = [&](std::string text) {
    checks.push_back({"slurm", protocol::Result::warning, std::move(text)});
  };
  if (snapshot.jobs_hidden) {
    warn(fmt::format("PrivateData hides other users' jobs, so {}; make {} a Slurm operator",
                     has_selector ? "their outcomes are not recorded" : "none is steered", config.user));
  }
  if (snapshot.node_limits == NodeLimits::unknown) {
    warn(
        fmt::format("the limits of associations and QOS cannot be read, so no job is moved off a node that "
                    "it would share; "
                    "see that sacctmgr works here, and under PrivateData make {} a Slurm operator",
                    config.user));
  }
  if (!snapshot.takes_rank_order)
    warn(fmt::format("{} answers, but rank order has not been tested on it and stays off",
                     snapshot.slurm_version));
  for (const SlurmPartition& partition : snapshot.partitions) {
    const Policy policy = config.policy_for(partition.name);
    if (policy.mode == Mode::off || !policy.placement) continue;
    if (auto problem = topology_problem(snapshot, partition, has_selector)) warn(std::move(*problem));
  }
  if (auto problem = step_manager_problem(snapshot); problem && gives_hints(snapshot, config))
    warn(std::move(*problem));
  if (const auto nodes = nodes_on_no_switch(snapshot); !nodes.empty()) {
    warn(fmt::format(
        "jobs on {:.200} get no advice, since Slurm's topology has those nodes on no switch; add them to it",
        compress_hostlist(nodes)));
  }
  const auto period = std::chrono::ceil<std::chrono::seconds>(reading_period);
  const std::string pace =
      snapshot.call_limit ? fmt::format("under rl_enable, the daemon reads it every {} s", period.count())
                          : "";
  constexpr std::chrono::seconds longest_useful_period{5};
  if (snapshot.call_limit && period > longest_useful_period)
    warn(pace + ", so short jobs get no rank order; raise rl_refill_rate");
  if (checks.empty()) {
    checks.push_back({"slurm", protocol::Result::ok,
                      fmt::format("{} answers{}{}", snapshot.slurm_version, pace.empty() ? "" : "; ", pace)});
  }
  return checks;
}

}  // namespace sadvise::daemon
