#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/words.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/service/delivery.hpp"
#include "advisor/service/experience.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/limits.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/service/treatment.hpp"

namespace sadvise::service {
namespace {

std::string step_id(std::optional<std::uint32_t> number) {
  return number ? std::to_string(*number) : "batch";
}

/// The plugin is not told which nodes a step has, so for one on part of its allocation slurmctld must say.
std::vector<std::string> nodes_of(const protocol::Launch& launch, const Context& context) {
  if (count_hostlist(launch.step.allocation) == launch.nodes) return expand_hostlist(launch.step.allocation);
  const auto view = context.live->monitor.fresh(context.config.deadline / 3);
  const SlurmJob* const job = view ? view->find_job(launch.step.job) : nullptr;
  if (job == nullptr) return {};
  const auto step = std::ranges::find(job->steps, launch.number, &SlurmStep::id);
  return step == job->steps.end() ? std::vector<std::string>{} : step->nodes;
}

/// Consecutive ranks share a node, and the first nodes take what does not divide evenly.
Placement in_blocks(const std::vector<NodeId>& nodes, std::size_t tasks) {
  Placement placement;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const std::size_t own = tasks / nodes.size() + (index < tasks % nodes.size() ? 1 : 0);
    placement.node_of_rank.insert(placement.node_of_rank.end(), own, nodes[index]);
  }
  return placement;
}

struct Preload {
  /// Without a reason, the step did not ask for it.
  Advice advice;
  std::optional<std::string> digest;
  /// The job was drawn to get it, and it could not be copied.
  bool has_failed = false;
};

Preload preload_for(const protocol::Step& step, const Treatment& treatment, const Context& context) {
  const auto none = [](Reason reason) { return Preload{{Action::none, std::move(reason)}}; };
  if (!treatment.wishes.mpi || treatment.left_alone || !treatment.policy.hints || !context.caller.is_waiting)
    return {};
  if (!step.knows_preload) return none({"old_plugin", "the step's plugin is of an earlier release"});
  if (step.no_preload) return none(*step.no_preload);
  if (!context.live->hints_directory)
    return none({"no_hints_directory", "the daemon has no hints directory"});
  Preload preload{{treatment.action(), {"asked", "the step asked for it"}}};
  try {
    if (preload.advice.action == Action::offered)
      preload.digest = deliver_preload(*context.live->hints_directory);
  } catch (const Error& error) {
    return {{Action::none, {"preload_failed", error.what()}}, {}, true};
  }
  return preload;
}

Hints hints_for(const protocol::Launch& launch, const std::vector<std::string>& nodes, bool preloaded,
                const Treatment& treatment, const Context& context) {
  const auto none = [](Reason reason) { return Hints{.reason = std::move(reason)}; };
  if (treatment.left_alone) return none(*treatment.left_alone);
  if (!treatment.policy.hints) return none({"hints_off", "the site has turned hints off"});
  if (launch.step.no_hints) return none(*launch.step.no_hints);
  if (!context.caller.is_waiting) return none({"too_late", "the step did not wait for the answer"});
  if (nodes.empty()) return none({"nodes_unknown", "slurmctld did not say in time which nodes the step has"});

  const auto model = context.knowledge.model();
  const Network& network = model->require_network();
  const bool is_reordered = launch.order && launch.order->advice.action == Action::offered;
  const Placement placement = is_reordered
                                  ? Placement{network.cluster.ids_of(expand_hostlist(launch.order->nodes))}
                                  : in_blocks(network.cluster.ids_of(nodes), launch.tasks);
  if (placement.ranks() != launch.tasks) throw Error("the order has another number of ranks than the step");
  const auto profile = last_profile(launch.step, launch.tasks, treatment.wishes.tag, context);
  Hints hints =
      choose_hints(network, placement, model->calibration,
                   {treatment.wishes.level, launch.step.libraries, context.live->hints_directory.has_value(),
                    preloaded, profile ? &*profile : nullptr, !launch.step.links_mpi});
  if (!hints.empty()) {
    Withdrawals(launch.step.job, count_hostlist(launch.step.allocation), treatment.wishes.tag, context)
        .apply_to(hints);
  }
  return hints;
}

/// Fills in the record's part on hints, and returns what the step is to be given.
protocol::Launched offer(const Hints& hints, const Treatment& treatment, StepRecord& record,
                         const Context& context) {
  record.hints = {hints.empty() ? Action::none : treatment.action(), hints.reason};
  record.hint_summary = fmt::format("{}", fmt::join(summary_of(hints), "\n"));
  if (record.hints.action != Action::offered) return {};

  const Delivery delivery = deliver(hints, record.tasks, context.live->hints_directory);
  for (const auto& [name, value] : delivery.variables)
    record.variables += fmt::format("{}={}\n", name, value);
  protocol::Launched reply{.rules_digest = delivery.rules_digest, .table_digest = delivery.table_digest};
  for (const Hint& hint : hints.mpich) reply.mpich.push_back({hint.collective, hint.rules.front().algorithm});
  return reply;
}

void record_order(const protocol::Launch& launch, StepRecord& record) {
  if (!launch.number) {
    record.order.reason = {"mpirun", "mpirun places its ranks itself"};
  } else if (!launch.order) {
    record.order.reason = {"own_allocation", "only an srun inside an allocation can be reordered"};
  } else {
    std::vector<std::string> nodes = expand_hostlist(launch.order->nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    record.order = launch.order->advice;
    record.ordered_nodes = compress_hostlist(nodes);
  }
}

}  // namespace

template <>
protocol::Launched handle(const protocol::Launch& request, const Context& context) {
  Live& live = *context.live;
  const protocol::Step& step = request.step;
  check_shape(request.nodes, request.tasks);
  const Ledger::Source source{step.job, context.caller.user_id};
  if (!step.token.empty()) {
    live.submissions.confirm(step.token, Clock::now());
    live.weights.close_lease_of(step.token);
    live.ledger.note_token(source, step.token.substr(0, max_name_length), /*is_guess=*/false);
  }

  const Treatment treatment = treatment_of(step, context);
  const std::vector<std::string> nodes = nodes_of(request, context);
  StepRecord record{.id = step_id(request.number),
                    .launched_at = std::time(nullptr),
                    .nodes = compress_hostlist(nodes),
                    .tasks = request.tasks,
                    .program = step.program.substr(0, max_name_length),
                    .words = write_words(treatment.wishes)};
  for (const Library library : step.libraries) record.libraries.append(name_of(library)).append(",");

  record_order(request, record);

  const Preload preload = preload_for(step, treatment, context);
  protocol::Launched reply;
  try {
    reply = offer(hints_for(request, nodes, preload.advice.action != Action::none, treatment, context),
                  treatment, record, context);
  } catch (const Error& error) {
    const bool was_chosen = record.hints.action == Action::offered;
    record.hints = {Action::none, {was_chosen ? "delivery_failed" : "hints_failed", error.what()}};
  }
  if (preload.has_failed && record.hints.action == Action::none) record.hints.reason.code = "delivery_failed";
  record.awaits_mpirun = !request.number;
  record.awaits_confirmation = record.hints.action == Action::offered || preload.digest;
  reply.summary = describe(record.hints, "hints",
                           fmt::format("[{}]", fmt::join(split_list(record.hint_summary, '\n'), "; ")));
  reply.preload_digest = preload.digest;
  if (!preload.advice.reason.code.empty()) {
    const std::string clause = "; " + describe(preload.advice, "preload", "libsadvise-mpi.so");
    reply.summary += clause;
    record.hints.reason.text += clause;
  }
  if (request.order)
    reply.summary = describe(record.order, "order", record.ordered_nodes) + "; " + reply.summary;
  live.ledger.note_step(source, std::move(record));
  return reply;
}

template <>
protocol::Done handle(const protocol::ConfirmLaunch& request, const Context& context) {
  context.live->ledger.note_confirmation({request.job, context.caller.user_id},
                                         {step_id(request.number), request.has_hints});
  return {};
}

}  // namespace sadvise::service
