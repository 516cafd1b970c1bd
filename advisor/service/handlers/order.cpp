#include <fmt/core.h>

#include <algorithm>

#include "advisor/decide/rank_order.hpp"
#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/slurm_options.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/service/experience.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/limits.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/service/outcome.hpp"
#include "advisor/service/treatment.hpp"

namespace sadvise::service {
namespace {

std::optional<Reason> obstacle_to(const protocol::Step& step, const Treatment& treatment) {
  if (treatment.left_alone) return treatment.left_alone;
  if (!treatment.policy.rank_order) return Reason{"order_off", "the site has turned rank order off"};
  if (!step.links_mpi && !treatment.wishes.mpi && !treatment.wishes.pattern) {
    return Reason{"not_mpi", "the program links no MPI library, and neither mpi nor pattern= was given"};
  }
  return std::nullopt;
}

/// A node list that does not fit its allocation is fatal to a step, so slurmctld must confirm the
/// environment's.
std::shared_ptr<const View> view_confirming(const protocol::Step& step, const Context& context) {
  const std::vector<std::string> nodes = expand_hostlist(step.allocation);
  const auto confirms = [&](const std::shared_ptr<const View>& view) {
    const SlurmJob* const job = view ? view->find_job(step.job) : nullptr;
    return job != nullptr && job->nodes == nodes;
  };
  auto view = context.live->monitor.latest();
  if (!confirms(view)) view = context.live->monitor.fresh(context.config.deadline / 4);
  return confirms(view) ? view : nullptr;
}

protocol::Ordered leave(Reason reason) { return {{Action::none, std::move(reason)}}; }

/// Seeks a gain for the first of the program's patterns, and a loss for none.
void assume_traffic(const std::vector<Pattern>& patterns, OrderQuery& query) {
  std::ranges::copy_if(all_patterns, std::back_inserter(query.possible_patterns), [&](Pattern pattern) {
    return patterns.empty() || std::ranges::count(patterns, pattern) > 0;
  });
  query.traffic = PatternTraffic{query.possible_patterns.front()};
}

protocol::Ordered order_for(const protocol::Order& request, const Treatment& treatment,
                            const Context& context) {
  const protocol::Step& step = request.step;
  const auto view = view_confirming(step, context);
  if (!view) return leave({"nodes_unknown", "slurmctld did not confirm the job's nodes in time"});
  const Snapshot& snapshot = view->snapshot;
  if (!snapshot.takes_rank_order) {
    return leave({"untested_release",
                  fmt::format("Slurm {} orders ranks itself, or reordering has not been tested on it",
                              snapshot.slurm_version)});
  }
  const std::vector<std::string>& nodes = view->find_job(step.job)->nodes;
  const auto layout = read_tasks_per_node(request.options, {static_cast<std::uint32_t>(nodes.size()),
                                                            request.cpus_per_node, snapshot.packs_nodes});
  if (const auto* const reason = std::get_if<Reason>(&layout)) return leave(*reason);
  check_even_shape(nodes.size(), std::get<std::uint32_t>(layout));
  if (const auto reason = mpi_plugin_obstacle(request.mpi_plugin, std::get<std::uint32_t>(layout)))
    return leave(*reason);

  const Withdrawals withdrawals(step.job, nodes.size(), treatment.wishes.tag, context);
  if (const auto reason = withdrawals.against(order_change)) return leave(*reason);

  const auto model = context.knowledge.model();
  const Network& network = model->require_network();
  // Other jobs' load is left out: it changes, and like steps of one job should keep their ranks on the same
  // nodes.
  OrderQuery query{Placement::blocks(network.cluster.ids_of(nodes), std::get<std::uint32_t>(layout)),
                   PatternTraffic{treatment.wishes.pattern.value_or(PatternTraffic{}.pattern)},
                   treatment.wishes.level};
  if (treatment.policy.hints && !step.no_hints && step.libraries.size() == 1 &&
      (context.live->hints_directory || !is_openmpi(step.libraries.front()))) {
    query.hinted_library = step.libraries.front();
    query.calibration = &model->calibration;
  }
  const auto profile = treatment.wishes.pattern
                           ? std::nullopt
                           : last_profile(step, query.placement.ranks(), treatment.wishes.tag, context);
  if (profile) query.profile = &*profile;
  if (!profile && !treatment.wishes.pattern) assume_traffic(request.patterns, query);
  const RankOrder order = choose_order(network, query);
  if (!order.clear_gain) return leave(order.reason);
  return {{treatment.action(), order.reason},
          compress_hostlist(network.cluster.names_of(order.advised.placement.node_of_rank))};
}

}  // namespace

template <>
protocol::Ordered handle(const protocol::Order& request, const Context& context) {
  const Treatment treatment = treatment_of(request.step, context);
  if (const auto reason = obstacle_to(request.step, treatment)) return leave(*reason);
  try {
    return order_for(request, treatment, context);
  } catch (const Error& error) {
    return leave({"not_modelled", error.what()});
  }
}

}  // namespace sadvise::service
