#include "advisor/decide/algorithms/hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "advisor/decide/algorithms/call_rules.hpp"
#include "advisor/decide/algorithms/library_rules.hpp"
#include "advisor/decide/algorithms/rule_summary.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise {
namespace {

bool is_default(const Rule& rule) { return rule.algorithm == default_algorithm; }

Rule rule_at(const std::vector<Rule>& rules, std::uint64_t bytes) {
  Rule rule = *std::prev(std::ranges::upper_bound(rules, bytes, {}, &Rule::min_bytes));
  rule.min_bytes = bytes;
  return rule;
}

/// The default wherever the two differ.
std::vector<Rule> common_rules(const std::vector<Rule>& one, const std::vector<Rule>& other) {
  std::set<std::uint64_t> edges;
  for (const auto* rules : {&one, &other}) {
    for (const Rule& rule : *rules) edges.insert(rule.min_bytes);
  }
  std::vector<Rule> common;
  for (const std::uint64_t bytes : edges) {
    Rule rule = rule_at(one, bytes);
    if (rule != rule_at(other, bytes)) rule = {bytes, std::string(default_algorithm)};
    if (common.empty() || rule != rule_at(common, bytes)) common.push_back(rule);
  }
  return common;
}

std::vector<Hint> hints_for(CallPricer& pricer, const Calibration& calibration,
                            const std::set<LibraryName>& versions, const HintRequest& request) {
  std::vector<Hint> hints;
  for (const Collective collective : all_collectives) {
    std::vector<Rule> rules;
    for (const LibraryName& library : versions) {
      const std::vector<Rule> own = choose_rules(pricer, calibration, mpi_library(library), collective,
                                                 request.level, request.profile, request.is_library_guessed);
      rules = rules.empty() ? own : common_rules(rules, own);
    }
    if (!std::ranges::all_of(rules, is_default))
      hints.push_back({collective, rules, fmt::format("{}: {}", name_of(collective), summary_of_rules(rules)),
                       *versions.begin()});
  }
  return hints;
}

/// Why one of the libraries would ignore some of the hints that the level allows.
std::optional<Reason> why_ignored(const HintRequest& request, const CallPricer& pricer) {
  if (request.level == Level::exact) return std::nullopt;
  for (const LibraryName& name : request.libraries) {
    for (const Collective collective : all_collectives) {
      if (auto reason = mpi_library(name).ignores_hints(collective, pricer.ranks(), pricer.nodes()))
        return reason;
    }
  }
  return std::nullopt;
}

Hints library_hints(CallPricer& pricer, const Calibration& calibration, const HintRequest& request) {
  std::map<std::string_view, std::set<LibraryName>> families;
  for (const LibraryName& name : request.libraries) {
    const MpiLibrary& library = mpi_library(name);
    if (request.rules_file_possible || !library.takes_rules_file()) families[library.family()].insert(name);
  }
  if (families.empty()) return {.reason = ReasonCode::no_rules_file};

  Hints hints{.reason = ReasonCode::hinted};
  for (const auto& [family, versions] : families)
    std::ranges::move(hints_for(pricer, calibration, versions, request),
                      std::back_inserter(hints.algorithms));
  if (request.profile != nullptr) hints.reason.text += ", for the calls that its last profile shows";
  if (!hints.empty()) return hints;
  return {.reason = why_ignored(request, pricer).value_or(ReasonCode::default_is_good)};
}

}  // namespace

Hints choose_hints(const Network& network, const Placement& placement, const Calibration& calibration,
                   const HintRequest& request) {
  if (request.level == Level::exact && !request.preloaded) return {.reason = ReasonCode::level_exact};
  if (request.libraries.empty()) return {.reason = ReasonCode::unknown_library};
  if (placement.nodes().size() < 2) return {.reason = {ReasonCode::one_node, "the step runs on one node"}};

  // A library's own algorithms run among all ranks. The preload's can run among the nodes' leaders.
  const std::size_t max_ranks = request.preloaded ? max_collective_ranks : CallPricer::max_launch_ranks;
  if (placement.ranks() > max_ranks)
    return {
        .reason = {ReasonCode::too_many_ranks, fmt::format("the step has more than {} ranks", max_ranks)}};
  if (placement.nodes().size() > CallPricer::max_launch_ranks) {
    return {.reason = {ReasonCode::too_many_ranks,
                       fmt::format("the step has more than {} nodes", CallPricer::max_launch_ranks)}};
  }

  CallPricer pricer(network, placement);
  if (!request.preloaded) return library_hints(pricer, calibration, request);
  Hints hints{.reason = ReasonCode::hinted};
  for (const LibraryName& name : std::set(request.libraries.begin(), request.libraries.end())) {
    CallTable table =
        choose_call_table(network, placement, pricer, calibration, mpi_library(name), request.level);
    if (!table.rules.empty()) hints.call_tables.push_back(std::move(table));
  }
  return hints.empty() ? Hints{.reason = ReasonCode::default_is_good} : hints;
}

}  // namespace sadvise
