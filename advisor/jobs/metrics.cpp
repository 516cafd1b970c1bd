#include "advisor/jobs/metrics.hpp"

namespace sadvise::jobs {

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
  const std::scoped_lock lock(mutex_);
  ++counts_.decisions[{std::string(mechanism), std::string(name_of(advice.action)),
                       std::string(name_of(advice.reason.code))}];
}

void Metrics::count_parallel_job() {
  const std::scoped_lock lock(mutex_);
  ++counts_.parallel_jobs;
}

Metrics::Counts Metrics::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

}  // namespace sadvise::jobs
