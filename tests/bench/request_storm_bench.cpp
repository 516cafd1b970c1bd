// The daemon under 500 requests a second, beside a server that only signs and verifies. HTTP, MUNGE, the
// advice, the spool and SQLite are real, and so is the disk. slurmctld with its 5,000 nodes is simulated.
// usage: request_storm_bench FOLDER [SECONDS]

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <fstream>
#include <random>
#include <thread>

#include "advisor/daemon/daemon.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/http/client.hpp"
#include "advisor/protocol/jobs.hpp"
#include "advisor/protocol/plugin.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t leaves = 250;
constexpr std::size_t nodes_per_leaf = 20;
constexpr Clock::duration request_gap = 2ms;
/// A job asks at its submission, at its launch and at its end.
constexpr std::size_t requests_per_job = 3;
constexpr std::size_t jobs_running = 300;
constexpr std::size_t jobs_remembered = 3000;

/// Its jobs follow from their numbers, so that the controller and the clients agree without talking.
class SimulatedCluster {
 public:
  const Topology topology = testing::two_level_tree(std::vector<std::size_t>(leaves, nodes_per_leaf));
  std::atomic<std::uint32_t> newest_job = 0;

  /// From 2 to 256 nodes, each size half as common as the one before, with gaps between them.
  std::vector<std::string> nodes_of(std::uint32_t job) const {
    std::mt19937 random(job);
    std::vector<std::string> nodes(std::size_t{2} << std::min(std::geometric_distribution(0.5)(random), 7));
    std::size_t index = random();
    for (std::string& node : nodes)
      node = topology.nodes[(index += 1 + random() % 3) % topology.nodes.size()];
    std::ranges::sort(nodes, natural_less);
    return nodes;
  }

  Snapshot read() const {
    Snapshot snapshot{.cluster = "simulated",
                      .topology_plugin = "topology/tree",
                      .taken_at = std::time(nullptr),
                      .partitions = {{"main", true}}};
    std::mt19937 random(snapshot.taken_at);
    for (const std::string& name : topology.nodes) {
      snapshot.nodes.push_back({.name = name,
                                .occupancy = random() % 10 < 7 ? Occupancy::full : Occupancy::idle,
                                .cpus = 64,
                                .partitions = {"main"}});
    }
    const std::uint32_t newest = newest_job;
    for (std::uint32_t id = newest - std::min<std::uint32_t>(newest, jobs_remembered) + 1; id <= newest; ++id)
      snapshot.jobs.push_back(job_of(id, id + jobs_running < newest));
    return snapshot;
  }

 private:
  SlurmJob job_of(std::uint32_t id, bool has_ended) const {
    const UnixTime started_at =
        opened_at_ + std::chrono::floor<std::chrono::seconds>(id * requests_per_job * request_gap).count();
    SlurmJob job{.key = {"simulated", id, started_at},
                 .printed_id = std::to_string(id),
                 .name = fmt::format("program{}", id % 50),
                 .user_id = getuid(),
                 .partitions = {"main"},
                 .state = has_ended ? "COMPLETED" : "RUNNING",
                 .started_at = started_at,
                 .nodes = nodes_of(id)};
    job.node_count = job.nodes.size();
    if (has_ended) job.ended_at = started_at + 2;
    return job;
  }

  const UnixTime opened_at_ = std::time(nullptr);
};

void send_request(std::size_t number, SimulatedCluster& cluster, const protocol::Transport& daemon) {
  const auto job = static_cast<std::uint32_t>(number / requests_per_job + 1);
  const std::vector<std::string> nodes = cluster.nodes_of(job);
  const auto count = static_cast<std::uint32_t>(nodes.size());
  if (number % requests_per_job == 0) {
    protocol::call(daemon, protocol::Submit{.options = {{"nodes", std::to_string(count)}}, .host = "login"});
    cluster.newest_job = std::max(cluster.newest_job.load(), job);
  } else if (number % requests_per_job == 1) {
    const protocol::Step step{.job = job,
                              .partition = "main",
                              .allocation = compress_hostlist(nodes),
                              .program = "solver",
                              .links_mpi = true,
                              .libraries = {"openmpi-4.1"}};
    protocol::call(daemon, protocol::Launch{step, 0, count, count});
  } else {
    protocol::call(daemon, protocol::FinishStep{job, 0, 1.8});
  }
}

double resident_mb() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / 1e6;
}

/// Each request is timed from when it was due, so a stall counts against all that it holds up.
double run_load(const char* label, const Config& config, std::chrono::seconds length,
                SimulatedCluster& cluster) {
  const protocol::Transport daemon = http::connect_to({config.host, config.port, getuid()}, {5s, 1U << 20U});
  std::vector<double> milliseconds(length / request_gap);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> failed = 0;
  const Clock::time_point begun_at = Clock::now();
  std::vector<std::jthread> clients(64);
  for (std::jthread& client : clients) {
    client = std::jthread([&] {
      for (std::size_t number = 0; (number = next++) < milliseconds.size();) {
        const Clock::time_point due_at = begun_at + number * request_gap;
        std::this_thread::sleep_until(due_at);
        try {
          send_request(number, cluster, daemon);
        } catch (const Error&) {
          ++failed;
        }
        milliseconds[number] = std::chrono::duration<double, std::milli>(Clock::now() - due_at).count();
      }
    });
  }
  std::string memory;
  for (int part = 1; part <= 6; ++part) {
    std::this_thread::sleep_until(begun_at + part * Clock::duration(length) / 6);
    memory += fmt::format(" {:.0f}", resident_mb());
  }
  clients.clear();
  const double rate = milliseconds.size() / std::chrono::duration<double>(Clock::now() - begun_at).count();
  std::ranges::sort(milliseconds);
  const double slow_ms = milliseconds[milliseconds.size() * 99 / 100];
  fmt::print(
      "  {:15} {:.0f} requests/s for {} s, {} failed; median {:.1f} ms, 99th percentile {:.1f} ms; MB over "
      "time:{}\n",
      label, rate, length.count(), failed.load(), milliseconds[milliseconds.size() / 2], slow_ms, memory);
  return slow_ms;
}

class EmptyService final : public http::Service {
  protocol::Caller identify(std::uint32_t user_id, const std::string&) override { return {user_id}; }
  std::string answer(const std::string&, const std::string&, const protocol::Caller&) override {
    return "{}";
  }
  std::optional<std::string> metrics() override { return std::nullopt; }
  void count_unsigned_request() override {}
};

double load_empty_service(const Config& config, const Descriptor& listener) {
  SimulatedCluster cluster;
  EmptyService service;
  const http::Server server(listener, service);
  return run_load("signing alone", config, 10s, cluster);
}

double load_daemon(const Config& config, const Descriptor& listener, std::chrono::seconds length) {
  SimulatedCluster cluster;
  std::optional<Topology> topology = cluster.topology;
  daemon::Daemon daemon(
      config, {[&] { return cluster.read(); }, [&] { return std::exchange(topology, std::nullopt); },
               [](WeightSet, const std::vector<WeightChange>&) { std::this_thread::sleep_for(10ms); }});
  const Periodic database_status([&](const std::stop_token&) {
    daemon.update_database();
    return 250ms;
  });
  const http::Server server(listener, daemon);
  const double slow_ms = run_load("sadvised", config, length, cluster);
  std::this_thread::sleep_for(3s);
  const auto status =
      protocol::decode<protocol::Status>(daemon.answer(protocol::GetStatus::path, "{}", {0, true}));
  fmt::print("  {} of {} jobs are stored\n", status.jobs, cluster.newest_job.load());
  for (const std::string& line : split_list(daemon.metrics().value_or(""), '\n')) {
    if (line.starts_with("sadvise_decisions_total") && line.find("order") == std::string::npos)
      fmt::print("  {}\n", line);
  }
  return slow_ms;
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  using namespace sadvise;
  if (argc < 2) return 2;
  spdlog::set_level(spdlog::level::warn);
  const std::filesystem::path folder = std::filesystem::absolute(argv[1]) / "request_storm";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder / "hints");
  const Config config{.host = "127.0.0.1",
                      .database = folder / "sadvise.db",
                      .hints_directory = folder / "hints",
                      .policy = {.mode = Mode::apply}};
  const Descriptor listener = http::bind_port(config.host, config.port);
  fmt::print("{} nodes, 70% of them busy; the clients share this process and its processors\n",
             leaves * nodes_per_leaf);
  const double floor_ms = load_empty_service(config, listener);
  const double daemon_ms =
      load_daemon(config, listener, std::chrono::seconds(argc > 2 ? std::stoi(argv[2]) : 420));
  fmt::print("  99th percentile: {:.1f}x that of signing alone\n", daemon_ms / floor_ms);
  std::filesystem::remove_all(folder);
}
