// A million generated jobs: their import, and what a hundred more cost the command and the daemon. The
// baseline is one fit of all the runs. With SADVISE_BASELINE=PATH, that other build of the command does the
// same imports.

#include <fmt/chrono.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "advisor/daemon/daemon.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/protocol/faults.hpp"
#include "advisor/protocol/network.hpp"
#include "db/fitted_history_queries.hpp"
#include "tests/support/histories.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t stored_jobs = 1'000'000;
constexpr std::int64_t more_jobs = 100;

struct Cost {
  double processor_seconds = 0;
  long peak_mb = 0;
};

Cost cost_of(const rusage& usage) {
  return {usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
              1e-6 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec),
          usage.ru_maxrss / 1000};
}

Cost own_cost() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return cost_of(usage);
}

Cost in_child(const std::function<void()>& work) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    work();
    std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) throw Error("a child failed");
  return cost_of(usage);
}

void write_row(const RunRecord& run, std::ostream& file) {
  const auto date = [](UnixTime time) { return fmt::format("{:%FT%T}", fmt::gmtime(time)); };
  const auto duration = [](std::int64_t seconds) {
    return fmt::format("{}-{:02}:{:02}:{:02}", seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60,
                       seconds % 60);
  };
  constexpr std::array states{"COMPLETED", "TIMEOUT", "FAILED"};
  if (file.tellp() == 0) file << "JobID|User|Submit|Start|Elapsed|Timelimit|State|NodeList|JobName\n";
  file << fmt::format(
      "{}|{}|{}|{}|{}|{}|{}|{}|{}\n", run.id, run.workload.user, date(run.started_at - run.wait_seconds),
      date(run.started_at), duration(run.elapsed_seconds), duration(*run.time_limit_seconds),
      states.at(static_cast<std::size_t>(run.ending)), compress_hostlist(run.nodes), run.workload.name);
}

void write_topology(const std::filesystem::path& path, const Topology& topology) {
  std::vector<std::string> below(topology.switches.size());
  for (const Cable& cable : topology.cables) {
    const char* const opening = cable.lower.is_node ? "Nodes=" : "Switches=";
    below[cable.upper] += (below[cable.upper].empty() ? opening : ",") +
                          (cable.lower.is_node ? topology.nodes : topology.switches)[cable.lower.index];
  }
  std::ofstream file(path);
  for (std::size_t id = 0; id < below.size(); ++id)
    file << fmt::format("SwitchName={} {}\n", topology.switches[id], below[id]);
}

/// Writes topology.conf, jobs.txt and more.txt, and returns the time of the last start.
UnixTime write_site(const testing::ScratchFolder& folder) {
  std::ofstream jobs(folder / "jobs.txt");
  std::ofstream more(folder / "more.txt");
  UnixTime last_start = 0;
  const auto write = [&](const RunRecord& run) {
    write_row(run, run.id <= stored_jobs ? jobs : more);
    last_start = run.started_at;
  };
  const testing::HistoryRecipe recipe{
      .jobs = stored_jobs + more_jobs, .workloads = stored_jobs / 70, .slow_nodes = 10};
  write_topology(folder / "topology.conf", testing::generate_history(recipe, write).topology);
  return last_start;
}

/// Its output is dropped.
Cost run_command(const std::string& program, const std::string& database, std::vector<std::string> words) {
  words.insert(words.begin(), {program, "--db", database});
  return in_child([&] {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    if (std::freopen("/dev/null", "w", stdout) != nullptr) execv(arguments[0], arguments.data());
    _exit(1);
  });
}

void print_cost(std::string_view work, const Cost& cost, const Cost& baseline) {
  fmt::print("  {:<52} {:>6.2f} s {:>5} MB {:>7.3f} of the baseline's time\n", work, cost.processor_seconds,
             cost.peak_mb, cost.processor_seconds / baseline.processor_seconds);
}

Cost fit_all_runs(const std::filesystem::path& path) {
  return in_child([&] {
    constexpr RunBudget all{SIZE_MAX, SIZE_MAX};
    db::Database database(path);
    db::delete_fitted_history(database);
    ModelStore(Config{}, database, {.unstored_runs = all, .latest_runs = all}).learned_model();
  });
}

/// So many runs of a new program have ended. Every fifth was on `slow_node`, and took twice as long.
Snapshot snapshot_with(std::uint32_t ended_jobs, UnixTime first_start, const std::string& slow_node) {
  Snapshot snapshot{.cluster = "simulated", .taken_at = std::time(nullptr)};
  for (std::uint32_t job = 0; job < ended_jobs; ++job) {
    const UnixTime start = first_start + 60 * UnixTime{job};
    const std::uint32_t id = 2 * stored_jobs + job;
    snapshot.jobs.push_back({.key = {snapshot.cluster, id, start},
                             .printed_id = std::to_string(id),
                             .name = "new",
                             .state = "COMPLETED",
                             .started_at = start});
    SlurmJob& ended = snapshot.jobs.back();
    ended.ended_at = start + (job % 5 == 0 ? 2000 : 1000) + job % 7;
    ended.nodes = {job % 5 == 0 ? slow_node : fmt::format("node{:04}", 130 + job % 37),
                   fmt::format("node{:04}", 170 + job % 29)};
    ended.node_count = ended.nodes.size();
  }
  return snapshot;
}

/// The daemon is real, and slurmctld is simulated.
void watch_daemon(const std::filesystem::path& database, UnixTime last_start) {
  const std::string slow_node = "node0200";
  std::atomic<std::uint32_t> ended_jobs = 0;
  std::atomic<bool> do_jobs_go_on = false;
  daemon::Controller controller{.take_topology = [] { return std::nullopt; }};
  controller.read = [&] {
    if (do_jobs_go_on) ended_jobs += 10;
    return snapshot_with(ended_jobs, last_start, slow_node);
  };
  Config config;
  config.database = database;
  daemon::Daemon daemon(config, controller);
  const Periodic database_thread([&](const std::stop_token&) {
    daemon.update_database();
    return daemon::Daemon::update_interval;
  });
  const auto ask = [&](const auto& request) {
    return protocol::call(
        [&](const auto& path, const auto& body) {
          return daemon.answer(path, body, {0, true});
        },
        request);
  };
  const auto is_suspect = [&] { return ask(protocol::GetNode{slow_node}).row.verdict == Verdict::suspect; };
  const auto print_since = [](std::string_view work, const Cost& before) {
    fmt::print("  {:<52} {:>6.2f} s {:>5} MB\n", work,
               own_cost().processor_seconds - before.processor_seconds, own_cost().peak_mb);
  };

  if (is_suspect()) throw Error(slow_node + " is a suspect already");
  Cost before = own_cost();
  ended_jobs = more_jobs;
  for (const auto give_up_at = Clock::now() + 1min; !is_suspect(); std::this_thread::sleep_for(20ms)) {
    if (Clock::now() > give_up_at) throw Error(slow_node + " was not found");
  }
  print_since("100 jobs end, until their slow node is a suspect", before);
  before = own_cost();
  ask(protocol::ListNodes{});
  print_since("nodes", before);
  before = own_cost();
  do_jobs_go_on = true;
  const std::size_t faults = ask(protocol::ListFaults{}).faults.size();
  print_since(fmt::format("the first faults, as jobs go on ending: {} of 11", faults), before);
}

void measure() {
  const testing::ScratchFolder folder;
  const UnixTime last_start = write_site(folder);
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../../sadvise";
  const std::string database = folder / "bench.db";
  run_command(program, database, {"import", "topology", folder / "topology.conf"});
  const Cost import = run_command(program, database, {"import", "jobs", folder / "jobs.txt"});
  const Cost nodes = run_command(program, database, {"nodes"});
  const Cost more = run_command(program, database, {"import", "jobs", folder / "more.txt"});
  const Cost nodes_again = run_command(program, database, {"nodes"});
  std::filesystem::copy_file(database, folder / "daemon.db");
  const Cost first_list = run_command(program, database, {"jobs", "--user", "nobody"});
  const Cost baseline = fit_all_runs(database);

  fmt::print("A million jobs on 512 nodes, with ten slow nodes planted. Times are processor time.\n");
  print_cost("baseline: one fit of all runs", baseline, baseline);
  print_cost("import jobs", import, baseline);
  print_cost("nodes", nodes, baseline);
  print_cost("import jobs, 100 more", more, baseline);
  print_cost("nodes, after those", nodes_again, baseline);
  print_cost("the first jobs, which predicts them all", first_list, baseline);
  fmt::print("The daemon, with its peak memory so far\n");
  in_child([&] { watch_daemon(folder / "daemon.db", last_start); });

  const char* const other =
      std::getenv("SADVISE_BASELINE");  // NOLINT(concurrency-mt-unsafe): there is no other thread
  if (other == nullptr) return;
  run_command(other, folder / "other.db", {"import", "topology", folder / "topology.conf"});
  const Cost other_import = run_command(other, folder / "other.db", {"import", "jobs", folder / "jobs.txt"});
  fmt::print("Beside {}\n", other);
  print_cost("baseline: its import jobs", other_import, other_import);
  print_cost("import jobs", import, other_import);
}

}  // namespace
}  // namespace sadvise

int main() { sadvise::measure(); }
