#include "advisor/command/network/collective_timing.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "advisor/command/network/progress_bar.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/mpi/tuning.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

struct Launch {
  Collective collective;
  MpiVariables variables;
  std::string cases;
};

/// Groups the cases that can share one MPI launch. The launch with the most useful case comes first.
std::vector<Launch> launches_of(const std::vector<Timing>& timings) {
  std::vector<Launch> launches;
  for (std::size_t index = 0; index < timings.size(); ++index) {
    const Launch own{timings[index].collective, forcing_variables(timings[index])};
    auto launch = std::ranges::find_if(launches, [&](const Launch& each) {
      return each.collective == own.collective && each.variables == own.variables;
    });
    if (launch == launches.end()) launch = launches.insert(launch, own);
    launch->cases += fmt::format(" {}:{}", index, timings[index].bytes);
  }
  return launches;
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
  for (const Launch& launch : launches_of(plan.timings)) {
    script += fmt::format("((SECONDS < {})) || exit 0\n", budget_seconds);
    for (const auto& [name, value] : launch.variables) script += fmt::format("{}={} ", name, value);
    script += fmt::format("{} collective {} {}{}\n", job.step_command(), plan.library,
                          name_of(launch.collective), launch.cases);
  }
  return script;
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
    if (words.size() < 3 || words[0] != "timed") return;
    measured.timings.push_back(plan.timings.at(parse_count(words[1]).value()));
    measured.timings.back().seconds = parse_number(words[2]).value();
    // A probe that was built from an older release gives none.
    if (words.size() > 3) measured.timings.back().uncertainty_seconds = parse_number(words[3]).value();
    progress.show(static_cast<double>(measured.timings.size()), static_cast<double>(plan.timings.size()));
  });
  return measured;
}

}  // namespace sadvise::command
