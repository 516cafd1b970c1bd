#include "advisor/decide/hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "advisor/decide/algorithms.hpp"
#include "advisor/decide/broadcast_table.hpp"

namespace sadvise {
namespace {

/// The choice takes time in proportion to the ranks, and must leave most of the plugin's deadline to others.
constexpr std::size_t max_hinted_ranks = 16384;

bool is_default(const Rule& rule) { return rule.algorithm == default_algorithm; }

Rule rule_at(const std::vector<Rule>& rules, std::uint64_t bytes) {
  Rule rule = *std::prev(std::ranges::upper_bound(rules, bytes, {}, &Rule::min_bytes));
  rule.min_bytes = bytes;
  return rule;
}

/// The default wherever the two differ.
std::vector<Rule> agreed(const std::vector<Rule>& one, const std::vector<Rule>& other) {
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

std::string size_text(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && bytes % 1024 == 0 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", bytes, units[unit]);
}

std::string summary_of(Collective collective, const std::vector<Rule>& rules) {
  std::vector<std::string> parts;
  for (const Rule& rule : rules) {
    if (is_default(rule) && parts.empty()) continue;
    std::string part = rule.algorithm;
    if (rule.segment_bytes > 0) part += fmt::format(" in {} segments", size_text(rule.segment_bytes));
    if (rule.min_bytes > 0) part += " from " + size_text(rule.min_bytes);
    parts.push_back(part);
  }
  return fmt::format("{}: {}", name_of(collective), fmt::join(parts, ", "));
}

/// The table's last rules are those for all ranks.
std::string summary_of(const std::vector<BroadcastRule>& table) {
  std::vector<std::string> parts;
  bool is_ours = false;
  for (const BroadcastRule& rule : table) {
    if (rule.min_ranks != table.back().min_ranks || (rule.segment_bytes > 0) == is_ours) continue;
    is_ours = !is_ours;
    parts.push_back(fmt::format("{} from {}", is_ours ? round_optimal_name : default_algorithm,
                                size_text(rule.min_bytes)));
  }
  if (parts.empty()) parts.push_back(fmt::format("{} on smaller communicators", round_optimal_name));
  return fmt::format("{}: {} (preload)", name_of(Collective::bcast), fmt::join(parts, ", "));
}

std::vector<Hint> hints_for(Pricer& pricer, const Calibration& calibration, const std::set<Library>& versions,
                            const HintRequest& request) {
  std::vector<Hint> hints;
  for (const Collective collective : all_collectives) {
    std::vector<Rule> rules;
    for (const Library library : versions) {
      const std::vector<Rule> own = choose_rules(pricer, calibration, library, collective, request.level,
                                                 request.profile, request.is_library_guessed);
      rules = rules.empty() ? own : agreed(rules, own);
    }
    if (!std::ranges::all_of(rules, is_default))
      hints.push_back({collective, rules, summary_of(collective, rules)});
  }
  return hints;
}

}  // namespace

Hints choose_hints(const Network& network, const Placement& placement, const Calibration& calibration,
                   const HintRequest& request) {
  if (request.level == Level::exact && !request.preloaded) return {.reason = no_hints_at_exact};
  if (request.libraries.empty())
    return {.reason = {"unknown_library", "the MPI library is not one that takes hints"}};
  if (placement.nodes().size() < 2) return {.reason = {"one_node", "the step runs on one node"}};

  if (placement.ranks() > max_hinted_ranks)
    return {.reason = {"too_many_ranks", fmt::format("the step has more than {} ranks", max_hinted_ranks)}};

  std::set<Library> openmpi;
  std::set<Library> mpich;
  for (const Library library : request.libraries) {
    if (!is_openmpi(library)) mpich.insert(library);
    if (is_openmpi(library) && request.rules_file_possible) openmpi.insert(library);
  }
  if (openmpi.empty() && mpich.empty())
    return {.reason = {"no_rules_file", "no rules file can reach every rank"}};

  Pricer pricer(network, placement);
  Hints hints{hints_for(pricer, calibration, openmpi, request),
              hints_for(pricer, calibration, mpich, request),
              {"hinted", "other algorithms are predicted to be clearly faster than the library's own"}};
  if (request.profile != nullptr) hints.reason.text += ", for the calls that its last profile shows";
  if (request.preloaded) {
    hints.broadcast_table =
        broadcast_table(network, placement, pricer, calibration, request.libraries, request.level);
    if (!hints.broadcast_table.empty()) hints.broadcast_summary = summary_of(hints.broadcast_table);
  }
  if (!hints.empty()) return hints;
  if (request.level == Level::fast && openmpi.contains(Library::openmpi_5_0) && pricer.tasks_per_node() > 1)
    return {
        .reason = {"han",
                   "with several ranks a node Open MPI 5 obeys few rules, and none of those gains clearly"}};
  return {.reason = {"default_is_good", "no safe algorithm is clearly faster than the library's own"}};
}

}  // namespace sadvise
