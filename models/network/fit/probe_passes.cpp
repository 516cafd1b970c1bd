#include "models/network/fit/probe_passes.hpp"

#include <algorithm>

namespace sadvise {

std::vector<ProbeRound> ProbePasses::next_pass() {
  if (passes_ == max_passes) return {};
  ++passes_;
  std::vector<ProbeRound> rounds = plan_;
  for (ProbeRound& round : rounds) {
    std::erase_if(round, [&](const Experiment& experiment) { return has_converged(experiment); });
  }
  std::erase_if(rounds, [](const ProbeRound& round) { return round.empty(); });
  return rounds;
}

void ProbePasses::add(const Observation& observation) {
  const auto& [experiment, bytes, seconds] = observation;
  std::vector<Estimate>& passes = readings_[{experiment.kind, experiment.nodes}][bytes];
  passes.insert(std::ranges::upper_bound(passes, seconds.value, {}, &Estimate::value), seconds);
}

std::vector<Observation> ProbePasses::observations() const {
  std::vector<Observation> observations;
  for (const auto& [experiment, readings] : readings_) {
    for (const auto& [bytes, passes] : readings) {
      Estimate seconds = passes.front();
      if (passes.size() > 1)
        seconds.uncertainty = std::max(seconds.uncertainty, passes[1].value - seconds.value);
      observations.push_back({{experiment.first, experiment.second}, bytes, seconds});
    }
  }
  return observations;
}

bool ProbePasses::has_converged(const Experiment& experiment) const {
  const auto found = readings_.find({experiment.kind, experiment.nodes});
  if (found == readings_.end()) return false;
  // A one-to-two experiment only divides a cost between a host and its link. If it was disturbed, the whole
  // cost goes to the link, so it is not repeated.
  if (experiment.kind == ExperimentKind::one_to_two) return true;

  // A rate comes from the difference of the two sizes' times, so both must agree to within a share of the
  // longer. 3% was chosen by judgement, as a small part of `same_cost_factor`.
  constexpr double agreement = 0.03;
  const double tolerance_seconds = agreement * found->second.rbegin()->second.front().value;
  return std::ranges::all_of(found->second, [&](const auto& of_size) {
    const std::vector<Estimate>& passes = of_size.second;
    return passes.size() > 1 && passes[1].value - passes[0].value <= tolerance_seconds;
  });
}

}  // namespace sadvise
