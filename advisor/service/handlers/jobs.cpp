#include "advisor/protocol/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "advisor/formats/hostlist.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/outcome.hpp"
#include "advisor/system/accounts.hpp"
#include "db/job_queries.hpp"

namespace sadvise::service {
namespace {

std::optional<protocol::CandidateRow> row_of(const std::optional<Candidate>& candidate) {
  if (!candidate) return std::nullopt;
  return protocol::CandidateRow{expand_hostlist(candidate->nodes), candidate->seconds.value, candidate->seconds.uncertainty};
}

protocol::StepRow row_of(const StepRecord& step) {
  return {step.id,
          step.program,
          step.nodes,
          step.tasks,
          step.elapsed_seconds,
          split_list(step.libraries),
          step.hints,
          split_list(step.hint_summary, '\n'),
          split_list(step.variables, '\n'),
          step.order,
          step.ordered_nodes};
}

protocol::JobRow row_of(const JobRecord& job) {
  const Reason reason = placement_reason(job);
  protocol::JobRow row{.id = job.id,
                       .name = job.name,
                       .user = job.user,
                       .partition = job.partition,
                       .state = job.state,
                       .submitted_at = job.submitted_at,
                       .started_at = job.started_at,
                       .nodes = expand_hostlist(job.nodes),
                       .elapsed_seconds = job.elapsed_seconds,
                       .steered = was_steered(job),
                       .reason = reason.text,
                       .reason_code = reason.code};
  if (job.prediction) {
    row.predicted_seconds = job.prediction->seconds;
    row.predicted_low_seconds = job.prediction->low_seconds;
    row.predicted_high_seconds = job.prediction->high_seconds;
  }
  if (const auto& decision = job.decision) {
    row.decision = {decision->mode,          decision->words,            decision->request,
                    decision->advice.action, row_of(decision->baseline), row_of(decision->advised)};
  }
  for (const StepRecord& step : job.steps) {
    row.steps.push_back(row_of(step));
    if (step.hints.action != Action::offered) continue;
    for (const std::string& hint : row.steps.back().hint_summary) {
      if (std::ranges::count(row.hints, hint) == 0) row.hints.push_back(hint);
    }
  }
  return row;
}

/// One of sacct's filters: a list with commas, which lets everything pass while it is empty.
class Filter {
 public:
  explicit Filter(const std::vector<std::string>& allowed) : allowed_(allowed.begin(), allowed.end()) {}

  bool is_empty() const { return allowed_.empty(); }
  bool passes(const std::vector<std::string>& any_of) const {
    return is_empty() || std::ranges::any_of(any_of, [&](const std::string& value) { return allowed_.contains(value); });
  }

 private:
  std::set<std::string> allowed_;
};

/// A state in lower case, and sacct's abbreviation of it.
std::vector<std::string> spellings_of(const std::string& state) {
  static const std::map<std::string, std::string> codes{
      {"BOOT_FAIL", "bf"}, {"CANCELLED", "ca"}, {"COMPLETED", "cd"},      {"DEADLINE", "dl"}, {"FAILED", "f"},
      {"NODE_FAIL", "nf"}, {"PENDING", "pd"},   {"OUT_OF_MEMORY", "oom"}, {"PREEMPTED", "pr"}, {"RUNNING", "r"},
      {"REQUEUED", "rq"},  {"SUSPENDED", "s"},  {"TIMEOUT", "to"}};
  return {lower_case(state), codes.contains(state) ? codes.at(state) : ""};
}

bool overlaps(const JobRecord& job, const protocol::ListJobs& window) {
  if (window.until && job.submitted_at > *window.until) return false;
  if (!window.since || job.state == "PENDING" || job.state == "RUNNING" || job.state == "SUSPENDED") return true;
  return job.started_at.value_or(job.submitted_at) + static_cast<UnixTime>(job.elapsed_seconds.value_or(0)) >= *window.since;
}

/// Users see only their own jobs.
Filter visible_users(const protocol::Caller& caller) {
  return Filter(caller.is_admin ? std::vector<std::string>{} : std::vector{user_name(caller.user_id)});
}

}  // namespace

template <>
protocol::JobList handle(const protocol::ListJobs& request, const Context& context) {
  const Filter visible = visible_users(context.caller);
  const Filter ids(split_list(request.ids));
  const Filter users(split_list(request.users));
  const Filter partitions(split_list(request.partitions));
  const Filter states(split_list(lower_case(request.states)));
  const Filter nodes(expand_hostlist(request.nodelist));

  protocol::JobList list;
  db::for_each_job(context.database, std::nullopt, [&](JobRecord&& job) {
    if (visible.passes({job.user}) && users.passes({job.user}) && overlaps(job, request) &&
        ids.passes({job.id, job.id.substr(0, job.id.find_first_of("_+"))}) && partitions.passes(split_list(job.partition)) &&
        states.passes(spellings_of(job.state)) && (nodes.is_empty() || nodes.passes(expand_hostlist(job.nodes)))) {
      list.jobs.push_back(row_of(job));
    }
  });
  return list;
}

template <>
protocol::JobRow handle(const protocol::GetJob& request, const Context& context) {
  const Filter visible = visible_users(context.caller);
  const std::string id = request.id.substr(0, request.id.find('.'));
  std::optional<JobRecord> newest;
  db::for_each_job(context.database, id, [&](JobRecord&& job) {
    if (visible.passes({job.user})) newest = std::move(job);
  });
  if (!newest) {
    throw Error(fmt::format("there is no record of job {:.40}{}", id, visible.is_empty() ? "" : " among yours"), Fault::not_found);
  }
  return row_of(*newest);
}

}  // namespace sadvise::service
