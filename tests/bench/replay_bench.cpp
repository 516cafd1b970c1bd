// Replays generated histories through best fit and through the advice. Every figure is simulated.

#include <fmt/core.h>

#include "advisor/decide/replay.hpp"
#include "tests/support/histories.hpp"

namespace {

void print(std::string_view policy, const sadvise::ReplayFigures& figures) {
  fmt::print("  {:<22} {:>11.2f}% {:>8.0f} {:>12.1f} {:>8.1f}% {:>11.0f} {:>8} {:>8}\n", policy,
             100 * figures.utilisation, figures.mean_wait_seconds, 1e6 * figures.communication_seconds,
             100 * figures.exposed_jobs, figures.node_hours, figures.started_at_once, figures.steered);
}

}  // namespace

int main() {
  using namespace sadvise;
  for (const std::uint64_t seed : {1, 2, 3}) {
    RunLog log;
    const auto truth = testing::generate_history({.seed = seed, .slow_nodes = 10}, log);
    const auto network = std::make_shared<const Network>(Network::from_topology(truth.topology));
    const History history = fit_history(std::move(log), {network});
    for (const double load : {0.95, 0.6}) {
      fmt::print(
          "History {}, load {:.0f}%       utilisation   wait s allreduce us   exposed  node hours  at once  "
          "steered\n",
          seed, 100 * load);
      const Replay leases = replay_history(history, network.get(), {.load = load});
      print("best fit", leases.best_fit);
      print("leases", leases.advised);
      const ReplayPolicy both{.placement = true, .suspect_tier = true};
      print("leases, suspect tier", replay_history(history, network.get(), {both, load}).advised);
    }
  }
}
