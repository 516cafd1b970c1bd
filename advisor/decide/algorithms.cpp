#include "advisor/decide/algorithms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "advisor/decide/contest.hpp"
#include "models/core/traffic.hpp"
#include "models/schedules/validity.hpp"

namespace sadvise {
namespace {

/// From here on the default stays: byte counts outgrow an int, and only its paths are well trodden there.
constexpr std::uint64_t max_hinted_bytes = std::uint64_t{1} << 31U;

// Where one algorithm must serve all sizes, it has to win clearly at a typical size, the first of these or
// else the next. At any other it may lose a tenth of the default's time, or so little that one typical call
// pays for ten.
constexpr std::array<std::uint64_t, 2> typical_bytes{PatternTraffic{}.bytes, 4096};
constexpr double tolerated_loss = 0.1;

/// Over all the calls that a profile shows.
constexpr double least_profiled_gain = 0.05;

constexpr std::size_t runners_up_of_a_range = 3;

struct Range {
  std::uint64_t min_bytes = 0;
  Entrant entrant;
  std::uint64_t at_bytes = 0;
};

/// Doubling sizes that meet every threshold of Open MPI's own choice, which counts blocks where it can.
std::vector<std::uint64_t> size_ladder(Collective collective, Rank ranks) {
  if (collective == Collective::barrier) return {0};
  const bool by_block = has_blocks(collective) && collective != Collective::reduce_scatter;
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t bytes = by_block ? ranks : 1; bytes < max_hinted_bytes; bytes *= 2)
    sizes.push_back(bytes);
  return sizes;
}

Entrant winner_at(Contest& contest, std::uint64_t bytes) {
  if (bytes == 0 || bytes >= max_hinted_bytes) return {};
  return contest.expected(bytes).entrant;
}

// An in-place call may show Open MPI a size of 0, so that size always keeps the default.
std::vector<Range> ranges_by_size(Contest& contest, const std::vector<std::uint64_t>& ladder) {
  std::vector<Range> ranges{{0, {}, ladder.front()}};
  for (const std::uint64_t bytes : ladder) {
    Entrant winner = winner_at(contest, bytes);
    const std::uint64_t last_bytes = 2 * bytes - 1;
    if (!winner.is_default() &&
        contest.forecast(winner, last_bytes).seconds > contest.forecast({}, last_bytes).seconds)
      winner = {};
    if (winner != ranges.back().entrant) ranges.push_back({bytes, winner, bytes});
  }
  if (!ranges.back().entrant.is_default()) ranges.push_back({max_hinted_bytes, {}, max_hinted_bytes});
  return ranges;
}

Range one_range(Contest& contest, const std::vector<std::uint64_t>& ladder, std::uint64_t bytes_in_mind) {
  const std::uint64_t at_bytes = std::clamp(bytes_in_mind, ladder.front(), ladder.back());
  const Forecast usual = contest.forecast({}, at_bytes);
  std::vector<Forecast> harmless = contest.forecasts(at_bytes);
  std::erase_if(harmless, [&](const Forecast& typical) {
    const double gain_seconds = usual.seconds - typical.seconds;
    return gain_seconds <= 0 || std::ranges::any_of(ladder, [&](std::uint64_t bytes) {
             const double default_seconds = contest.forecast({}, bytes).seconds;
             return contest.forecast(typical.entrant, bytes).seconds - default_seconds >
                    tolerated_loss * std::max(default_seconds, gain_seconds);
           });
  });
  const auto winner = contest.clear_winner(harmless, usual);
  return {0, winner ? winner->entrant : Entrant{}, at_bytes};
}

Range one_range(Contest& contest, const std::vector<std::uint64_t>& ladder) {
  const Range large = one_range(contest, ladder, typical_bytes[0]);
  if (!large.entrant.is_default()) return large;
  const Range small = one_range(contest, ladder, typical_bytes[1]);
  return small.entrant.is_default() ? large : small;
}

/// The one algorithm that wins clearly at the size which takes most time, and over all the calls together.
Entrant winner_for(Contest& contest, const std::vector<CollectiveUse>& uses) {
  const auto seconds = [&](const Entrant& entrant, const CollectiveUse& use) {
    return use.calls * contest.forecast(entrant, use.bytes).seconds;
  };
  const auto total = [&](const Entrant& entrant) {
    double sum = 0;
    for (const CollectiveUse& use : uses) sum += seconds(entrant, use);
    return sum;
  };
  if (std::ranges::max(uses, {}, &CollectiveUse::bytes).bytes >= max_hinted_bytes) return {};
  const std::uint64_t bytes =
      std::ranges::max(uses, {}, [&](const CollectiveUse& use) { return seconds({}, use); }).bytes;
  const double to_beat = (1 - least_profiled_gain) * total({});
  std::vector<Forecast> gainers = contest.forecasts(bytes);
  std::erase_if(gainers, [&](const Forecast& each) { return total(each.entrant) > to_beat; });
  const auto winner = contest.clear_winner(gainers, contest.forecast({}, bytes));
  return winner ? winner->entrant : Entrant{};
}

std::vector<Range> ranges_of(Contest& contest, Rank ranks, Collective collective,
                             const AlgorithmQuery& query) {
  const std::vector<std::uint64_t> ladder = size_ladder(collective, ranks);
  const bool by_size = may_vary_by_size(query.library, collective);
  if (query.bytes) {
    const Entrant winner = by_size ? winner_at(contest, *query.bytes) : one_range(contest, ladder).entrant;
    return {{*query.bytes, winner, collective == Collective::barrier ? 0 : *query.bytes}};
  }
  if (!by_size || contest.entrants().empty()) return {one_range(contest, ladder)};
  return ranges_by_size(contest, ladder);
}

std::string evidence_for(Contest& contest, const Forecast& rival, const Forecast& usual) {
  return fmt::format(
      "{} is predicted {:.2f} times as fast as the default, give or take {:.0f}%, {}", rival.entrant.name(),
      usual.seconds / rival.seconds, 100 * contest.doubt_between(rival, usual),
      rival.timings == 0 ? "with no timing of it" : fmt::format("from {} of its timings", rival.timings));
}

Reason reason_for(Contest& contest, const Forecast& chosen, const Forecast& usual,
                  const std::vector<Forecast>& all, bool by_size) {
  if (!chosen.entrant.is_default()) {
    const std::string evidence = evidence_for(contest, chosen, usual);
    if (by_size) return {"clear_gain", evidence};
    return {"one_for_all_sizes", "one algorithm must serve all sizes; at this one, " + evidence};
  }
  if (all.empty())
    return {"no_safe_algorithm", "none of the competing algorithms may be hinted at this level"};
  if (all.front().seconds >= 0.995 * usual.seconds)
    return {"default_is_best", "nothing is predicted to be faster"};
  const std::string evidence = evidence_for(contest, all.front(), usual);
  if (!contest.clear_winner(all, usual))
    return {"within_margin", "the gain is too small or unsure: " + evidence};
  return {"loses_at_other_sizes",
          "a hint would also hold for sizes where it does not pay, although " + evidence};
}

AlgorithmChoice explain(Contest& contest, const Range& range, Collective collective,
                        const AlgorithmQuery& query) {
  const Forecast usual = contest.forecast({}, range.at_bytes);
  const Forecast chosen = contest.forecast(range.entrant, range.at_bytes);
  const std::vector<Forecast> all = contest.forecasts(range.at_bytes);
  AlgorithmChoice choice{
      .collective = collective,
      .min_bytes = range.min_bytes,
      .algorithm = std::string(range.entrant.name()),
      .segment_bytes = range.entrant.segment_bytes,
      .at_bytes = range.at_bytes,
      .predicted_seconds = contest.estimate(chosen),
      .default_seconds = contest.estimate(usual),
      .default_is = std::string(usual.situation.algorithm->name),
      .reason = reason_for(contest, chosen, usual, all, may_vary_by_size(query.library, collective))};
  if (range.at_bytes >= max_hinted_bytes && range.entrant.is_default())
    choice.reason = {"too_large", "messages of 2 GiB and more are left to the library"};

  for (const Forecast& each : all) {
    if (!query.bytes && choice.runners_up.size() == runners_up_of_a_range) break;
    const std::string name(each.entrant.name());
    if (name == choice.algorithm || std::ranges::count(choice.runners_up, name, &RunnerUp::algorithm) > 0)
      continue;
    choice.runners_up.push_back({name, each.entrant.segment_bytes, contest.estimate(each), each.timings});
  }
  return choice;
}

void check_names(const AlgorithmQuery& query) {
  for (const std::string& name : query.only) {
    if (name == default_algorithm) continue;
    if (query.collective) {
      parse_algorithm(query.library, *query.collective, name);
    } else if (std::ranges::count(algorithms_of(query.library), name, &Algorithm::name) == 0) {
      throw Error(fmt::format("{} has no algorithm '{}'", name_of(query.library), name));
    }
  }
}

}  // namespace

std::vector<AlgorithmChoice> choose_algorithms(const Network& network, const Placement& placement,
                                               const Calibration& calibration, const AlgorithmQuery& query) {
  if (placement.ranks() < 2 || placement.ranks() > max_collective_ranks) {
    throw Error(fmt::format("cannot choose algorithms for {} ranks: there must be 2 to {}", placement.ranks(),
                            max_collective_ranks));
  }
  check_names(query);
  Pricer pricer(network, placement);
  std::vector<AlgorithmChoice> choices;
  for (const Collective collective : all_collectives) {
    if (query.collective.value_or(collective) != collective) continue;
    Contest contest(pricer, calibration, query.library, collective, query.level);
    std::erase_if(contest.entrants(), [&](const Entrant& entrant) {
      return !query.only.empty() && std::ranges::count(query.only, entrant.name()) == 0;
    });
    for (const Range& range : ranges_of(contest, pricer.ranks(), collective, query))
      choices.push_back(explain(contest, range, collective, query));
    if (han_takes_over(query.library, collective, pricer.ranks(), pricer.nodes())) {
      choices.back().default_is = "han";
      choices.back().reason = {
          "han", "with several ranks a node Open MPI's han component takes over, and obeys no rule"};
    }
  }
  return choices;
}

std::vector<Rule> choose_rules(Pricer& pricer, const Calibration& calibration, Library library,
                               Collective collective, Level level, const Profile* profile,
                               bool is_library_guessed) {
  const auto uses =
      profile != nullptr ? profile->uses_on_all_ranks(collective) : std::vector<CollectiveUse>{};
  if (profile != nullptr && uses.empty()) return {{0, std::string(default_algorithm)}};
  Contest contest(pricer, calibration, library, collective, level);
  std::erase_if(contest.entrants(), [&](const Entrant& entrant) {
    return is_library_guessed && !is_known_to_every_release(library, *entrant.algorithm);
  });
  if (contest.entrants().empty()) return {{0, std::string(default_algorithm)}};
  if (profile != nullptr && !may_vary_by_size(library, collective)) {
    const Entrant winner = winner_for(contest, uses);
    return {{0, std::string(winner.name()), winner.segment_bytes}};
  }
  std::vector<Rule> rules;
  for (const Range& range : ranges_of(contest, pricer.ranks(), collective, {library, level}))
    rules.push_back({range.min_bytes, std::string(range.entrant.name()), range.entrant.segment_bytes});
  return rules;
}

}  // namespace sadvise
