#include <fmt/format.h>

#include <ctime>

#include "advisor/decide/steering.hpp"
#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/slurm_options.hpp"
#include "advisor/formats/words.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/service/experience.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/service/treatment.hpp"
#include "advisor/system/digest.hpp"

namespace sadvise::service {
namespace {

std::string as_command_line(const SlurmOptions& options) {
  constexpr std::size_t max_length = 2000;
  std::string line;
  for (const auto& [name, value] : options) {
    line += fmt::format("{}--{}{}{}", line.empty() ? "" : " ", name, value.empty() ? "" : "=", value);
  }
  return line.substr(0, max_length);
}

Candidate candidate_of(const Cluster& cluster, const PricedPlacement& priced) {
  return {compress_hostlist(cluster.names_of(priced.placement.nodes())), priced.seconds};
}

/// In shadow we want to know what would be done if all that is in shadow were in apply.
SteeringPolicy steering_policy(const Config& config, const Snapshot& snapshot, Mode mode,
                               const Weights& weights) {
  SteeringPolicy policy;
  for (const WeightChange& change : weights.tier()) policy.demoted_nodes.insert(change.node);
  for (const SlurmPartition& partition : snapshot.partitions) {
    const Policy& own = config.policy_for(partition.name);
    if (own.placement && own.mode >= mode) policy.changeable_partitions.insert(partition.name);
  }
  return policy;
}

/// Weight outranks topology, so the tier would keep a --switches job waiting, and cut a node range short.
/// A held job does not start now.
bool is_harmed_by_tier(const SlurmOptions& options) {
  if (options.contains("hold")) return false;
  const auto nodes = options.find("nodes");
  return options.contains("switches") ||
         (nodes != options.end() && nodes->second.find('-') != std::string::npos);
}

/// Decides on one submission, and opens its lease.
class Steerer {
 public:
  Steerer(const protocol::Submit& submit, const Context& context, Decision& decision)
      : submit_(submit),
        request_(read_request(submit.options)),
        context_(context),
        live_(*context.live),
        decision_(decision) {}

  Advice advise() {
    const auto cached = live_.monitor.latest();
    const Treatment treatment = treatment_of(identity(cached.get()), submit_.words, context_);
    decision_.mode = treatment.policy.mode;
    decision_.words = write_words(treatment.wishes);
    if (treatment.left_alone) return {Action::none, *treatment.left_alone};
    if (!treatment.policy.placement)
      return {Action::none, {"placement_off", "the site has turned placement off"}};
    if (request_.left_to_slurm) return {Action::none, *request_.left_to_slurm};
    if (!context_.caller.is_waiting)
      return {Action::none, {"too_late", "the job did not wait for the answer"}};
    if (!live_.gate.may_plan(Clock::now()))
      return {Action::none, {"submission_storm", "more than ten jobs a second were being submitted"}};

    const auto model = context_.knowledge.model();
    const auto view = live_.monitor.fresh(context_.config.deadline / 3);
    if (!view || !model->network) return {Action::none, {"no_snapshot", "slurmctld has not answered lately"}};
    if (view->snapshot.jobs_hidden) {
      return {Action::none, {"jobs_hidden", "PrivateData hides the waiting jobs from the daemon's account"}};
    }
    return steer(*model, *view, treatment);
  }

 private:
  JobIdentity identity(const View* view) const {
    JobIdentity job{decision_.token};
    const SlurmPartition* const partition =
        view == nullptr ? nullptr : partition_of(view->snapshot, request_);
    job.partition =
        partition != nullptr ? partition->name : fmt::format("{}", fmt::join(request_.partitions, ","));
    if (const auto account = submit_.options.find("account"); account != submit_.options.end()) {
      job.account = account->second;
    } else if (view != nullptr && !view->snapshot.has_accounting) {
      job.account = "";
    } else {
      job.account = live_.submissions.default_account(context_.caller.user_id);
    }
    return job;
  }

  Advice steer(const Model& model, const View& view, const Treatment& treatment) {
    const Network& network = *model.network;
    SteeringPolicy policy =
        steering_policy(context_.config, view.snapshot, treatment.policy.mode, live_.weights);
    policy.snapshot_age = std::chrono::ceil<std::chrono::seconds>(Clock::now() - view.begun_at);
    policy.slurms_cluster = model.slurms_cluster.get();
    const Steering steering = plan_steering(network, view.snapshot, request_, treatment.wishes, policy);
    if (steering.choice) {
      decision_.baseline = candidate_of(network.cluster, steering.choice->baseline);
      decision_.advised = candidate_of(network.cluster, steering.choice->advised);
    }
    if (steering.lease.empty()) return {Action::none, steering.reason};
    // A suspect may be slow at computing too, so every job is kept off it.
    if (steering.reason.code == "faster_nodes") {
      const auto reason =
          insensitivity(model.history(), *steering.choice, decision_.user_id, treatment.wishes.tag);
      if (reason) return {Action::none, *reason};
    }

    // Before the control group is split off, so that both groups hold only jobs that could have been steered.
    if (const auto crowded = live_.weights.bystander(decision_.token, view.begun_at))
      return {Action::none, *crowded};
    if (treatment.action() == Action::offered) {
      const Clock::time_point now = Clock::now();
      if (const auto refusal =
              live_.weights.open_lease(decision_.token, steering.lease, view.begun_at, now)) {
        return {Action::none, *refusal};
      }
      live_.monitor.watch_closely(now + lease_duration);
    }
    return {treatment.action(), steering.reason};
  }

  const protocol::Submit& submit_;
  const Request request_;
  const Context& context_;
  Live& live_;
  Decision& decision_;
};

}  // namespace

template <>
protocol::Submitted handle(const protocol::Submit& request, const Context& context) {
  Live& live = *context.live;
  Decision decision{.token = random_token(),
                    .decided_at = std::time(nullptr),
                    .user_id = context.caller.user_id,
                    .request = as_command_line(request.options)};
  const bool makes_a_job = !request.options.contains("test-only");
  if (makes_a_job) {
    live.submissions.arrive({decision.token, decision.user_id, request.host.substr(0, max_name_length),
                             request.session, request.options.contains("account")},
                            Clock::now());
    live.weights.close_any_lease();
    if (is_harmed_by_tier(request.options)) live.weights.lift_tier(Clock::now());
  }
  decision.advice = Steerer(request, context, decision).advise();

  protocol::Submitted reply{
      decision.token, describe(decision.advice, "nodes", decision.advised ? decision.advised->nodes : "")};
  if (decision.advice.action != Action::none)
    reply.summary += fmt::format(" ({})", decision.advice.reason.text);
  if (makes_a_job) live.ledger.note_decision(std::move(decision));
  live.submissions.answer(reply.token);
  return reply;
}

}  // namespace sadvise::service
