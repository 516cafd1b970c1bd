#include "models/statistics/health_merging.hpp"

#include <algorithm>
#include <cmath>

namespace sadvise {
namespace {

/// A fault that is known counts as a new one once it is clearly this many times as bad. Chosen by judgement,
/// as about one step between the severities that are tried.
constexpr double min_worsening = 1.15;
/// So many runs without a sign of failing end a failing period. The mildest fails 15% of its runs.
constexpr std::size_t min_runs_after_failing = 10;

UnixTime& onset_of(SlowPeriod& period) { return period.first_slow_at; }
UnixTime& onset_of(FailingPeriod& period) { return period.first_failed_at; }
UnixTime onset_of(const SlowPeriod& period) { return period.first_slow_at; }
UnixTime onset_of(const FailingPeriod& period) { return period.first_failed_at; }

constexpr auto is_lasting = [](const auto& period) { return !period.cleared_at; };

template <class Period>
bool overlap(const Period& one, const Period& other) {
  const auto begins_in_time = [](const Period& first, const Period& second) {
    return is_lasting(second) || onset_of(first) < *second.cleared_at;
  };
  return begins_in_time(one, other) && begins_in_time(other, one);
}

template <class Period>
void sort_by_onset(std::vector<Period>& periods) {
  std::ranges::stable_sort(periods, {}, [](const Period& period) { return onset_of(period); });
}

bool is_worse(const SlowPeriod& period, const SlowPeriod& known) {
  return period.slowdown.low > min_worsening * known.slowdown.high;
}
bool is_worse(const FailingPeriod&, const FailingPeriod&) { return false; }

/// Whether the runs behind `health` show that the part is no longer as in the period.
bool rules_out(const Health& health, const SlowPeriod& period) {
  return !health.is_in_doubt && health.slowdown && health.slowdown->high < period.slowdown.low &&
         std::ranges::none_of(health.slow_periods, is_lasting);
}
bool rules_out(const Health& health, const FailingPeriod&) {
  return !health.is_in_doubt && health.runs >= min_runs_after_failing &&
         std::ranges::none_of(health.failing_periods, is_lasting);
}

/// For a part that has just been given a lasting period of `other`'s.
void take_the_worse(Health& health, const Health& other) {
  if (health.verdict != Verdict::suspect) health.verdict = other.verdict;
  health.is_in_doubt = health.verdict != Verdict::suspect;
  health.harms_one_node_jobs = health.harms_one_node_jobs || other.harms_one_node_jobs;
  if (other.cost() < health.cost()) return;
  health.expected = other.expected;
  if (std::ranges::none_of(other.slow_periods, is_lasting)) return;
  health.runs = other.runs;
  health.slowdown = other.slowdown;
  health.spread = other.spread;
}

/// For two estimates from different runs, each weighed by its precision.
Interval pooled_slowdown(const Interval& one, const Interval& other) {
  const auto weight_of = [](const Interval& slowdown) {
    return std::pow(std::log(slowdown.high / slowdown.value), -2);
  };
  const double weights = weight_of(one) + weight_of(other);
  const double mean =
      (weight_of(one) * std::log(one.value) + weight_of(other) * std::log(other.value)) / weights;
  return Interval::around(mean, 1 / std::sqrt(weights)).exponential();
}

/// For a part without a fault.
void pool_runs(Health& known, const Health& recent) {
  if (recent.is_in_doubt) {
    known.verdict = Verdict::unknown;
    known.is_in_doubt = true;
  } else if (recent.verdict == Verdict::healthy && !known.is_in_doubt) {
    known.verdict = Verdict::healthy;
  }
  if (!recent.slowdown) return;
  if (recent.runs > known.runs) known.spread = recent.spread;
  known.slowdown = known.slowdown ? pooled_slowdown(*known.slowdown, *recent.slowdown) : recent.slowdown;
  known.runs += recent.runs;
}

template <class Period>
void end_periods(std::vector<Period>& known, const std::vector<Period>& recent, const Health& health) {
  for (Period& period : known) {
    if (period.cleared_at || !rules_out(health, period)) continue;
    for (const Period& seen : recent) {
      if (seen.cleared_at > onset_of(period))
        period.cleared_at = std::max(period.cleared_at, seen.cleared_at);
    }
  }
}

/// Returns whether one that lasts was added.
template <class Period>
bool add_recent_periods(std::vector<Period>& known, const std::vector<Period>& recent, UnixTime news_from) {
  bool has_new_fault = false;
  for (const Period& period : recent) {
    const auto says_as_much = [&](const Period& other) {
      return overlap(period, other) && (period.cleared_at || ((other.is_confirmed || !period.is_confirmed) &&
                                                              !is_worse(period, other)));
    };
    if ((period.cleared_at && *period.cleared_at < news_from) || std::ranges::any_of(known, says_as_much))
      continue;
    std::erase_if(known, [&](const Period& other) { return !other.is_confirmed && overlap(period, other); });
    known.push_back(period);
    has_new_fault = has_new_fault || is_lasting(period);
  }
  sort_by_onset(known);
  return has_new_fault;
}

/// A lasting period whose first jobs have been deleted stands until the others have been judged again.
template <class Period>
void move_pruned_onset(Period& period, UnixTime first_start) {
  if (!is_lasting(period) || onset_of(period) >= first_start) return;
  onset_of(period) = first_start;
  period.last_good_at.reset();
}

/// `health` is as the present fit has it. Returns whether a period lasts of which that fit knows nothing.
template <class Period>
bool add_earlier_periods(std::vector<Period>& present, const std::vector<Period>& earlier,
                         const Health& health, const LogExtent& extent, std::optional<UnixTime> reset_at) {
  bool has_old_fault = false;
  std::vector<Period> kept;
  for (Period period : earlier) {
    if (is_lasting(period) && reset_at > onset_of(period)) period.cleared_at = reset_at;
    move_pruned_onset(period, extent.first_start);
    // One that began before the first run rests on jobs that have been deleted.
    if (!period.is_confirmed || onset_of(period) < extent.first_start ||
        extent.is_complete_at(onset_of(period)))
      continue;
    const auto same =
        std::ranges::find_if(present, [&](const Period& other) { return overlap(period, other); });
    if (same != present.end() && same->is_confirmed) {
      if (onset_of(*same) <= onset_of(period)) continue;
      onset_of(*same) = onset_of(period);
      same->last_good_at = period.last_good_at;
      continue;
    }
    if (same != present.end() && (is_lasting(period) || same->cleared_at)) {
      if (is_lasting(period)) period.cleared_at = same->cleared_at;
      present.erase(same);
    }
    if (is_lasting(period) && rules_out(health, period)) period.cleared_at = *extent.complete_after + 1;
    has_old_fault = has_old_fault || is_lasting(period);
    kept.push_back(std::move(period));
  }
  present.insert(present.end(), kept.begin(), kept.end());
  sort_by_onset(present);
  return has_old_fault;
}

}  // namespace

bool is_in_a_period(const Health& health) {
  return std::ranges::any_of(health.slow_periods, is_lasting) ||
         std::ranges::any_of(health.failing_periods, is_lasting);
}

bool was_faulty_at(const Health& health, UnixTime time) {
  const auto covers = [&](const auto& period) {
    return period.is_confirmed && onset_of(period) < time && (!period.cleared_at || period.cleared_at > time);
  };
  return std::ranges::any_of(health.slow_periods, covers) ||
         std::ranges::any_of(health.failing_periods, covers);
}

std::optional<UnixTime> recovery_of(const Health& health) {
  if (is_in_a_period(health)) return std::nullopt;
  std::optional<UnixTime> latest;
  for (const SlowPeriod& period : health.slow_periods) latest = std::max(latest, period.cleared_at);
  for (const FailingPeriod& period : health.failing_periods) latest = std::max(latest, period.cleared_at);
  return latest;
}

void add_recent_health(Health& known, const Health& recent, UnixTime news_from) {
  const bool was_in_a_period = is_in_a_period(known);
  end_periods(known.slow_periods, recent.slow_periods, recent);
  end_periods(known.failing_periods, recent.failing_periods, recent);
  if (was_in_a_period && !is_in_a_period(known)) {
    known = {.name = std::move(known.name),
             .slow_periods = std::move(known.slow_periods),
             .failing_periods = std::move(known.failing_periods)};
  }
  const bool is_newly_slow = add_recent_periods(known.slow_periods, recent.slow_periods, news_from);
  const bool is_newly_failing = add_recent_periods(known.failing_periods, recent.failing_periods, news_from);
  if (is_newly_slow || is_newly_failing) {
    take_the_worse(known, recent);
  } else if (!is_in_a_period(known) && !is_in_a_period(recent)) {
    pool_runs(known, recent);
  }
}

void add_earlier_health(Health& present, const Health& earlier, const LogExtent& extent,
                        std::optional<UnixTime> reset_at) {
  const Health fitted = present;
  const bool is_still_slow =
      add_earlier_periods(present.slow_periods, earlier.slow_periods, fitted, extent, reset_at);
  const bool is_still_failing =
      add_earlier_periods(present.failing_periods, earlier.failing_periods, fitted, extent, reset_at);
  if (is_still_slow || is_still_failing) take_the_worse(present, earlier);
}

}  // namespace sadvise
