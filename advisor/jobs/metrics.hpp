#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

#include "models/core/decision.hpp"

namespace sadvise::jobs {

/// Counts what the daemon has done since its start. Nothing in it names a job or a user.
class Metrics {
 public:
  static constexpr std::array bucket_seconds{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0};

  struct Counts {
    /// By request and result.
    std::map<std::tuple<std::string, std::string>, std::uint64_t> requests;
    /// By mechanism, action and reason.
    std::map<std::tuple<std::string, std::string, std::string>, std::uint64_t> decisions;
    /// The answers to jobs: all, those within each bucket's time, and those that came too late to be used.
    std::uint64_t answers = 0;
    std::array<std::uint64_t, bucket_seconds.size()> answers_within{};
    double answer_seconds = 0;
    std::uint64_t late_answers = 0;
    /// The jobs on several nodes that have ended. The plugin should have asked about each.
    std::uint64_t parallel_jobs = 0;
  };

  void count_request(std::string_view request, std::string_view result);
  void count_answer_to_job(std::chrono::duration<double> time, bool is_late);
  void count_decision(std::string_view mechanism, const Advice& advice);
  void count_parallel_job();

  Counts counts() const;

 private:
  mutable std::mutex mutex_;
  Counts counts_;
};

}  // namespace sadvise::jobs
