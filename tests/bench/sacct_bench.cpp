// Reads and fits a generated sacct dump, at two sizes. Each size gets a process of its own, for its peak
// memory.

#include <fmt/chrono.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/sacct.hpp"
#include "models/statistics/history.hpp"
#include "tests/support/histories.hpp"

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

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void import_and_fit(const std::filesystem::path& path, const Topology& topology) {
  std::ifstream file(path);
  RunLog log;
  const SacctSummary summary = read_sacct(file, path, [&](SacctJob job, std::uint64_t) {
    log.add(run_record_of(std::move(job), log.runs().size()));
  });
  const double read = processor_seconds();
  const History history =
      fit_history(std::move(log), {std::make_shared<const Network>(Network::from_topology(topology))});
  const auto suspects = std::ranges::count(history.nodes(), Verdict::suspect, &Health::verdict);
  fmt::print("{:>8} jobs: read {:.2f} s, fit {:.2f} s, {} suspects of 10 planted", summary.jobs, read,
             processor_seconds() - read, suspects);
}

/// Processor seconds.
double measure(std::size_t rows) {
  const auto path = std::filesystem::temp_directory_path() / fmt::format("sadvise-{}.sacct", getpid());
  const Topology topology = write_dump(path, rows);
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    import_and_fit(path, topology);
    std::exit(0);
  }
  int status = 0;
  rusage usage{};
  const bool finished = child > 0 && wait4(child, &status, 0, &usage) == child && status == 0;
  std::filesystem::remove(path);
  if (!finished) throw Error("the import failed");
  fmt::print(", {} MB\n", usage.ru_maxrss / 1000);
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
         1e-6 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

}  // namespace
}  // namespace sadvise

int main() {
  // Small runs on both sides of the large one, so that a change in the machine's speed bears on both sizes.
  double small = 0;
  for (int round = 0; round < 3; ++round) small += sadvise::measure(100'000) / 6;
  const double large = sadvise::measure(1'000'000);
  for (int round = 0; round < 3; ++round) small += sadvise::measure(100'000) / 6;
  fmt::print("A million rows take {:.1f} s of processor time, {:.1f} times as much as a tenth of them\n",
             large, large / small);
}
