#include "advisor/jobs/select/selector_service.hpp"

#include <spdlog/spdlog.h>

#include "advisor/jobs/job_service.hpp"
#include "advisor/learn/outcome.hpp"

namespace sadvise::jobs {
namespace {

constexpr std::size_t max_unrecorded_starts = 100'000;

}  // namespace

std::shared_ptr<const PreparedCluster> SelectorService::prepared() const {
  const std::scoped_lock lock(mutex_);
  return prepared_;
}

void SelectorService::prepare() {
  auto view = service_.monitor.latest();
  auto model = models_.model();
  if (view) slurm_user_id_ = view->snapshot.slurm_user_id;
  const bool is_wanted = view && model->network &&
                         (view->snapshot.has_selector_file || service_.selector.is_connected(Clock::now()));
  std::shared_ptr<const PreparedCluster> next = is_wanted ? prepared() : nullptr;
  if (is_wanted && (!next || next->view != view || next->model != model))
    next = std::make_shared<const PreparedCluster>(std::move(view), std::move(model));
  const std::scoped_lock lock(mutex_);
  prepared_.swap(next);
}

std::string SelectorService::answer(std::string_view message, Clock::time_point arrived_at) {
  if (const auto question = wire::decode_question(message)) {
    const auto owner = question->job.number("SLURM_JOB_UID");
    if (!owner) return wire::encode(wire::Answer{});
    const auto config = service_.settings.present();
    const Context context{*config, models_, service_, {static_cast<std::uint32_t>(*owner)}};
    return wire::encode(
        decide_start(*question, prepared(), context, searcher_, search_deadline(*config, arrived_at)));
  }
  auto report = wire::decode_report(message);
  return report ? wire::encode(take_report(std::move(*report), arrived_at)) : "";
}

wire::Settings SelectorService::take_report(wire::Report report, Clock::time_point now) {
  service_.selector.on_report(report.counts, now);
  const auto deadline_ms = static_cast<std::uint64_t>(service_.settings.present()->select_deadline.count());
  const std::scoped_lock lock(mutex_);
  if (unrecorded_.size() < max_unrecorded_starts)
    std::ranges::move(report.starts, std::back_inserter(unrecorded_));
  return {deadline_ms, prepared_ ? prepared_->catalog.slow_at_computing() : std::vector<std::string>{}};
}

void SelectorService::record_starts() {
  std::unique_lock lock(mutex_);
  const std::vector<wire::Start> starts = std::exchange(unrecorded_, {});
  lock.unlock();
  for (const wire::Start& start : starts) {
    try {
      record(start);
    } catch (const Error& error) {
      spdlog::warn("cannot record the start of job {}: {}", start.job, error.what());
    }
  }
}

void SelectorService::record(const wire::Start& start) {
  auto decided = protocol::decode<protocol::StartDecision>(start.record);
  Decision& decision = decided.decision;
  if (decision.advice.action == Action::offered && start.moved_to.empty()) {
    decision.advice = {Action::none,
                       {ReasonCode::move_refused,
                        decision.advice.reason.text + "; but Slurm had no equal allocation on other nodes"}};
  } else if (!start.moved_to.empty() &&
             (!decision.advised || !has_same_nodes(decision.advised->nodes, start.moved_to))) {
    decision.advised = {start.moved_to};  // Slurm chose them, so they have no predicted time
  }
  service_.records.record_start(static_cast<std::uint32_t>(start.job), std::move(decided));
}

}  // namespace sadvise::jobs
