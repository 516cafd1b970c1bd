#include "tests/support/real_logs.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <sstream>

#include "tests/support/shell.hpp"

namespace sadvise::testing {

std::string unpacked(const std::filesystem::path& path) {
  Finished finished = run_shell(R"(gzip -dcf -- "$log")", {{"log", path}});
  if (!finished.succeeded) throw Error("cannot unpack " + path.string());
  return std::move(finished.output);
}

std::vector<RunRecord> read_swf(const std::filesystem::path& path, std::uint32_t processors_per_node) {
  enum Field { id, submit, wait, elapsed, processors, limit = 8, status = 10, user, program = 13, count };
  std::vector<RunRecord> runs;
  std::istringstream lines(unpacked(path));
  for (std::string line; std::getline(lines, line);) {
    // -1 means unknown.
    std::array<double, count> fields{};
    std::istringstream words(line);
    for (double& field : fields) words >> field;
    if (!words || fields[elapsed] < 0 || fields[processors] < 1) continue;
    const auto whole = [&](Field field) { return static_cast<std::int64_t>(std::max(0.0, fields[field])); };
    const auto cpus = static_cast<std::uint32_t>(fields[processors]);
    runs.push_back({.id = whole(id),
                    .workload = {.user = "user" + std::to_string(whole(user)),
                                 .name = "program" + std::to_string(whole(program)),
                                 .nodes = (cpus + processors_per_node - 1) / processors_per_node,
                                 .tasks = cpus},
                    .started_at = whole(submit) + whole(wait),
                    .elapsed_seconds = fields[elapsed],
                    .time_limit_seconds = fields[limit] > 0 ? std::optional(fields[limit]) : std::nullopt,
                    .ending = std::abs(fields[status]) == 1 ? Ending::completed
                              : fields[status] == 0         ? Ending::failed
                                                            : Ending::stopped});
  }
  std::ranges::stable_sort(runs, {}, &RunRecord::started_at);
  return runs;
}

void place_by_first_fit(std::vector<RunRecord>& runs, std::size_t nodes) {
  std::vector<double> free_at(nodes);
  std::vector<std::size_t> order(nodes);
  for (RunRecord& run : runs) {
    const auto now = static_cast<double>(run.started_at);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t node) { return std::max(now, free_at[node]); });
    for (std::size_t place = 0; place < std::min<std::size_t>(nodes, run.workload.nodes); ++place) {
      run.nodes.push_back("n" + std::to_string(order[place]));
      free_at[order[place]] = now + run.elapsed_seconds;
    }
  }
}

RunLog log_of(const std::vector<RunRecord>& runs) {
  RunLog log;
  for (const RunRecord& run : runs) log.add(run);
  return log;
}

}  // namespace sadvise::testing
