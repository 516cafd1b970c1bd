#include <fmt/format.h>

#include <ctime>

#include "advisor/decide/nodes/steering.hpp"
#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/jobs/policy/job_policy.hpp"
#include "advisor/jobs/policy/past_runs.hpp"
#include "advisor/jobs/requests.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/system/digest.hpp"

namespace sadvise::jobs {
namespace {

std::string as_command_line(const SlurmOptions& options) {
  constexpr std::size_t max_length = 2000;
  std::string line;
  for (const auto& [name, value] : options) {
    line += fmt::format("{}--{}{}{}", line.empty() ? "" : " ", name, value.empty() ? "" : "=", value);
  }
  return line.substr(0, max_length);
}

JobIdentity identity_of(const protocol::Submit& submit, const Request& request, const std::string& token,
                        const Context& context) {
  const auto view = context.service.monitor.latest();
  const SlurmPartition* const partition = view ? partition_of(view->snapshot, request) : nullptr;
  JobIdentity job{
      token, partition != nullptr ? partition->name : fmt::format("{}", fmt::join(request.partitions, ","))};
  if (const auto account = submit.options.find("account"); account != submit.options.end()) {
    job.account = account->second;
  } else if (view && !view->snapshot.has_accounting) {
    job.account = "";
  } else {
    job.account = context.service.submissions.default_account(context.caller.user_id);
  }
  return job;
}

/// Why no nodes are searched for.
std::optional<Reason> obstacle_to_search(const Request& request, const JobPolicy& policy,
                                         const Context& context) {
  if (policy.left_alone) return policy.left_alone;
  if (!policy.site.placement) return ReasonCode::placement_off;
  if (context.service.selector.is_connected(Clock::now())) return ReasonCode::chosen_at_start;
  if (request.left_to_slurm) return request.left_to_slurm;
  if (!context.caller.is_waiting) return ReasonCode::too_late;
  if (!context.service.request_limiter.may_plan(Clock::now())) return ReasonCode::submission_storm;
  return std::nullopt;
}

/// Also fills in the decision's two candidates.
Advice steer(const Request& request, const JobPolicy& policy, Decision& decision, const Context& context) {
  if (const auto obstacle = obstacle_to_search(request, policy, context)) return {Action::none, *obstacle};
  const auto model = context.models.model();
  const auto view = context.service.monitor.fresh(context.config.deadline / 3);
  if (!view || !model->network) return {Action::none, ReasonCode::no_snapshot};

  const NodeProposal proposal = context.service.steering.propose(
      {decision.token, request, policy.advise_options, policy.site.mode, context.config, *model, *view});
  if (proposal.choice) {
    decision.baseline = candidate_of(model->network->cluster, proposal.choice->baseline);
    decision.advised = candidate_of(model->network->cluster, proposal.choice->advised);
  }
  if (!proposal.apply) return {Action::none, proposal.reason};
  // A suspect may be slow at computing too, so even an insensitive job is kept off it.
  if (proposal.reason.code == ReasonCode::faster_nodes) {
    const auto reason =
        insensitivity(model->history(), *proposal.choice, decision.user_id, policy.advise_options.tag);
    if (reason) return {Action::none, *reason};
  }
  // The control group is split off last, so that both groups hold only jobs that could have been steered.
  if (policy.action() == Action::offered) {
    if (const auto failure = proposal.apply()) return {Action::none, *failure};
  }
  return {policy.action(), proposal.reason};
}

}  // namespace

protocol::Submitted submit(const protocol::Submit& request, const Context& context) {
  JobService& service = context.service;
  Decision decision{.token = random_token(),
                    .decided_at = std::time(nullptr),
                    .user_id = context.caller.user_id,
                    .request = as_command_line(request.options)};
  const bool makes_a_job = !request.options.contains("test-only");
  if (makes_a_job) {
    service.submissions.arrive({decision.token, decision.user_id, request.host.substr(0, max_name_length),
                                request.session, request.options.contains("account")},
                               Clock::now());
    service.steering.on_submission(request.options);
  }
  const Request resources = read_request(request.options);
  const JobPolicy policy =
      policy_of(identity_of(request, resources, decision.token, context), request.words, context);
  decision.mode = policy.site.mode;
  decision.words = write_words(policy.advise_options);
  decision.advice = steer(resources, policy, decision, context);

  protocol::Submitted reply{
      decision.token, describe(decision.advice, "nodes", decision.advised ? decision.advised->nodes : "")};
  if (decision.advice.action != Action::none)
    reply.summary += fmt::format(" ({})", decision.advice.reason.text);
  if (makes_a_job) service.records.record_decision(std::move(decision));
  service.submissions.answer(reply.token);
  return reply;
}

}  // namespace sadvise::jobs
