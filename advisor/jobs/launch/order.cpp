#include <fmt/core.h>

#include <algorithm>

#include "advisor/decide/order/rank_order.hpp"
#include "advisor/decide/slurm_model/slurm_topology.hpp"
#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/jobs/policy/job_policy.hpp"
#include "advisor/jobs/policy/past_runs.hpp"
#include "advisor/jobs/requests.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/protocol/limits.hpp"
#include "advisor/protocol/plugin.hpp"

namespace sadvise::jobs {
namespace {

/// A new order breaks a script that keeps its own table of hosts by rank, and nothing shows whether one does.
/// So at `exact` the site's words do not suffice.
bool is_order_asked_for(const protocol::Step& step, const JobPolicy& policy) {
  AdviseOptions own{.level = policy.advise_options.level};
  for (const std::string& source : step.words) own = read_words(source, own);
  return own.permits_rank_order();
}

std::optional<Reason> obstacle_to(const protocol::Step& step, const JobPolicy& policy) {
  if (policy.left_alone) return policy.left_alone;
  if (!policy.site.rank_order) return ReasonCode::order_off;
  if (!is_order_asked_for(step, policy)) return ReasonCode::order_not_asked;
  if (!step.links_mpi && !policy.advise_options.mpi && !policy.advise_options.pattern) {
    return ReasonCode::not_mpi;
  }
  return std::nullopt;
}

/// A node list that does not fit its allocation is fatal to a step, so slurmctld must confirm the
/// environment's.
std::shared_ptr<const ClusterView> view_confirming(const protocol::Step& step, const Context& context) {
  const std::vector<std::string> nodes = expand_hostlist(step.allocation);
  const auto confirms = [&](const std::shared_ptr<const ClusterView>& view) {
    const SlurmJob* const job = view ? view->find_job(step.job) : nullptr;
    return job != nullptr && job->nodes == nodes;
  };
  auto view = context.service.monitor.latest();
  if (!confirms(view)) view = context.service.monitor.fresh(context.config.deadline / 4);
  return confirms(view) ? view : nullptr;
}

protocol::Ordered leave(Reason reason) { return {{Action::none, std::move(reason)}}; }

/// The nodes in the order of their ranks, as the step would get them unaided. Some programs look for rank 0
/// on the first node of SLURM_JOB_NODELIST, and others where it was in the last step. Only if Slurm puts it
/// on that first node can a new order satisfy both.
std::variant<std::vector<std::string>, Reason> slurms_order(const Snapshot& snapshot, const SlurmJob& job,
                                                            bool is_in_blocks) {
  const std::string partition = job.partitions.empty() ? "" : job.partitions.front();
  const auto nodes = is_in_blocks ? in_slurms_block_order(snapshot, partition, job.nodes)
                                  : in_slurms_table_order(snapshot, job.nodes);
  if (!nodes)
    return Reason{ReasonCode::topology_plugin,
                  "the order that Slurm's topology plugin gives is not modelled"};
  if (nodes->front() != job.nodes.front()) {
    return Reason{
        ReasonCode::untested_release,
        fmt::format("Slurm orders the ranks itself, with rank 0 on {} and not on the job's first node",
                    nodes->front())};
  }
  return *nodes;
}

/// Whether the step will run the algorithms that are chosen for its order, by the preload or by hints.
bool gets_algorithms(const protocol::Step& step, const JobPolicy& policy, const MpiLibrary& library,
                     const Context& context) {
  const bool has_directory = context.service.hints_directory.has_value();
  if (!policy.site.hints || step.libraries.size() != 1) return false;
  if (step.knows_preload && !step.no_preload && has_directory) return !step.no_hints || step.takes_table;
  return policy.advise_options.level == Level::fast && !step.no_hints &&
         (has_directory || !library.takes_rules_file());
}

/// Seeks a gain for the first of the program's patterns, and a loss for none.
void assume_traffic(const std::vector<Pattern>& patterns, OrderQuery& query) {
  std::ranges::copy_if(all_patterns, std::back_inserter(query.possible_patterns), [&](Pattern pattern) {
    return patterns.empty() || std::ranges::count(patterns, pattern) > 0;
  });
  std::get<PatternTraffic>(query.traffic).pattern = query.possible_patterns.front();
}

protocol::Ordered order_for(const protocol::Order& request, const JobPolicy& policy, const Context& context) {
  const protocol::Step& step = request.step;
  const auto view = view_confirming(step, context);
  if (!view) return leave({ReasonCode::nodes_unknown, "slurmctld did not confirm the job's nodes in time"});
  const Snapshot& snapshot = view->snapshot;
  if (!snapshot.takes_rank_order) {
    return leave({ReasonCode::untested_release,
                  fmt::format("reordering has not been tested on Slurm {}", snapshot.slurm_version)});
  }
  const SlurmJob& allocation = *view->find_job(step.job);
  const std::vector<std::string>& nodes = allocation.nodes;
  const auto layout = read_tasks_per_node(request.options, {static_cast<std::uint32_t>(nodes.size()),
                                                            request.cpus_per_node, snapshot.packs_nodes});
  if (const auto* const reason = std::get_if<Reason>(&layout)) return leave(*reason);
  check_even_shape(nodes.size(), std::get<std::uint32_t>(layout));
  if (const auto reason = mpi_plugin_obstacle(request.mpi_plugin, std::get<std::uint32_t>(layout)))
    return leave(*reason);

  const auto slurms = slurms_order(snapshot, allocation,
                                   has_block_distribution(request.options, std::get<std::uint32_t>(layout)));
  if (const auto* const reason = std::get_if<Reason>(&slurms)) return leave(*reason);

  const AskingJob job = asking_job(step.job, policy.advise_options.tag, context);
  if (const auto reason = Withdrawals(job, nodes.size()).against(order_change)) return leave(*reason);

  const auto model = context.models.model();
  const Network& network = model->require_network();
  // Other jobs' load is left out: it changes, and like steps of one job should keep their ranks on the same
  // nodes.
  const MpiLibrary& library = mpi_library(step.libraries.empty() ? default_library : step.libraries.front());
  OrderQuery query{
      .placement = Placement::blocks(network.cluster.ids_of(std::get<std::vector<std::string>>(slurms)),
                                     std::get<std::uint32_t>(layout)),
      .traffic = PatternTraffic{.pattern = policy.advise_options.pattern.value_or(PatternTraffic{}.pattern),
                                .library = &library},
      .level = policy.advise_options.level,
      .library = library.name()};
  if (gets_algorithms(step, policy, library, context)) query.calibration = &model->calibration;
  const auto profile =
      policy.advise_options.pattern ? std::nullopt : last_profile(job, step.program, query.placement.ranks());
  if (profile) query.profile = &*profile;
  if (!profile && !policy.advise_options.pattern) assume_traffic(request.patterns, query);
  const RankOrder order = choose_order(network, query);
  if (!order.clear_gain) return leave(order.reason);
  return {{policy.action(), order.reason},
          compress_hostlist(network.cluster.names_of(order.advised.placement.node_of_rank))};
}

}  // namespace

protocol::Ordered order(const protocol::Order& request, const Context& context) {
  const JobPolicy policy = policy_of(request.step, context);
  if (const auto reason = obstacle_to(request.step, policy)) return leave(*reason);
  try {
    return order_for(request, policy, context);
  } catch (const Error& error) {
    return leave({ReasonCode::not_modelled, error.what()});
  }
}

}  // namespace sadvise::jobs
