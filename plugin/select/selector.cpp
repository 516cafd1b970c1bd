#include "plugin/select/selector.hpp"

#include <algorithm>
#include <utility>

#include "plugin/select/daemon_socket.hpp"
#include "plugin/select/equivalence.hpp"

namespace sadvise::selector {
namespace {

/// Jobs that are cancelled while they wait are never taken out one by one.
constexpr std::size_t max_remembered_jobs = 10'000;

NodeIndices substitutes_in(const std::string& result, const wire::Question& question,
                           const Selection& selection) {
  NodeIndices taken;
  bool has_left_idle_node = false;
  for (std::size_t place = 0; place < result.size(); ++place) {
    if (result[place] == question.baseline[place] || question.states[place] != wire::idle) continue;
    if (result[place] == wire::included) {
      taken.insert(selection.index_of(place));
    } else {
      has_left_idle_node = true;
    }
  }
  return has_left_idle_node ? taken : NodeIndices{};
}

}  // namespace

int Selector::select(const TestArguments& arguments) {
  Selection selection(arguments);
  const Clock::time_point begun_at = Clock::now();
  latest_ = {selection.job()};
  try {
    if (selection.can_be_moved()) consult_daemon(selection);
    const int status = selection.finish();
    if (latest_.has_used_budget) budget_.spend(begun_at, Clock::now());
    return status;
  } catch (const std::exception&) {
    return selection.finish();
  }
}

void Selector::consult_daemon(Selection& selection) {
  const auto settings = reporter_.settings();
  if (selection.node_count() == 1 &&
      (!settings || settings->slow_nodes.empty() ||
       !std::ranges::binary_search(settings->slow_nodes, selection.hostlist()))) {
    return;
  }
  latest_.outcome = Reporter::Outcome::missed;
  if (!settings) return;
  const std::chrono::milliseconds limit(settings->deadline_ms);
  const Clock::time_point now = Clock::now();
  if (!budget_.allows(limit, asked_and_not_started_.contains(selection.job()), now)) return;

  latest_.has_used_budget = true;
  if (asked_and_not_started_.size() >= max_remembered_jobs) asked_and_not_started_.clear();
  asked_and_not_started_.insert(selection.job());
  ask_and_move(selection, now + limit);
}

void Selector::ask_and_move(Selection& selection, Clock::time_point deadline) {
  const wire::Question question = selection.describe(substitutes_);
  const std::string message = wire::encode(question);
  // A user's long job name or words must not pass for a failure of the daemon.
  if (message.size() > wire::max_message_bytes) return;
  auto answer = wire::decode_answer(exchange_with_daemon(message, deadline), question.states.size());
  const bool was_paused = budget_.has_paused_since_good_answer();
  if (!answer) {
    budget_.pause(Clock::now());
    if (!was_paused) log_line("sadvised gave no answer in time, so Slurm chooses nodes alone for a while");
    return;
  }
  budget_.on_good_answer();
  if (was_paused) log_line("sadvised answers in time again");

  latest_.outcome = Reporter::Outcome::decided;
  latest_.start = {.job = question.job.number("SLURM_JOB_ID").value_or(0),
                   .record = std::move(answer->record)};
  latest_.is_array_task = !question.job.text("SLURM_ARRAY_JOB_ID").empty();
  const std::uint64_t cpus = question.job.cpus();
  if (cpus == 0) return;
  for (const std::string& proposal : answer->proposals) {
    const auto result = selection.select_within(proposal);
    // On nodes that are alike, the same number of nodes and CPUs brings the same memory and GRES.
    if (result && is_equivalent(*result, question, answer->groups) &&
        variables_of(selection.job()).cpus() == cpus) {
      latest_.start.moved_to = selection.hostlist();
      latest_.new_substitutes = substitutes_in(*result, question, selection);
      return selection.keep_result();
    }
  }
}

void Selector::on_job_start(Word job) noexcept {
  try {
    Latest latest = std::exchange(latest_, {});
    if (latest.job != job) latest = {};
    asked_and_not_started_.erase(job);
    // Slurm has not marked this job's nodes as in use yet.
    std::erase_if(substitutes_, is_idle);
    substitutes_.merge(latest.new_substitutes);
    if (latest.is_array_task) {
      // It has only now got an id of its own.
      const Clock::time_point begun_at = Clock::now();
      latest.start.job = variables_of(job).number("SLURM_JOB_ID").value_or(0);
      budget_.spend(begun_at, Clock::now());
    }
    reporter_.count_start(latest.outcome, std::move(latest.start));
  } catch (const std::exception&) {
    // Without memory the start goes unreported.
  }
}

}  // namespace sadvise::selector
