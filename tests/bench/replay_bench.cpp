// Replays generated histories at 95% load, through best fit and through the advice. All is simulated.

#include <fmt/core.h>

#include "advisor/decide/replay/replay.hpp"
#include "tests/support/histories.hpp"

namespace sadvise {
namespace {

void print(std::string_view policy, const ReplayFigures& figures) {
  fmt::print("  {:<22} {:>10.2f}% {:>6.2f}% {:>7.0f} {:>13.1f} {:>7.1f}% {:>11.0f} {:>8}\n", policy,
             100 * figures.utilisation, 100 * figures.useful_utilisation, figures.mean_wait_seconds,
             1e6 * figures.communication_seconds, 100 * figures.exposed_jobs, figures.node_hours,
             figures.steered);
}

void compare_policies(std::uint64_t seed, std::size_t slow_nodes) {
  constexpr double load = 0.95;
  RunLog log;
  const auto truth = testing::generate_history({.seed = seed, .slow_nodes = slow_nodes}, log);
  // Uplinks no faster than one node, so that there is something to steer for on a healthy cluster too.
  const auto network =
      std::make_shared<const Network>(Network::from_topology(truth.topology, {.uplink_mb_s = 12500}));
  const History history = fit_history(std::move(log), {network});
  fmt::print(
      "History {}, {:>2} slow nodes utilisation  useful  wait s  allreduce us  exposed  node hours  "
      "steered\n",
      seed, slow_nodes);
  const Replay leases = replay_history(history, network.get(), {.load = load});
  print("best fit", leases.best_fit);
  print("leases", leases.advised);
  if (slow_nodes == 0) return;
  const ReplayPolicy both{.placement = true, .suspect_tier = true};
  print("leases, suspect tier", replay_history(history, network.get(), {both, load}).advised);
}

}  // namespace
}  // namespace sadvise

int main() {
  for (const std::size_t slow_nodes : {0, 10}) {
    for (const std::uint64_t seed : {1, 2, 3}) sadvise::compare_policies(seed, slow_nodes);
  }
}
