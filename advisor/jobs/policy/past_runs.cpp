#include "advisor/jobs/policy/past_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "advisor/decide/margin.hpp"
#include "advisor/decide/order/profile_cost.hpp"
#include "advisor/formats/measurements/profile_lines.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/learn/profiles.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::jobs {
namespace {

/// Newest first. They belong to the job's model.
std::span<const Profiles::Entry> profiles_of_owner(const AskingJob& job) {
  const auto& profiles = job.model->history_model->profiles;
  if (!profiles || profiles->newest.empty()) return {};
  const auto own = profiles->newest.find(user_name(job.user_id));
  if (own == profiles->newest.end()) return {};
  return own->second;
}

/// As slurmctld tells it, if it does so in time.
std::optional<SlurmJob> running_job(std::uint32_t id, const Context& context) {
  auto view = context.service.monitor.latest();
  if (!view || view->find_job(id) == nullptr)
    view = context.service.monitor.fresh(context.config.deadline / 4);
  const SlurmJob* const job = view ? view->find_job(id) : nullptr;
  return job != nullptr ? std::optional(*job) : std::nullopt;
}

}  // namespace

void require_own_job(std::uint32_t id, std::string_view action, const Context& context) {
  const auto job = running_job(id, context);
  if (!job || job->user_id != context.caller.user_id)
    throw Error(fmt::format("cannot {}: Slurm shows no job {} of yours", action, id), Fault::not_found);
}

AskingJob asking_job(std::uint32_t id, const std::string& tag, const Context& context) {
  return {context.models.model(), context.caller.user_id, tag, [id, &context] {
            const auto job = running_job(id, context);
            return job ? std::optional(job->name) : std::nullopt;
          }};
}

std::optional<Profile> last_profile(const AskingJob& job, const std::string& program, std::size_t ranks) {
  std::optional<std::string> name;
  for (const auto& [tag, past] : profiles_of_owner(job)) {
    if (past.ranks != ranks || tag != job.tag || past.program != program) continue;
    if (tag.empty() && !name) name = job.name();
    if (tag.empty() && !name) return std::nullopt;
    if (!tag.empty() || past.job_name == name) return read_profile(past.lines);
  }
  return std::nullopt;
}

void use_last_profile(const AskingJob& job, const CollectiveModel* library, NodeQuery& query) {
  const auto own = profiles_of_owner(job);
  const auto name = job.name();
  const auto found = std::ranges::find_if(own, [&](const Profiles::Entry& past) {
    return past.tag == job.tag && (!job.tag.empty() || past.step.job_name == name) &&
           past.step.nodes == query.nodes && past.step.ranks >= query.nodes &&
           past.step.ranks % query.nodes == 0;
  });
  if (found == own.end()) return;
  const Profile profile = read_profile(found->step.lines);
  const std::vector<Traffic> traffic = main_traffic(profile);
  if (traffic.empty()) return;
  double collective_seconds = 0;
  for (const CollectiveUse& use : profile.collectives) collective_seconds += use.seconds;
  query.traffic = 2 * collective_seconds > profile.mpi_seconds ? traffic.back() : traffic.front();
  if (auto* const pattern = std::get_if<PatternTraffic>(&query.traffic)) pattern->library = library;
  query.tasks_per_node = found->step.ranks / query.nodes;
}

Withdrawals::Withdrawals(const AskingJob& job, std::size_t nodes) {
  const auto key_of = [&](const Regression& each) -> const WorkloadKey& {
    return job.model->history().key_of(*each.workload);
  };
  // From the cheapest test to the costliest, since few jobs have anything withdrawn.
  std::vector<Regression> found = job.model->history_model->withdrawn;
  std::erase_if(found, [&](const Regression& each) {
    return key_of(each).nodes != nodes || key_of(each).tag != job.tag;
  });
  if (found.empty()) return;
  const std::string user = user_name(job.user_id);
  std::erase_if(found, [&](const Regression& each) { return key_of(each).user != user; });
  const auto name = found.empty() || !job.tag.empty() ? std::nullopt : job.name();
  for (const Regression& each : found) {
    if (!name || key_of(each).covers(*name)) trials_.push_back(*each.trial);
  }
}

std::optional<Reason> Withdrawals::against(const std::string& change) const {
  const auto trial = std::ranges::find(trials_, change, &Trial::change);
  if (trial == trials_.end()) return std::nullopt;
  return Reason{ReasonCode::withdrawn,
                fmt::format("the {} is withdrawn, since {} runs with it took {:.0f}% longer than {} without",
                            change, trial->runs_with, 100 * (trial->ratio->value - 1), trial->runs_without)};
}

void Withdrawals::apply_to(Hints& hints) const {
  std::optional<Reason> first;
  const auto is_withdrawn = [&](const Hint& hint) {
    const auto reason = against(hint_change(name_of(hint.collective)));
    if (!first) first = reason;
    return reason.has_value();
  };
  std::erase_if(hints.algorithms, is_withdrawn);
  for (CallTable& table : hints.call_tables) {
    for (const Collective collective : all_collectives) {
      if (std::ranges::count(table.rules, collective, &CallRule::collective) == 0 ||
          !is_withdrawn({collective}))
        continue;
      std::erase_if(table.rules, [&](const CallRule& rule) { return rule.collective == collective; });
      std::erase_if(table.summary, [&](const std::string& line) {
        return line.starts_with(fmt::format("{}:", name_of(collective)));
      });
    }
  }
  std::erase_if(hints.call_tables, [](const CallTable& table) { return table.rules.empty(); });
  if (!first) return;
  hints.reason = hints.empty() ? *first : Reason{hints.reason.code, hints.reason.text + "; " + first->text};
}

std::optional<Reason> insensitivity(const History& history, const NodeChoice& choice, std::uint32_t user_id,
                                    const std::string& tag, const std::optional<std::string>& name) {
  const auto nodes = static_cast<std::uint32_t>(choice.advised.placement.nodes().size());
  if (history.workloads().empty() && history.sensitivities().empty()) return std::nullopt;
  const WorkloadKey own{.user = user_name(user_id), .tag = tag, .name = name.value_or(""), .nodes = nodes};
  std::optional<double> sigma;
  for (const Workload& workload : history.workloads()) {
    const WorkloadKey& key = history.key_of(workload);
    if (key.nodes != nodes || key.tag != tag || key.user != own.user) continue;
    if (tag.empty() && name && !key.covers(*name)) continue;
    if (!workload.sensitivity.sigma) return std::nullopt;
    sigma = std::max(sigma.value_or(0), workload.sensitivity.sigma->high);
  }
  // A program may have been measured before it has run as a job. Without the job's name, it can only speak
  // against the job being insensitive.
  const bool is_unnamed = tag.empty() && !name;
  for (const MeasuredSensitivity& measured : history.sensitivities()) {
    const bool may_be_it =
        is_unnamed && sigma && measured.user == own.user && measured.nodes == nodes && measured.tag.empty();
    if (may_be_it || measured.is_of(own)) sigma = std::max(sigma.value_or(0), measured.sigma.high);
  }
  if (!sigma) return std::nullopt;
  const double most_gained = *sigma * (choice.baseline.seconds.value / choice.advised.seconds.value - 1);
  if (1 + most_gained >= min_speedup_to_change) return std::nullopt;
  return Reason{ReasonCode::insensitive,
                fmt::format("past runs say that faster nodes would gain it at most {:.1f}%, so they "
                            "are left for other jobs",
                            100 * most_gained)};
}

}  // namespace sadvise::jobs
