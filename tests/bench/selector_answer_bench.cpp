// The daemon's time to answer the selector, from a question's bytes to the answer's. Slurm and its 5,000
// nodes are simulated, and 2% of the nodes are planted with a slow adapter.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "advisor/decide/slurm_model/best_fit.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/jobs/select/selector_service.hpp"
#include "advisor/protocol/job_event.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise::jobs {
namespace {

constexpr std::size_t leaves = 125;
constexpr std::size_t nodes_per_leaf = 40;
constexpr std::size_t job_nodes = 256;
constexpr std::size_t questions = 300;

wire::Question random_question(const Cluster& cluster, std::size_t free_nodes, std::mt19937& random) {
  std::vector<NodeId> all(cluster.nodes().size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<NodeId> offer;
  std::ranges::sample(all, std::back_inserter(offer), static_cast<std::ptrdiff_t>(free_nodes), random);
  std::vector<FreeNode> free;
  free.reserve(offer.size());
  for (const NodeId id : offer) free.push_back({id});
  const std::vector<NodeId> baseline = best_fit(cluster, free, job_nodes);
  wire::Question question{{{{"SLURM_JOB_UID", "0"},
                            {"SLURM_JOB_PARTITION", "main"},
                            {"SLURM_JOB_CPUS_PER_NODE", fmt::format("1(x{})", job_nodes)}}},
                          compress_hostlist(cluster.names_of(offer)),
                          std::string(offer.size(), wire::idle)};
  for (const NodeId id : offer)
    question.baseline += std::ranges::binary_search(baseline, id) ? wire::included : wire::left_out;
  return question;
}

Model planted_model(const Topology& topology) {
  Network network = Network::from_topology(topology);
  for (NodeId id = 7; id < network.cluster.nodes().size(); id += 50) {
    testing::set_uplink_rate(network, network.cluster.nodes()[id].name, NetworkDefaults{}.node_mb_s / 4);
    network.cluster.node(id).verdict = Verdict::suspect;
  }
  return {.network = std::make_shared<const Network>(std::move(network))};
}

void run() {
  const testing::ScratchFolder folder;
  Config config;
  config.database = folder / "sadvise.db";
  config.policy.mode = Mode::apply;
  config.control_percent = 0;
  const Topology topology = testing::two_level_tree(std::vector<std::size_t>(leaves, nodes_per_leaf));
  Snapshot slurm{.topology_plugin = "topology/tree", .partitions = {{.name = "main"}}};
  for (const std::string& name : topology.nodes)
    slurm.nodes.push_back({.name = name, .partitions = {"main"}});
  db::Database database(":memory:");
  ModelStore models(config, database);
  JobService service(config, database, [&] { return slurm; }, {});
  const auto cluster =
      std::make_shared<const PreparedCluster>(std::make_shared<const ClusterView>(ClusterView{slurm}),
                                              std::make_shared<const Model>(planted_model(topology)));
  TimedWorker<SearchResult> searcher;

  fmt::print(
      "{} of {} nodes, against a deadline of {} ms\n  Offered  median ms  99th percentile ms  of the "
      "deadline  exact sets  moved\n",
      job_nodes, topology.nodes.size(), config.select_deadline.count());
  std::mt19937 random(1);
  for (const std::size_t free_nodes : {500, 2000, 5000}) {
    std::vector<double> times_ms;
    std::size_t exact = 0;
    std::size_t moved = 0;
    for (std::size_t count = 0; count < questions; ++count) {
      const std::string bytes =
          wire::encode(random_question(cluster->model->network->cluster, free_nodes, random));
      const Clock::time_point begun_at = Clock::now();
      const wire::Answer answer =
          decide_start(wire::decode_question(bytes).value(), cluster, {config, models, service}, searcher,
                       search_deadline(config, begun_at));
      const std::string reply = wire::encode(answer);
      times_ms.push_back(std::chrono::duration<double, std::milli>(Clock::now() - begun_at).count());
      if (protocol::decode<protocol::StartDecision>(answer.record).decision.advised) ++exact;
      if (!answer.proposals.empty()) ++moved;
      std::this_thread::sleep_for(config.select_deadline);  // a late search ends meanwhile
    }
    std::ranges::sort(times_ms);
    const double high_ms = times_ms[questions * 99 / 100];
    fmt::print("  {:>7} {:>10.1f} {:>19.1f} {:>16.2f} {:>10}% {:>5}%\n", free_nodes, times_ms[questions / 2],
               high_ms, high_ms / static_cast<double>(config.select_deadline.count()),
               100 * exact / questions, 100 * moved / questions);
  }
}

}  // namespace
}  // namespace sadvise::jobs

int main() { sadvise::jobs::run(); }
