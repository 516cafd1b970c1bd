#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <iterator>

#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/jobs/launch/step_nodes.hpp"
#include "advisor/jobs/policy/job_policy.hpp"
#include "advisor/jobs/policy/past_runs.hpp"
#include "advisor/jobs/requests.hpp"
#include "advisor/mpi/delivery.hpp"
#include "advisor/protocol/limits.hpp"
#include "advisor/protocol/plugin.hpp"

namespace sadvise::jobs {
namespace {

std::string step_id(std::optional<std::uint32_t> number) {
  return number ? std::to_string(*number) : "batch";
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
  /// Without a reason, the step neither asked for it nor has a program that gets it unasked.
  Advice advice;
  std::optional<std::string> digest;
  /// The job was drawn to get it, and it could not be copied.
  bool has_failed = false;
};

/// An unknown set of `nodes` stands for the whole allocation.
std::optional<Reason> find_missing_preload(const protocol::Step& step, const std::vector<std::string>& nodes,
                                           const Context& context) {
  const auto job = context.service.incomplete_nodes.job_on_any_of(
      nodes.empty() ? expand_hostlist(step.allocation) : nodes);
  if (!job) return std::nullopt;
  return Reason{ReasonCode::preload_missing,
                fmt::format("some ranks of job {} lacked it, and that job had one of these nodes", *job)};
}

Preload preload_for(const protocol::Step& step, const std::vector<std::string>& nodes,
                    const JobPolicy& policy, const Context& context) {
  const auto none = [](Reason reason) { return Preload{{Action::none, std::move(reason)}}; };
  if (policy.left_alone || !policy.site.hints || !context.caller.is_waiting) return {};
  const bool has_asked = policy.advise_options.mpi;
  const bool is_due = step.knows_preload && policy.site.preload == Preloading::linked &&
                      (!step.no_preload || step.no_preload->code != ReasonCode::not_asked);
  if (!has_asked && !is_due) return {};
  if (!step.knows_preload) return none(ReasonCode::old_plugin);
  if (step.no_preload) return none(*step.no_preload);
  if (const auto reason = has_asked ? std::nullopt : find_missing_preload(step, nodes, context))
    return none(*reason);
  if (!context.service.hints_directory)
    return none({ReasonCode::no_hints_directory, "the daemon has no hints directory"});
  Preload preload{{policy.action(), {has_asked ? ReasonCode::asked : ReasonCode::linked}}};
  try {
    if (preload.advice.action == Action::offered)
      preload.digest = deliver_preload(*context.service.hints_directory, step.is_mpi3);
  } catch (const Error& error) {
    return {{Action::none, {ReasonCode::preload_failed, error.what()}}, {}, true};
  }
  return preload;
}

Hints hints_for(const protocol::Launch& launch, const std::vector<std::string>& nodes, bool preloaded,
                const JobPolicy& policy, const Context& context) {
  const auto none = [](Reason reason) { return Hints{.reason = std::move(reason)}; };
  if (policy.left_alone) return none(*policy.left_alone);
  if (!policy.site.hints) return none(ReasonCode::hints_off);
  if (launch.step.no_hints && !(preloaded && launch.step.takes_table)) return none(*launch.step.no_hints);
  if (!preloaded && policy.advise_options.level == Level::exact) return none(ReasonCode::level_exact);
  if (!context.caller.is_waiting) return none({ReasonCode::too_late, "the step did not wait for the answer"});
  if (nodes.empty()) return none(ReasonCode::nodes_unknown);

  const auto model = context.models.model();
  const Network& network = model->require_network();
  const bool is_reordered = launch.order && launch.order->advice.action == Action::offered;
  const Placement placement = is_reordered
                                  ? Placement{network.cluster.ids_of(expand_hostlist(launch.order->nodes))}
                                  : in_blocks(network.cluster.ids_of(nodes), launch.tasks);
  if (placement.ranks() != launch.tasks) throw Error("the order has another number of ranks than the step");
  const AskingJob job = asking_job(launch.step.job, policy.advise_options.tag, context);
  const auto profile = last_profile(job, launch.step.program, launch.tasks);
  HintRequest request{
      policy.advise_options.level, launch.step.libraries,         context.service.hints_directory.has_value(),
      /*preloaded=*/false,         profile ? &*profile : nullptr, !launch.step.links_mpi};
  // Unasked, a script's mpirun gets the preload only if its program links MPI. Any other needs the library's
  // hints.
  const bool may_lack_preload =
      !preloaded || (!launch.number && !policy.advise_options.mpi && !launch.step.no_hints);
  Hints hints = may_lack_preload ? choose_hints(network, placement, model->calibration, request)
                                 : Hints{.reason = ReasonCode::unknown_library};
  request.preloaded = true;
  // On thousands of nodes, a table for each of a site's libraries could take longer than the step waits.
  const Clock::time_point give_up_at = Clock::now() + context.config.deadline / 3;
  for (const LibraryName& library : launch.step.libraries) {
    if (!preloaded) break;
    if (Clock::now() > give_up_at) {
      hints.reason.text += fmt::format("; deadline_ms left no time for {}", library);
      continue;
    }
    request.libraries = {library};
    Hints own = choose_hints(network, placement, model->calibration, request);
    if (hints.empty()) hints.reason = own.reason;
    std::ranges::move(own.call_tables, std::back_inserter(hints.call_tables));
  }
  if (!hints.empty()) Withdrawals(job, count_hostlist(launch.step.allocation)).apply_to(hints);
  return hints;
}

/// Fills in the record's part on hints, and returns what the step is to be given.
protocol::Launched offer(const Hints& hints, const JobPolicy& policy, StepRecord& record,
                         const Context& context) {
  record.hints = {hints.empty() ? Action::none : policy.action(), hints.reason};
  record.hint_summary = fmt::format("{}", fmt::join(summary_of(hints), "\n"));
  for (const Hint& hint : hints.algorithms)
    record.hinted_collectives.append(name_of(hint.collective)).push_back(',');
  if (record.hints.action != Action::offered) return {};
  // Which of a table's choices were used is known only from the step's profile.
  if (hints.algorithms.empty()) record.hints.reason = ReasonCode::use_unknown;

  const Delivery delivery = deliver(hints, record.tasks, context.service.hints_directory);
  for (const auto& [name, value] : delivery.variables)
    record.variables += fmt::format("{}={}\n", name, value);
  protocol::Launched reply{.rules_digest = delivery.rules_digest, .table_digest = delivery.table_digest};
  for (const Hint& hint : hints.algorithms) {
    if (!mpi_library(hint.library).takes_rules_file())
      reply.mpich.push_back({hint.collective, hint.rules.front().algorithm});
  }
  return reply;
}

void record_order(const protocol::Launch& launch, StepRecord& record) {
  if (!launch.number) {
    record.order.reason = ReasonCode::mpirun;
  } else if (!launch.order) {
    record.order.reason = ReasonCode::own_allocation;
  } else {
    std::vector<std::string> nodes = expand_hostlist(launch.order->nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    record.order = launch.order->advice;
    record.ordered_nodes = compress_hostlist(nodes);
  }
}

}  // namespace

protocol::Launched launch(const protocol::Launch& request, const Context& context) {
  JobService& service = context.service;
  const protocol::Step& step = request.step;
  check_shape(request.nodes, request.tasks);
  const JobRecordWriter::Source source{step.job, context.caller.user_id};
  if (!step.token.empty()) {
    service.submissions.confirm(step.token, Clock::now());
    service.steering.on_start(step.token);
    service.records.record_token(source, step.token.substr(0, max_name_length), /*is_guess=*/false);
  }

  const JobPolicy policy = policy_of(step, context);
  const std::vector<std::string> nodes = nodes_of(request, /*may_ask_slurm=*/!policy.left_alone, context);
  StepRecord record{.id = step_id(request.number),
                    .launched_at = std::time(nullptr),
                    .nodes = compress_hostlist(nodes),
                    .tasks = request.tasks,
                    .program = step.program.substr(0, max_name_length),
                    .words = write_words(policy.advise_options)};
  for (const LibraryName& library : step.libraries)
    record.libraries.append(library.substr(0, max_name_length)).append(",");

  record_order(request, record);

  const Preload preload = preload_for(step, nodes, policy, context);
  protocol::Launched reply;
  try {
    reply = offer(hints_for(request, nodes, preload.advice.action != Action::none, policy, context), policy,
                  record, context);
  } catch (const Error& error) {
    const bool was_chosen = record.hints.action == Action::offered;
    record.hints = {Action::none,
                    {was_chosen ? ReasonCode::delivery_failed : ReasonCode::hints_failed, error.what()}};
  }
  if (preload.has_failed && record.hints.action == Action::none)
    record.hints.reason.code = ReasonCode::delivery_failed;
  if (record.hints.reason.code == ReasonCode::level_exact && preload.advice.reason.code != ReasonCode::none)
    record.hints.reason.code = preload.advice.reason.code;
  record.awaits_mpirun = !request.number;
  record.awaits_confirmation = record.hints.action == Action::offered || preload.digest;
  reply.summary = describe(record.hints, "hints",
                           fmt::format("[{}]", fmt::join(split_list(record.hint_summary, '\n'), "; ")));
  reply.preload_digest = preload.digest;
  if (preload.advice.reason.code != ReasonCode::none) {
    const std::string clause = "; " + describe(preload.advice, "preload", "libsadvise-mpi.so");
    reply.summary += clause;
    record.hints.reason.text += clause;
  }
  if (request.order)
    reply.summary = describe(record.order, "order", record.ordered_nodes) + "; " + reply.summary;
  service.records.record_step(source, std::move(record));
  return reply;
}

protocol::Done confirm_launch(const protocol::ConfirmLaunch& request, const Context& context) {
  context.service.records.record_confirmation({request.job, context.caller.user_id},
                                              {step_id(request.number), request.has_hints});
  return {};
}

protocol::Done report_missing_preload(const protocol::ReportMissingPreload& request, const Context& context) {
  require_own_job(request.job, "take the report", context);
  context.service.incomplete_nodes.add(request.job);
  if (const auto view = context.service.monitor.latest())
    context.service.incomplete_nodes.see(view->snapshot, Clock::now());
  return {};
}

}  // namespace sadvise::jobs
