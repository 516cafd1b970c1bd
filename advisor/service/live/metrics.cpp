#include "advisor/service/live/metrics.hpp"

namespace sadvise::service {

void Metrics::count_request(std::string_view request, std::string_view result) {
  const std::scoped_lock lock(mutex_);
  ++counts_.requests[{std::string(request), std::string(result)}];
}

void Metrics::count_answer_to_job(std::chrono::duration<double> time, bool is_late) {
  const std::scoped_lock lock(mutex_);
  ++counts_.answers;
  counts_.answer_seconds += time.count();
  for (std::size_t bucket = 0; bucket < bucket_seconds.size(); ++bucket) {
    if (time.count() <= bucket_seconds[bucket]) ++counts_.answers_within[bucket];
  }
  if (is_late) ++counts_.late_answers;
}

void Metrics::count_decision(std::string_view mechanism, const Advice& advice) {
  // Some codes come from the job's side, so neither their letters nor their number can be trusted.
  constexpr std::size_t max_series = 300;
  constexpr std::size_t max_code_length = 40;
  const std::string& code = advice.reason.code;
  const bool is_plain = code.size() <= max_code_length &&
                        code.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  std::tuple series{std::string(mechanism), std::string(name_of(advice.action)), code};
  const std::scoped_lock lock(mutex_);
  if (!is_plain || (counts_.decisions.size() >= max_series && !counts_.decisions.contains(series)))
    std::get<2>(series) = "other";
  ++counts_.decisions[series];
}

void Metrics::count_parallel_job() {
  const std::scoped_lock lock(mutex_);
  ++counts_.parallel_jobs;
}

Metrics::Counts Metrics::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

}  // namespace sadvise::service
