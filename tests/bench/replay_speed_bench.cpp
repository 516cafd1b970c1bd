// The processor time of replaying a large generated history, beside that of fitting it.
// usage: replay_speed_bench [JOBS]

#include <fmt/core.h>

#include <ctime>

#include "advisor/decide/replay/replay.hpp"
#include "tests/support/histories.hpp"

namespace sadvise {
namespace {

constexpr std::size_t nodes = 5008;

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void time_replays(std::size_t jobs, std::size_t slow_nodes) {
  RunLog log;
  const auto truth = testing::generate_history(
      {.nodes = nodes, .jobs = jobs, .workloads = 1000, .max_job_nodes = 256, .slow_nodes = slow_nodes}, log);
  const auto network = std::make_shared<const Network>(Network::from_topology(truth.topology));
  const double begun_at = processor_seconds();
  const History history = fit_history(std::move(log), {network});
  const double fit_seconds = processor_seconds() - begun_at;
  fmt::print("{} jobs of 1 to 256 nodes on {}, of which {} are slow; the fit takes {:.1f} s\n", jobs, nodes,
             slow_nodes, fit_seconds);

  for (const auto& [name, options] : {std::pair("leases, as recorded", ReplayOptions{}),
                                      {"selector, as recorded", {{.selector = true}}},
                                      {"selector, at 100% load", {{.selector = true}, 1.0}}}) {
    const double before = processor_seconds();
    const Replay replay = replay_history(history, network.get(), options);
    const double seconds = processor_seconds() - before;
    fmt::print("  {:<24} {:>5.1f} s, {:.1f}x the fit; {:.0f}% utilisation, {} jobs steered\n", name, seconds,
               seconds / fit_seconds, 100 * replay.best_fit.utilisation, replay.advised.steered);
  }
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  for (const std::size_t slow_nodes : {0, 100})
    sadvise::time_replays(argc > 1 ? std::stoul(argv[1]) : 200'000, slow_nodes);
}
