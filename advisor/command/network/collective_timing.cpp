#include "advisor/command/network/collective_timing.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "advisor/command/network/progress_bar.hpp"
#include "advisor/formats/config/config.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/mpi/call_table_file.hpp"
#include "advisor/mpi/preload_algorithms.hpp"
#include "advisor/mpi/tuning.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

/// Makes the preload run each case's algorithm, which it finds by the call's size.
std::string forcing_table(const protocol::TimingSet& plan) {
  CallTable table{plan.library};
  for (const Timing& timing : plan.timings) {
    const PreloadAlgorithm* const algorithm = find_preload_algorithm(timing.collective, timing.algorithm);
    if (algorithm == nullptr) continue;
    table.rules.push_back({.collective = timing.collective,
                           .operands = usual_operands(timing.collective),
                           .bytes = {timing.bytes, timing.bytes},
                           .use = RuleUse::always,
                           .candidate_count = 1,
                           .candidates = {{{algorithm->method, algorithm->by_node, timing.segment_bytes}}}});
  }
  return call_table_file({&table, 1});
}

std::string script_for(const protocol::TimingSet& plan, std::uint64_t budget_seconds, const ProbeJob& job) {
  std::string script = "set -e\n";
  // Tuning variables in the admin's shell are unset, or their effect would be recorded as the library's
  // default.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string name(setting.substr(0, setting.find('=')));
    if (tunes_collectives(name, setting.substr(std::min(name.size() + 1, setting.size()))))
      script += "unset " + quoted_for_shell(name) + '\n';
  }
  script += fmt::format("{} collective {} {} {} {}", job.step_command(),
                        quoted_for_shell(installed_path("lib/sadvise/libsadvise-mpi.so")),
                        quoted_for_shell(forcing_table(plan)), plan.library, budget_seconds);
  for (const Timing& timing : plan.timings) {
    script += fmt::format(" {}:{}:{}", name_of(timing.collective), timing.bytes,
                          timing.algorithm == default_algorithm ? "library" : "preload");
  }
  return script + '\n';
}

}  // namespace

protocol::TimingSet time_collectives(const protocol::TimingSet& plan, std::uint64_t budget_seconds,
                                     ProbeJob job) {
  if (plan.timings.empty()) throw Error("no case is worth timing within that budget");
  job.nodes = plan.nodes;
  job.input = script_for(plan, budget_seconds, job);

  ProgressBar progress(fmt::format("Timing up to {} on {}", quantity(plan.timings.size(), "case"),
                                   quantity(plan.nodes.size(), "node")));
  protocol::TimingSet measured{plan.library, plan.nodes};
  job.run_script(plan.timings.front().tasks_per_node, [&](const std::string& line) {
    const std::vector<std::string> words = split_list(line, ' ');
    if (words.size() != 4 || words[0] != "timed") return;
    Timing& timing = measured.timings.emplace_back(plan.timings.at(parse_count(words[1]).value()));
    timing.seconds = parse_number(words[2]).value();
    timing.uncertainty_seconds = parse_number(words[3]).value();
    progress.show(static_cast<double>(measured.timings.size()), static_cast<double>(plan.timings.size()));
  });
  if (std::ranges::all_of(measured.timings,
                          [](const Timing& each) { return each.algorithm == default_algorithm; })) {
    throw Error(
        "cannot time collectives: the preload ran none of its algorithms, as under UCC or hcoll, where only "
        "jobs can time them; nothing was stored");
  }
  return measured;
}

}  // namespace sadvise::command
