#include "advisor/protocol/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_set>
#include <utility>

#include "advisor/formats/accounting/job_lines.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/imported_predictions.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/learn/stored_runs.hpp"
#include "advisor/protocol/reports.hpp"
#include "advisor/queries/context.hpp"
#include "advisor/queries/faults/job_cause.hpp"
#include "advisor/queries/history/profile_rows.hpp"
#include "advisor/queries/visibility.hpp"
#include "db/job_queries.hpp"
#include "models/network/graph/host_names.hpp"

namespace sadvise::queries {
namespace {

/// A page's size is reckoned in node names, and a job or a step takes about as much memory as this many.
constexpr std::size_t names_per_row = 50;
constexpr std::size_t max_names_per_page = 200'000;

std::optional<protocol::CandidateRow> row_of(const std::optional<Candidate>& candidate) {
  if (!candidate) return std::nullopt;
  return protocol::CandidateRow{expand_hostlist(candidate->nodes), candidate->seconds.value,
                                candidate->seconds.uncertainty};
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
                       .elapsed_seconds = run_seconds(job),
                       .steered = was_steered(job),
                       .reason = reason.text,
                       .reason_code = std::string(name_of(reason.code)),
                       .suspect_tier = tier_outcome(job)};
  if (job.prediction) {
    row.predicted_seconds = job.prediction->seconds;
    row.predicted_low_seconds = job.prediction->low_seconds;
    row.predicted_high_seconds = job.prediction->high_seconds;
  }
  if (const auto& decision = job.decision) {
    row.decision = {decision->mode,
                    decision->words,
                    decision->request,
                    decision->advice.action,
                    row_of(decision->baseline),
                    row_of(decision->advised)};
  }
  for (const StepRecord& step : steps_as_they_ran(job)) {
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
    return is_empty() ||
           std::ranges::any_of(any_of, [&](const std::string& value) { return allowed_.contains(value); });
  }

 private:
  std::set<std::string> allowed_;
};

/// A state in lower case, and sacct's abbreviation of it.
std::vector<std::string> spellings_of(const std::string& state) {
  static const std::map<std::string, std::string> codes{
      {"BOOT_FAIL", "bf"}, {"CANCELLED", "ca"}, {"COMPLETED", "cd"}, {"DEADLINE", "dl"},
      {"FAILED", "f"},     {"NODE_FAIL", "nf"}, {"PENDING", "pd"},   {"OUT_OF_MEMORY", "oom"},
      {"PREEMPTED", "pr"}, {"RUNNING", "r"},    {"REQUEUED", "rq"},  {"SUSPENDED", "s"},
      {"TIMEOUT", "to"}};
  return {lower_case(state), codes.contains(state) ? codes.at(state) : ""};
}

bool overlaps(const JobRecord& job, const protocol::ListJobs& window) {
  if (window.until && job.submitted_at > *window.until) return false;
  if (!window.since || job.state == "PENDING" || job.state == "RUNNING" || job.state == "SUSPENDED")
    return true;
  return job.started_at.value_or(job.submitted_at) + static_cast<UnixTime>(job.elapsed_seconds.value_or(0)) >=
         *window.since;
}

JobRecord newest_run(const std::string& id_or_step, const Context& context) {
  const Selection visible = visible_to(context.caller);
  const std::string id = id_or_step.substr(0, id_or_step.find('.'));
  std::optional<JobRecord> newest;
  db::for_each_job(context.database, id, [&](JobRecord&& job) {
    if (visible.admits(job.user) && (!newest || job.submitted_at >= newest->submitted_at))
      newest = std::move(job);
  });
  if (!newest) {
    throw Error(fmt::format("there is no record of job {:.40}{}", id, visible.user ? " among yours" : ""),
                Fault::not_found);
  }
  return std::move(*newest);
}

void check_learned(const JobRecord& job, const History& history) {
  if (std::ranges::count(history.log().runs(), job.row, &LoggedRun::id) > 0) return;
  throw Error(fmt::format("cannot compare job {}: {}", job.id,
                          run_of(job) ? "its end has not been learned from yet"
                                      : "it is not a user's run that has ended"),
              Fault::not_found);
}

/// A few short rows can name a million nodes. Only wide jobs are counted, since expanding every list would
/// slow an import by a tenth. A fit leaves out what narrow ones add past the limit.
void check_node_count(const std::vector<JobRecord>& jobs, ModelStore& models) {
  constexpr std::uint32_t max_narrow_nodes = 64;
  // Up to here the history is not asked, which may take a fit.
  constexpr std::size_t max_usual_names = 10'000;
  std::unordered_set<std::string> names;
  bool has_known_names = false;
  for (const JobRecord& job : jobs) {
    if (job.node_count <= max_narrow_nodes) continue;
    for (std::string& name : expand_hostlist(job.nodes)) names.insert(std::move(name));
    if (names.size() > max_usual_names && !std::exchange(has_known_names, true)) {
      const auto model = models.learned_model();
      for (const Health& node : model->history().nodes()) names.insert(node.name);
    }
    if (names.size() > max_history_nodes) {
      throw Error(fmt::format(
          "cannot import job {:.40}: with its NodeList the history would have over {} different nodes",
          job.id, max_history_nodes));
    }
  }
}

std::vector<std::string> names_of_suspects(const std::vector<Health>& parts) {
  std::vector<std::string> names;
  for (const Health& part : parts) {
    if (part.verdict == Verdict::suspect) names.push_back(part.name);
  }
  std::ranges::sort(names, natural_less);
  return names;
}

}  // namespace

protocol::JobPage list_jobs(const protocol::ListJobs& request, const Context& context) {
  const Selection visible = visible_to(context.caller);
  const Filter ids(split_list(request.ids));
  const Filter users(split_list(request.users));
  const Filter partitions(split_list(request.partitions));
  const Filter states(split_list(lower_case(request.states)));
  const HostIndex nodes(expand_hostlist(request.nodelist));
  const auto is_named = [&](const std::string& node) { return nodes.find(node).has_value(); };

  const auto is_wanted = [&](const JobRecord& job) {
    return visible.admits(job.user) && users.passes({job.user}) && overlaps(job, request) &&
           ids.passes({job.id, job.id.substr(0, job.id.find_first_of("_+"))}) &&
           partitions.passes(split_list(job.partition)) && states.passes(spellings_of(job.state)) &&
           (request.nodelist.empty() || std::ranges::any_of(expand_hostlist(job.nodes), is_named));
  };

  if (request.page.value_or(0) == 0) complete_predictions(context.models, context.database);

  // A reply is built in memory, several times over. So whole lists take turns.
  static std::mutex one_whole_list;
  std::unique_lock turn(one_whole_list, std::defer_lock);
  if (!request.page) turn.lock();

  protocol::JobPage page;
  std::size_t names = 0;
  for (db::JobRow last = request.page.value_or(0); !page.next;) {
    const std::vector<JobRecord> jobs = db::load_jobs_after(context.database, last);
    if (jobs.empty()) break;
    for (const JobRecord& job : jobs) {
      last = job.row;
      if (!is_wanted(job)) continue;
      page.jobs.push_back(row_of(job));
      names += names_per_row * (1 + job.steps.size()) + job.node_count;
      if (request.page && names > max_names_per_page) {
        page.next = last;
        break;
      }
    }
  }
  std::ranges::stable_sort(page.jobs, {}, &protocol::JobRow::submitted_at);
  return page;
}

protocol::JobRow get_job(const protocol::GetJob& request, const Context& context) {
  JobRecord job = newest_run(request.id, context);
  const bool has_run = job.started_at && job.name != probe_job_name;
  const auto model = has_run ? context.models.model_of(std::vector{job}) : nullptr;
  if (model) complete_prediction(job, model->history(), context.database);
  protocol::JobRow row = row_of(job);
  const JobProfiles profiles = load_job_profiles(context.database, job.row);
  for (protocol::StepRow& step : row.steps) {
    if (profiles.contains(step.id)) step.profile = profile_row(profiles.at(step.id));
  }
  if (model) row.cause = find_cause(job, profiles, *model);
  return row;
}

protocol::JobComparison compare_jobs(const protocol::CompareJobs& request, const Context& context) {
  const JobRecord job = newest_run(request.id, context);
  const JobRecord other = newest_run(request.other_id, context);
  const auto model = context.models.model_of(std::vector{job, other});
  check_learned(job, model->history());
  check_learned(other, model->history());
  const protocol::JobCause cause = find_cause(job, load_job_profiles(context.database, job.row), *model);
  const protocol::JobCause other_cause =
      find_cause(other, load_job_profiles(context.database, other.row), *model);
  Comparison comparison = compare_runs(model->history(), job.row, other.row);
  add_faults(cause, other_cause, comparison);
  return {job.id,     other.id,     *run_seconds(job), *run_seconds(other),
          comparison, cause.faults, other_cause.faults};
}

protocol::StoredJobs import_jobs(const protocol::ImportJobs& request, const Context& context) {
  const std::vector<JobRecord> jobs = read_job_lines(request.lines);
  check_node_count(jobs, context.models);
  const db::ImportCounts counts = db::import_jobs(context.database, jobs);
  return {counts.added, counts.completed, counts.known, counts.in_other_zone};
}

protocol::HistorySummary learn(const protocol::Learn&, const Context& context) {
  learn_from_imports(context.models, context.database);
  const auto model = context.models.model();
  const History& history = model->history();
  return {.runs = history.log().runs().size() + history.log().extent().left_out_runs,
          .workloads = history.workloads().size(),
          .suspects = names_of_suspects(history.nodes()),
          .fitted_runs = history.log().runs().size(),
          .suspect_switches = names_of_suspects(history.switches())};
}

Routes jobs_routes() {
  return {route(Access::anyone, list_jobs), route(Access::anyone, get_job),
          route(Access::anyone, compare_jobs), route(Access::import, import_jobs),
          route(Access::import, learn)};
}

}  // namespace sadvise::queries
