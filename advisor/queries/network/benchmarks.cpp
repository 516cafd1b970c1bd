#include "advisor/protocol/benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "advisor/formats/measurements/benchmark_output.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/queries/network/measurements.hpp"
#include "db/group_queries.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {
namespace {

std::string describe_slow_group(const SlowGroup& slow, const GroupRun& run) {
  std::string text = fmt::format("Slow group: {} took {} as long as like groups, at {} GB/s, for {}.",
                                 compress_hostlist(run.nodes), as_factor(slow.slowdown),
                                 as_number(run.mb_s / 1000), run.test);
  if (slow.uncleared.empty()) return text + " Each of its nodes was in a sound group.";
  if (slow.uncleared.size() < run.nodes.size())
    text += fmt::format(" In no sound group: {}.", compress_hostlist(slow.uncleared));
  return text;
}

/// On the runs that were just stored, beside all that are.
std::string describe_groups(const std::vector<GroupRun>& added, const Cluster& cluster,
                            db::Database& database) {
  constexpr std::size_t max_listed = 10;
  std::set<std::pair<std::string, std::vector<std::string>>> fresh;
  for (const GroupRun& run : added) fresh.emplace(run.test, run.nodes);
  const std::vector<GroupRun> runs = db::load_group_runs(database);
  GroupJudgement judgement = judge_groups(runs, cluster);
  std::size_t alone = 0;
  std::set<std::string> tests;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (!fresh.contains({runs[index].test, runs[index].nodes})) continue;
    tests.insert(runs[index].test);
    alone += judgement.is_compared[index] ? 0 : 1;
  }
  // An earlier run may turn out slow only beside the new ones.
  std::erase_if(judgement.slow, [&](const SlowGroup& slow) { return !tests.contains(runs[slow.run].test); });

  std::string text = fmt::format("Imported {} of nccl-tests.", quantity(added.size(), "run"));
  if (alone > 0)
    text += fmt::format(
        "\nThere is nothing yet to compare {} with: that takes the same test on as many nodes and leaf "
        "switches.",
        quantity(alone, "run"));
  for (std::size_t index = 0; index < std::min(judgement.slow.size(), max_listed); ++index)
    text += '\n' + describe_slow_group(judgement.slow[index], runs[judgement.slow[index].run]);
  if (judgement.slow.size() > max_listed)
    text += fmt::format("\n{} more are slow.", judgement.slow.size() - max_listed);
  if (!judgement.slow.empty() && judgement.findings.empty())
    text += "\nThat singles out no node. Run these nodes in other groups, or `sadvise probe` them.";
  return text;
}

protocol::Done store_groups(std::vector<GroupRun> runs, const Cluster& cluster, const Context& context) {
  const UnixTime now = std::time(nullptr);
  for (GroupRun& run : runs) run.taken_at = now;
  db::add_group_runs(context.database, runs);
  context.models.refit();
  const std::string suspects = describe_suspects(*context.models.model());
  return {describe_groups(runs, cluster, context.database) + (suspects.empty() ? "" : '\n' + suspects)};
}

protocol::Done import_benchmark(const protocol::ImportBenchmark& request, const Context& context) {
  const auto benchmark = recognise_benchmark(request.file);
  if (!benchmark)
    throw Error(
        fmt::format("cannot import {}: it is not the output of mpiGraph, OSU's tests or nccl-tests, and only "
                    "those take --nodelist",
                    request.file.name));
  const auto model = context.models.model();
  const Network& network = model->require_network();
  const std::vector<NodeId> given = network.cluster.ids_of(expand_hostlist(request.nodelist));
  if (benchmark == Benchmark::nccl_tests)
    return store_groups(read_nccl_tests(request.file, given, network.cluster), network.cluster, context);

  BenchmarkPairs pairs = benchmark == Benchmark::osu ? read_osu(request.file, given, network.cluster)
                                                     : read_mpigraph(request.file, given, network);
  protocol::Done done = store_imported_pairs(observations_of(std::move(pairs.readings)), context);
  for (const std::string& remark : pairs.remarks) done.summary += '\n' + remark;
  return done;
}

}  // namespace

Routes benchmarks_routes() { return {route(Access::import, import_benchmark)}; }

}  // namespace sadvise::queries
