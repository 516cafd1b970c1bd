#include "advisor/jobs/policy/job_policy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/system/accounts.hpp"
#include "advisor/system/digest.hpp"

namespace sadvise::jobs {
namespace {

/// Uniform in [0, 100), and the same for the same key.
double percentile_of(const std::string& key) {
  return 100 * static_cast<double>(std::stoul(sha256(key).substr(0, 8), nullptr, 16)) / 0x1p32;
}

std::optional<Reason> exclusion_of(const JobIdentity& job, const Context& context) {
  const Config& config = context.config;
  if (!config.exclude_users.empty()) {
    const std::string user = user_name(context.caller.user_id);
    if (std::ranges::count(config.exclude_users, user) > 0) return ReasonCode::excluded_user;
    if (user == std::to_string(context.caller.user_id))
      return Reason{ReasonCode::excluded_user,
                    "the user's name cannot be looked up, and may be an excluded one"};
  }
  if (config.exclude_accounts.empty()) return std::nullopt;
  if (!job.account) return ReasonCode::account_unknown;
  if (std::ranges::count(config.exclude_accounts, lower_case(*job.account), lower_case) > 0) {
    return ReasonCode::excluded_account;
  }
  return std::nullopt;
}

}  // namespace

std::string draw_key_of(const std::string& job_id, const std::string& token, const std::string& array_job,
                        const std::string& array_task) {
  if (!array_job.empty()) return array_job + '_' + array_task;
  return token.empty() ? job_id : token;
}

Candidate candidate_of(const Cluster& cluster, const PricedPlacement& priced) {
  return {compress_hostlist(cluster.names_of(priced.placement.nodes())), priced.seconds};
}

Action JobPolicy::action() const {
  if (site.mode != Mode::apply) return Action::shadow;
  return in_control_group ? Action::control : Action::offered;
}

JobPolicy policy_of(const JobIdentity& job, const std::vector<std::string>& words, const Context& context) {
  JobPolicy policy{.site = context.config.policy_for(job.partition),
                   .left_alone = exclusion_of(job, context),
                   .in_control_group = percentile_of(job.draw_key) < context.config.control_percent};
  try {
    policy.advise_options = read_words(policy.site.advise);
    for (const std::string& source : words) policy.advise_options = read_words(source, policy.advise_options);
    if (policy.advise_options.off) policy.left_alone = ReasonCode::off;
  } catch (const Error& error) {
    policy.left_alone = {ReasonCode::bad_words, error.what()};
  }
  if (policy.site.mode == Mode::off) policy.left_alone = ReasonCode::mode_off;
  if (const auto pause = context.service.pause.order())
    policy.left_alone = {ReasonCode::paused, "an admin has paused advice: " + pause->reason};
  return policy;
}

JobPolicy policy_of(const protocol::Step& step, const Context& context) {
  return policy_of({draw_key_of(std::to_string(step.job), step.token, step.array_job, step.array_task),
                    step.partition, step.account},
                   step.words, context);
}

std::string describe(const Advice& advice, const std::string& subject, const std::string& what) {
  switch (advice.action) {
    case Action::offered:
      return fmt::format("{} {}", subject, what);
    case Action::shadow:
      return fmt::format("{} would be {}, but the mode is shadow", subject, what);
    case Action::control:
      return fmt::format("{} would be {}, but the job is in the control group", subject, what);
    default:
      if (advice.reason.code == ReasonCode::chosen_at_start) return advice.reason.text;
      return fmt::format("no advice on {}: {}", subject, advice.reason.text);
  }
}

}  // namespace sadvise::jobs
