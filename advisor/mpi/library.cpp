#include "advisor/mpi/library.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sadvise {

std::string MpiInstallation::variable(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

const Algorithm* MpiLibrary::find_algorithm(Collective collective, std::string_view name) const {
  for (const Algorithm& algorithm : algorithms()) {
    if (algorithm.collective == collective && algorithm.name == name) return &algorithm;
  }
  return nullptr;
}

const Algorithm& MpiLibrary::parse_algorithm(Collective collective, std::string_view name) const {
  if (const Algorithm* found = find_algorithm(collective, name)) return *found;
  std::string known(default_algorithm);
  for (const Algorithm& algorithm : algorithms()) {
    if (algorithm.collective == collective) known.append(", ").append(algorithm.name);
  }
  throw Error(fmt::format("{} has no {} algorithm '{}', only {}", name_, name_of(collective), name, known));
}

Run MpiLibrary::run_of(Collective collective, const Algorithm* hinted, const Call& call, Rank nodes) const {
  if (nodes > 1 && call.ranks > nodes && works_in_layers(collective, call, nodes, hinted != nullptr))
    return layered_run(collective, hinted, call, nodes);
  return flat_run(collective, hinted, call);
}

bool MpiLibrary::has_layered_default(Collective collective, const Call& call, Rank nodes) const {
  return nodes > 1 && call.ranks > nodes && works_in_layers(collective, call, nodes, /*is_hinted=*/false);
}

Run MpiLibrary::flat_run(Collective collective, const Algorithm* hinted, const Call& call) const {
  return hinted != nullptr ? Run{hinted, hinted->schedule(call)} : default_run(collective, call);
}

Run MpiLibrary::layered_run(Collective collective, const Algorithm* hinted, const Call& call,
                            Rank nodes) const {
  Call among_leaders = call;
  among_leaders.ranks = nodes;
  const Run run = flat_run(collective, hinted, among_leaders);
  return {run.algorithm, in_layers(collective, run.schedule, call, nodes)};
}

bool MpiLibrary::may_hint(const Algorithm& algorithm, std::uint32_t segment_bytes, Level level) const {
  return algorithm.schedule != nullptr && (segment_bytes == 0 || algorithm.segments) &&
         is_safe(algorithm, level);
}

// The defaults below describe a library that is told by one variable for each collective.

std::optional<InstallationProblem> MpiLibrary::problem_in(const std::vector<std::string>&) const {
  return std::nullopt;
}

bool MpiLibrary::is_tuning_setting(std::string_view name, std::string_view value) const {
  return is_tuning_variable(name, value);
}

std::optional<std::string> MpiLibrary::tuning_option(std::span<const std::string>) const {
  return std::nullopt;
}

std::optional<Reason> MpiLibrary::vendor_obstacle(const MpiInstallation&,
                                                  const std::vector<TextFile>&) const {
  return std::nullopt;
}

bool MpiLibrary::is_default_known() const { return true; }

bool MpiLibrary::is_known_to_every_release(const Algorithm&) const { return false; }

bool MpiLibrary::may_vary_by_size(Collective) const { return false; }

std::optional<Reason> MpiLibrary::ignores_hints(Collective, Rank, Rank) const { return std::nullopt; }

bool MpiLibrary::takes_rules_file() const { return false; }

std::string MpiLibrary::rules_file(std::span<const Hint>, Rank) const { return {}; }

}  // namespace sadvise
