#include "models/statistics/sample_size.hpp"

#include <algorithm>
#include <cmath>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

/// In standard errors: the half width of a 95% interval, and the gain at which 80% of such intervals lie
/// clear of none.
constexpr double half_width_errors = 1.96;
constexpr double detectable_errors = 2.8;
/// The standard deviation of log time among like runs, for a site without history. Real logs have about this.
constexpr double typical_noise = 0.5;
/// However steady the runs are, an arm needs some to be judged.
constexpr double min_runs_in_smaller_arm = 10;

double noise_of_parallel_runs(const History& history) {
  std::vector<double> noises;
  for (RunIndex index = 0; index < history.log().runs().size(); ++index) {
    const Breakdown& breakdown = history.breakdowns()[index];
    if (breakdown.epoch && history.log().runs()[index].node_count > 1) noises.push_back(breakdown.noise);
  }
  return noises.empty() ? typical_noise : median(std::move(noises));
}

}  // namespace

std::optional<std::size_t> runs_needed(const History& history, const Benefit& benefit, double control_share) {
  if (benefit.finding == BenefitFinding::gain || benefit.finding == BenefitFinding::loss) return std::nullopt;
  const double smaller_share = std::min(control_share, 1 - control_share);
  if (smaller_share <= 0) return std::nullopt;
  const double wanted_error = -std::log1p(-sought_gain) / detectable_errors;
  const auto runs = static_cast<double>(benefit.treated.runs + benefit.control.runs);
  if (const auto& ratio = benefit.run_time_ratio) {
    const double error = std::log(ratio->high / ratio->low) / (2 * half_width_errors);
    return static_cast<std::size_t>(std::ceil(std::max(0.0, runs * (std::pow(error / wanted_error, 2) - 1))));
  }
  const double for_precision =
      std::pow(noise_of_parallel_runs(history) / wanted_error, 2) / (smaller_share * (1 - smaller_share));
  const auto compared = static_cast<double>(std::min(benefit.treated.compared, benefit.control.compared));
  const double for_arms = std::max(1.0, min_runs_in_smaller_arm - compared) / smaller_share;
  return static_cast<std::size_t>(std::ceil(std::max(for_precision - runs, for_arms)));
}

}  // namespace sadvise
