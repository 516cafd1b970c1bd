// Imports and fits a generated sacct dump with the real command, at two sizes, and with a topology.

#include <fmt/chrono.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>

#include "advisor/formats/text/hostlist.hpp"
#include "models/core/error.hpp"
#include "tests/support/histories.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise {
namespace {

Topology write_dump(const std::filesystem::path& path, std::size_t rows) {
  const auto date = [](UnixTime time) { return fmt::format("{:%FT%T}", fmt::gmtime(time)); };
  const auto duration = [](std::int64_t seconds) {
    return fmt::format("{}-{:02}:{:02}:{:02}", seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60,
                       seconds % 60);
  };
  std::ofstream file(path);
  file << "JobID|User|Submit|Start|Elapsed|Timelimit|State|NodeList|JobName\n";
  const auto write = [&](const RunRecord& run) {
    constexpr std::array states{"COMPLETED", "TIMEOUT", "FAILED"};
    file << fmt::format(
        "{}|{}|{}|{}|{}|{}|{}|{}|{}\n", run.id, run.workload.user, date(run.started_at - run.wait_seconds),
        date(run.started_at), duration(run.elapsed_seconds), duration(*run.time_limit_seconds),
        states.at(static_cast<std::size_t>(run.ending)), compress_hostlist(run.nodes), run.workload.name);
  };
  return testing::generate_history({.jobs = rows, .workloads = rows / 70, .slow_nodes = 10}, write).topology;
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

rusage import(const char* kind, const std::filesystem::path& file, const std::filesystem::path& database) {
  const auto command = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../../sadvise";
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    execl(command.c_str(), "sadvise", "--db", database.c_str(), "import", kind, file.c_str(), nullptr);
    _exit(1);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) throw Error("the import failed");
  return usage;
}

/// Processor seconds.
double measure(std::size_t rows) {
  const testing::ScratchFolder folder;
  write_topology(folder / "topology.conf", write_dump(folder / "jobs.txt", rows));
  import("topology", folder / "topology.conf", folder / "bench.db");
  const auto begun_at = std::chrono::steady_clock::now();
  const rusage usage = import("jobs", folder / "jobs.txt", folder / "bench.db");
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begun_at;
  const double seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
                         1e-6 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  fmt::print("{} rows, ten slow nodes planted: {:.1f} s, {:.1f} s of processor time, {} MB\n\n", rows,
             elapsed.count(), seconds, usage.ru_maxrss / 1000);
  return seconds;
}

}  // namespace
}  // namespace sadvise

int main() {
  // Small runs on both sides of the large one, so that a change in the machine's speed bears on both sizes.
  double small = sadvise::measure(100'000) / 2;
  const double large = sadvise::measure(1'000'000);
  small += sadvise::measure(100'000) / 2;
  fmt::print("A million rows take {:.1f} s of processor time, {:.1f} times as much as a tenth of them\n",
             large, large / small);
}
