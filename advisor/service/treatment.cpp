#include "advisor/service/treatment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/words.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/system/accounts.hpp"
#include "advisor/system/digest.hpp"

namespace sadvise::service {
namespace {

/// Uniform in [0, 100), and the same for the same lot.
double percentile_of(const std::string& lot) {
  return 100 * static_cast<double>(std::stoul(sha256(lot).substr(0, 8), nullptr, 16)) / 0x1p32;
}

std::optional<Reason> exclusion_of(const JobIdentity& job, const Context& context) {
  const Config& config = context.config;
  if (!config.exclude_users.empty() &&
      std::ranges::count(config.exclude_users, user_name(context.caller.user_id)) > 0) {
    return Reason{"excluded_user", "the site leaves this user's jobs alone"};
  }
  if (config.exclude_accounts.empty()) return std::nullopt;
  if (!job.account)
    return Reason{"account_unknown", "the job's account is not known yet, and may be an excluded one"};
  if (std::ranges::count(config.exclude_accounts, lower_case(*job.account), lower_case) > 0) {
    return Reason{"excluded_account", "the site leaves this account's jobs alone"};
  }
  return std::nullopt;
}

}  // namespace

Action Treatment::action() const {
  if (policy.mode != Mode::apply) return Action::shadow;
  return in_control_group ? Action::control : Action::offered;
}

Treatment treatment_of(const JobIdentity& job, const std::vector<std::string>& words,
                       const Context& context) {
  Treatment treatment{.policy = context.config.policy_for(job.partition),
                      .left_alone = exclusion_of(job, context),
                      .in_control_group = percentile_of(job.lot) < context.config.control_percent};
  try {
    treatment.wishes = read_words(treatment.policy.advise);
    for (const std::string& source : words) treatment.wishes = read_words(source, treatment.wishes);
    if (treatment.wishes.off) treatment.left_alone = {"off", "advice was turned off for the job"};
  } catch (const Error& error) {
    treatment.left_alone = {"bad_words", error.what()};
  }
  if (treatment.policy.mode == Mode::off)
    treatment.left_alone = {"mode_off", "the job's partition is in mode off"};
  if (const auto pause = context.live == nullptr ? std::nullopt : context.live->pause.order())
    treatment.left_alone = {"paused", "an admin has paused advice: " + pause->reason};
  return treatment;
}

Treatment treatment_of(const protocol::Step& step, const Context& context) {
  return treatment_of(
      {step.token.empty() ? std::to_string(step.job) : step.token, step.partition, step.account}, step.words,
      context);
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
      return fmt::format("no advice on {}: {}", subject, advice.reason.text);
  }
}

Library library_for(std::optional<Library> asked, const Config& config) {
  if (asked) return *asked;
  for (const std::string& name : config.mpi) {
    if (const auto library = find_named<Library>(name)) return *library;
  }
  throw Error("`mpi` in the configuration lists no library that gets hints; name one with --mpi");
}

}  // namespace sadvise::service
