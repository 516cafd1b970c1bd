#pragma once

#include <map>
#include <utility>
#include <vector>

#include "models/network/fit/probe_plan.hpp"

namespace sadvise {

/// Decides which experiments a probe runs again. Timings that follow each other share whatever disturbs
/// them, so a rate counts as known only when two passes over the plan agree on it.
class ProbePasses {
 public:
  /// Bounds the probe's time on nodes whose timings never agree. Chosen by judgement.
  static constexpr int max_passes = 6;

  explicit ProbePasses(std::vector<ProbeRound> plan) : plan_(std::move(plan)) {}

  /// The whole plan at first, then what is left of its rounds. Empty when the probe is finished.
  std::vector<ProbeRound> next_pass();

  /// Takes a result of the present pass.
  void add(const Observation& observation);

  /// For each experiment and size the fastest pass, since a disturbance only makes a transfer longer. Its
  /// uncertainty is at least its distance from the second fastest.
  std::vector<Observation> observations() const;

 private:
  /// By bytes: each pass's seconds, the fastest first.
  using Readings = std::map<std::uint64_t, std::vector<Estimate>>;

  bool has_converged(const Experiment& experiment) const;

  std::vector<ProbeRound> plan_;
  std::map<std::pair<ExperimentKind, std::vector<std::string>>, Readings> readings_;
  int passes_ = 0;
};

}  // namespace sadvise
