#include "advisor/decide/order/profile_cost.hpp"

#include <algorithm>

#include "advisor/decide/algorithms/call_rules.hpp"

namespace sadvise {
namespace {

/// A collective with less than this share of the MPI time is ignored, since each one must be routed again for
/// every order.
constexpr double min_share_priced = 0.01;

bool matters(const CollectiveUse& use, const Profile& profile) {
  return use.on_all_ranks && use.seconds >= min_share_priced * profile.mpi_seconds;
}

}  // namespace

std::vector<Traffic> main_traffic(const Profile& profile) {
  std::vector<Traffic> traffic;
  if (!profile.traffic.transfers.empty()) traffic.emplace_back(profile.traffic);
  const auto longest = std::ranges::find_if(profile.collectives,
                                            [&](const CollectiveUse& use) { return matters(use, profile); });
  if (longest != profile.collectives.end()) {
    const Pattern pattern = find_named<Pattern>(name_of(longest->collective)).value_or(Pattern::allreduce);
    traffic.emplace_back(PatternTraffic{pattern, longest->bytes});
  }
  return traffic;
}

Estimate profile_seconds(const Network& network, const Placement& placement, const OrderQuery& query) {
  const Profile& profile = *query.profile;
  if (placement.ranks() < 2) return {};
  Estimate sum = predict_seconds(network, placement, profile.traffic, query.background);
  const auto add = [&](double times, const Estimate& seconds) {
    sum = {sum.value + times * seconds.value, sum.uncertainty + times * seconds.uncertainty};
  };
  if (profile.unlisted_bytes > 0) {
    const PatternTraffic to_everyone{Pattern::alltoall,
                                     static_cast<std::uint64_t>(profile.unlisted_bytes / placement.ranks())};
    add(1, predict_seconds(network, placement, to_everyone, query.background));
  }

  const Calibration uncalibrated;
  CallPricer pricer(network, placement, max_collective_ranks, query.background);
  for (const Collective collective : all_collectives) {
    std::vector<CollectiveUse> uses = profile.uses_on_all_ranks(collective);
    std::erase_if(uses, [&](const CollectiveUse& use) { return !matters(use, profile); });
    if (uses.empty()) continue;
    AlgorithmComparison comparison(
        pricer, query.calibration != nullptr ? *query.calibration : uncalibrated, mpi_library(query.library),
        collective,
        query.calibration != nullptr ? preload_options(collective, pricer) : std::vector<AlgorithmOption>{});
    for (const CollectiveUse& use : uses) {
      const Forecast forecast = expected_call(comparison, query.level, use.bytes);
      add(use.calls, {forecast.seconds, forecast.seconds * forecast.network_relative_error});
    }
  }
  return sum;
}

}  // namespace sadvise
