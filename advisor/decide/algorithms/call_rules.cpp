#include "advisor/decide/algorithms/call_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "advisor/decide/algorithms/addition_order.hpp"
#include "advisor/decide/algorithms/rule_summary.hpp"

namespace sadvise {
namespace {

/// The preload checks a sum's bits against the library's on a copy, so the sum must not be larger than this.
constexpr std::array<std::uint64_t, 1> checked_sum_edge{max_staged_bytes + 1};

// A job's trial of an algorithm costs a few calls. The constants below were chosen by judgement.

/// An algorithm is tried if it may well beat what runs by this log gain, at one standard error.
constexpr double min_trial_gain = 0.1;
/// It must not be expected to be slower than what runs by more than this.
constexpr double max_trial_loss = 0.1;

/// Other communicators are evaluated at this factor in sizes and in nodes, with few timings.
constexpr std::uint64_t part_step = 4;
constexpr std::size_t part_timings = 32;
constexpr std::size_t max_part_candidates = 2;
constexpr std::size_t min_part_nodes = 3;
constexpr Rank max_part_ranks = 2048;

bool reduces(Collective collective) { return usual_operands(collective) != Operands::data; }

/// Adds the algorithms that are worth a trial beside what the choice has so far, each in its best form.
void add_trials(CallChoice& choice, const SizeBand& band, std::size_t limit) {
  double gain_to_beat = 0;
  for (const Prospect& each : band.prospects) {
    if (each.forecast.option == choice.first_used()) gain_to_beat = each.gain;
  }
  std::vector<Prospect> hopeful = band.prospects;
  std::ranges::stable_sort(hopeful, std::greater{}, &Prospect::hoped_gain);
  for (const Prospect& each : hopeful) {
    const double gain = each.hoped_gain - gain_to_beat;
    const bool may_win =
        each.is_default_guessed || (gain > -max_trial_loss && gain + each.standard_error > min_trial_gain);
    const AlgorithmOption& option = each.forecast.option;
    const bool is_new = std::ranges::none_of(choice.candidates, [&](const AlgorithmOption& known) {
      return known == option || (known.algorithm == option.algorithm && gain < min_trial_gain);
    });
    const bool has_two =
        std::ranges::count(choice.candidates, option.algorithm, &AlgorithmOption::algorithm) >
        (choice.use == RuleUse::if_confirmed ? 0 : 1);
    if (may_win && is_new && !has_two && choice.candidates.size() < limit)
      choice.candidates.push_back(option);
  }
}

BandFilter filter_of(const AlgorithmComparison& comparison, Operands operands, Level level) {
  return [&comparison, operands, level](const AlgorithmOption& option, const Bounds& bytes) {
    return level_admits(comparison, operands, level, option, bytes);
  };
}

std::vector<Bounds> bounds_of(const AlgorithmComparison& comparison, std::uint64_t step) {
  const bool is_checked = comparison.collective() == Collective::allreduce;
  return band_bounds(comparison, step, std::span(checked_sum_edge).first(is_checked ? 1 : 0));
}

/// Among the algorithms that keep every bit, which the job may therefore time and exchange.
std::vector<CallChoice> exact_choices(AlgorithmComparison& comparison, Operands operands) {
  std::vector<CallChoice> choices;
  for (const SizeBand& band :
       choose_by_size(comparison, bounds_of(comparison, 2), filter_of(comparison, operands, Level::exact))) {
    CallChoice& choice = choices.emplace_back(CallChoice{band.bytes});
    if (!band.choice.is_default()) choice = {band.bytes, RuleUse::until_refuted, {band.choice}};
    add_trials(choice, band, max_candidates);
  }
  return choices;
}

/// At `fast`, floats get what integers start with. It is never timed, so that every run rounds alike.
std::vector<CallChoice> with_any_order(std::vector<CallChoice> floats,
                                       const std::vector<CallChoice>& integers) {
  for (std::size_t band = 0; band < floats.size(); ++band) {
    const AlgorithmOption best = integers[band].first_used();
    if (!best.is_default() && best != floats[band].first_used())
      floats[band] = {floats[band].bytes, RuleUse::always, {best}};
  }
  return floats;
}

std::vector<CallChoice> trials_only(AlgorithmComparison& comparison, Operands operands) {
  std::vector<CallChoice> choices;
  for (const SizeBand& band : survey_bands(comparison, bounds_of(comparison, part_step),
                                           filter_of(comparison, operands, Level::exact)))
    add_trials(choices.emplace_back(CallChoice{band.bytes}), band, max_part_candidates);
  return choices;
}

/// `shape` holds all of a rule but its sizes and candidates.
void append_rules(std::vector<CallRule>& rules, const CallRule& shape,
                  const std::vector<CallChoice>& choices) {
  for (const CallChoice& choice : choices) {
    if (choice.candidates.empty()) continue;
    CallRule rule = shape;
    rule.use = choice.use;
    for (const AlgorithmOption& option : choice.candidates) {
      rule.candidates.at(rule.candidate_count++) = {option.preloaded->method, option.preloaded->by_node,
                                                    option.segment_bytes};
    }
    if (!rules.empty() && rules.back().bytes.max + 1 == choice.bytes.min) {
      rule.bytes = rules.back().bytes;
      if (rule == rules.back()) {
        rules.back().bytes.max = choice.bytes.max;
        continue;
      }
    }
    rule.bytes = choice.bytes;
    rules.push_back(rule);
  }
}

std::string summary_of_choices(const std::vector<CallChoice>& choices, const MpiLibrary& library) {
  std::vector<Rule> rules;
  AlgorithmOption last;
  for (const CallChoice& choice : choices) {
    if (choice.first_used() == last) continue;
    last = choice.first_used();
    rules.push_back({choice.bytes.min, std::string(last.name_beside(library)), last.segment_bytes});
  }
  return summary_of_rules(rules);
}

void add_whole_step(CallTable& table, AlgorithmComparison& comparison, Level level) {
  const Collective collective = comparison.collective();
  const CallPricer& pricer = comparison.pricer();
  CallRule shape{collective,
                 reduces(collective) ? Operands::integers : Operands::data,
                 {pricer.nodes(), pricer.nodes()}};
  shape.ranks_per_node.min = shape.ranks_per_node.max =
      (pricer.ranks() + pricer.nodes() - 1) / pricer.nodes();
  const auto describe = [&](const std::string& summary, std::string_view suffix) {
    if (!summary.empty())
      table.summary.push_back(fmt::format("{}: {}{}", name_of(collective), summary, suffix));
  };

  const std::vector<CallChoice> any_order = exact_choices(comparison, shape.operands);
  append_rules(table.rules, shape, any_order);
  const std::string summary = summary_of_choices(any_order, comparison.library());
  if (!reduces(collective)) return describe(summary, "");

  std::vector<CallChoice> floats = exact_choices(comparison, Operands::floats);
  if (level == Level::fast) floats = with_any_order(std::move(floats), any_order);
  shape.operands = Operands::floats;
  append_rules(table.rules, shape, floats);
  const std::string of_floats = summary_of_choices(floats, comparison.library());
  if (of_floats != summary) describe(of_floats, " (floating point)");
  describe(summary, of_floats == summary ? "" : " (integers)");
}

/// For communicators with that many nodes and ranks a node, as the first ranks of `part` stand for them.
void add_parts(CallTable& table, CallPricer part, const Bounds& nodes, const Bounds& ranks_per_node,
               const Calibration& calibration, const MpiLibrary& library) {
  for (const Collective collective : all_collectives) {
    AlgorithmComparison comparison(part, calibration, library, collective, preload_options(collective, part),
                                   part_timings);
    if (comparison.options().empty()) continue;
    CallRule shape{collective, reduces(collective) ? Operands::integers : Operands::data, nodes,
                   ranks_per_node};
    append_rules(table.rules, shape, trials_only(comparison, shape.operands));
    shape.operands = Operands::floats;
    if (collective == Collective::allreduce)
      append_rules(table.rules, shape, trials_only(comparison, shape.operands));
  }
}

}  // namespace

bool level_admits(const AlgorithmComparison& comparison, Operands operands, Level level,
                  const AlgorithmOption& option, const Bounds& bytes) {
  if (operands != Operands::floats || level == Level::fast) return true;
  const auto keeps_bits = [&](std::uint64_t size) {
    return size <= max_staged_bytes &&
           adds_as_default(*option.preloaded, comparison.library(), comparison.pricer().ranks(),
                           comparison.pricer().nodes(), size);
  };
  return keeps_bits(bytes.min) && keeps_bits(bytes.max);
}

std::vector<CallChoice> choose_calls(AlgorithmComparison& comparison, Operands operands, Level level) {
  std::vector<CallChoice> choices = exact_choices(comparison, operands);
  if (operands != Operands::floats || level == Level::exact) return choices;
  return with_any_order(std::move(choices), exact_choices(comparison, Operands::integers));
}

Forecast expected_call(AlgorithmComparison& comparison, Level level, std::uint64_t bytes) {
  std::vector<Forecast> admitted;
  for (const AlgorithmOption& option : comparison.options()) {
    if (comparison.applies(option, bytes) &&
        level_admits(comparison, usual_operands(comparison.collective()), level, option, {bytes, bytes}))
      admitted.push_back(comparison.forecast(option, bytes));
  }
  const Forecast default_forecast = comparison.forecast({}, bytes);
  std::erase_if(admitted, [&](const Forecast& each) { return each.seconds >= default_forecast.seconds; });
  return comparison.clear_winner(admitted, default_forecast).value_or(default_forecast);
}

CallTable choose_call_table(const Network& network, const Placement& placement, CallPricer& pricer,
                            const Calibration& calibration, const MpiLibrary& library, Level level) {
  CallTable table{library.name()};
  for (const Collective collective : all_collectives) {
    AlgorithmComparison comparison(pricer, calibration, library, collective,
                                   preload_options(collective, pricer));
    if (!comparison.options().empty()) add_whole_step(table, comparison, level);
  }
  if (!table.rules.empty() && table.summary.empty()) {
    table.summary.emplace_back(library.is_default_known()
                                   ? "on trial: other algorithms, where the job times them to be faster"
                                   : "on trial: other algorithms, since the library's default is not known");
  }

  // Programs split their ranks into rows and columns: all the ranks of some nodes, or some ranks of each.
  const std::vector<NodeId> nodes = placement.nodes();
  const std::size_t tasks_per_node = pricer.tasks_per_node();
  const auto add = [&](std::size_t count, std::size_t tasks, const Bounds& counts,
                       const Bounds& ranks_per_node) {
    const Placement part = Placement::blocks(std::span(nodes).first(count), tasks);
    add_parts(table, CallPricer(network, part, max_part_ranks), counts, ranks_per_node, calibration, library);
  };
  const Bounds all_nodes{nodes.size(), nodes.size()};
  if (tasks_per_node > 1) add(nodes.size(), 1, all_nodes, {1, 1});
  if (tasks_per_node > 2) add(nodes.size(), 2, all_nodes, {2, tasks_per_node - 1});
  for (std::size_t most = nodes.size() - 1, least = 0; most >= min_part_nodes; most = least - 1) {
    least = std::max(min_part_nodes, most / part_step + 1);
    const std::size_t count = std::max(least, std::bit_floor(most) / (most >= 16 ? 2 : 1));
    add(count, 1, {least, most}, {1, 1});
    if (tasks_per_node > 1) add(count, tasks_per_node, {least, most}, {2});
  }
  table.rules.resize(std::min(table.rules.size(), max_call_rules));
  return table;
}

}  // namespace sadvise
