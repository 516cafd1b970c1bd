#include "models/statistics/forecaster.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace sadvise {
namespace {

// The constants below were chosen by judgement. `./run bench history_logs` checks them together.

/// The weight of a loss over that of the next one, in one group and in all together.
constexpr float group_memory = 0.95F;
constexpr float overall_memory = 0.998F;
/// A group starts as if it had seen this many runs with the usual losses.
constexpr float usual_runs = 5;
/// The user's runs of one size serve only after this many, with at most this mean loss: an error of a factor
/// of 1.8.
constexpr float min_judged_runs = 4;
constexpr float max_loss_of_sizes = 0.8F;
constexpr std::size_t error_classes = 27;
/// What all groups learn together is forgotten within this many runs.
constexpr std::size_t remembered_runs = 20'000;
/// Slurm ends a job within about a minute of its limit.
constexpr double grace_seconds = 60;

/// Errors are learned apart for each likeness; for like runs that are one, few or many; and for those that
/// are tight, usual or wide.
std::size_t error_class(std::size_t likeness, Scatter scatter, std::size_t runs) {
  const float spread = scatter.below + scatter.above;
  return 9 * likeness + (runs > 1 ? 3 : 0) + (runs > 4 ? 3 : 0) + (spread > 0.05F ? 1 : 0) +
         (spread > 0.4F ? 1 : 0);
}

/// A first guess at the error in log time, to each side. Scatter to one side warns of the other too, and a
/// few runs may agree by chance: on real logs, a second run differs from the first by about a half.
Scatter error_scale(Scatter scatter, std::size_t runs) {
  const auto count = static_cast<float>(runs);
  const float least = 0.3F * (scatter.below + scatter.above) + 0.05F / count + 0.5F / (count * count);
  return {scatter.below + least, scatter.above + least};
}

}  // namespace

std::vector<bool> runs_to_learn_from(const RunLog& log) {
  const std::vector<LoggedRun>& runs = log.runs();
  std::vector<bool> chosen(runs.size());
  std::vector<std::uint32_t> later_runs(log.workloads().size());
  for (std::size_t index = runs.size(); index-- > 0;) {
    if (runs[index].ending != Ending::completed) continue;
    chosen[index] =
        later_runs[runs[index].named_workload]++ < max_past_runs || index + remembered_runs >= runs.size();
  }
  return chosen;
}

std::vector<bool> runs_to_predict_from(const RunLog& log, const LikeGroups& groups,
                                       const std::vector<bool>& wanted) {
  struct Need {
    std::size_t runs = 0;
    UnixTime ended_by = 0;
  };
  const std::vector<LoggedRun>& runs = log.runs();
  std::vector<bool> chosen = wanted;
  std::vector<Need> needs(groups.size());
  for (std::size_t index = runs.size(); index-- > 0;) {
    const LoggedRun& run = runs[index];
    if (index + remembered_runs >= runs.size()) chosen[index] = true;
    for (const std::uint32_t group : groups.of(run)) {
      Need& need = needs[group];
      if (need.runs > 0 && run.ending == Ending::completed) {
        chosen[index] = true;
        if (run.ended_at() <= static_cast<double>(need.ended_by)) --need.runs;
      }
      // Twice as many as a forecast uses, so that the way of guessing has been chosen by then.
      if (wanted[index]) need = {2 * max_past_runs, run.started_at};
    }
  }
  return chosen;
}

Forecaster::Forecaster() : factors_(error_classes) {}

void Forecaster::cover(const RunLog& log, const std::vector<std::string>& node_types) {
  Numbering<std::string> types;
  type_of_node_.clear();
  for (const std::string& type : node_types) type_of_node_.push_back(types.add(type));
  like_groups_.cover(log);
  groups_.resize(like_groups_.size());
}

Circumstances Forecaster::circumstances_of(std::uint32_t partition, std::span<const std::uint32_t> nodes,
                                           double time_limit_seconds) const {
  Circumstances result{.time_limit_seconds = static_cast<float>(time_limit_seconds)};
  for (const std::uint32_t node : nodes) {
    result.place |= 1U << (type_of_node_[node] % 32);
    result.nodes = result.nodes * 1'000'003 + node + 1;
  }
  result.place += partition * 1'000'003;
  return result;
}

std::optional<Forecaster::Attempt> Forecaster::attempt(const Groups& groups, const Circumstances& next,
                                                       Estimate slowdown) const {
  const auto* const found = std::ranges::find_if(
      groups, [&](std::uint32_t group) { return group != none && groups_[group].latest != none; });
  if (found == groups.end()) return std::nullopt;
  const Group& group = groups_[*found];
  Attempt made{.likeness = static_cast<Likeness>(found - groups.begin())};
  std::array<PastRun, max_past_runs> buffer;
  std::size_t count = 0;
  for (std::uint32_t run = group.latest; run != none && count < buffer.size();
       run = ended_[run].earlier[made.likeness])
    buffer[count++] = ended_[run].run;
  const std::span past(buffer.data(), count);

  made.guesses = guess_log_seconds(past, next);
  Guesses losses{};
  for (std::size_t way = 0; way < losses.size(); ++way)
    losses[way] = group.losses[way] + usual_runs * usual_losses_[way];
  const std::size_t best = std::ranges::min_element(losses) - losses.begin();
  made.guess = made.guesses[best];

  const Scatter scatter = scatter_about(made.guess, past, next);
  made.scale = error_scale(scatter, count);
  made.error_class = error_class(made.likeness, scatter, count);
  if (made.likeness == same_size &&
      (group.judged_runs < min_judged_runs || group.losses[best] > max_loss_of_sizes * group.judged_runs)) {
    return made;
  }

  const double factor = factors_.factor(made.error_class);
  const double center = made.guess + slowdown.value;
  const auto reach = [&](double scale) {
    return std::hypot(factor * scale, default_standard_errors * slowdown.uncertainty);
  };
  Interval seconds =
      Interval{center, center - reach(made.scale.below), center + reach(made.scale.above)}.exponential();
  // No run is expected to pass its limit, unless like runs have, or to be far longer than any before it.
  const double longest_like = std::ranges::max(past, {}, &PastRun::log_seconds).log_seconds;
  const double most = next.time_limit_seconds > 0 ? next.time_limit_seconds + grace_seconds
                                                  : 4 * std::exp(longest_log_seconds_ + slowdown.value);
  seconds.high =
      std::max(std::min(seconds.high, std::max(most, 1.02 * std::exp(longest_like))), 1.01 * seconds.value);
  // Slurm records a run of under a second as 0.
  if (seconds.low < 1 && seconds.value > 0.4) seconds.low = 0;
  made.forecast = {seconds};
  if (made.likeness != same_size) made.forecast->baseline_seconds = std::exp(made.guesses[0]);
  return made;
}

void Forecaster::learn(const Groups& groups, const PastRun& run, const std::optional<Attempt>& made) {
  if (made) {
    Group& group = groups_[groups[made->likeness]];
    group.judged_runs = group_memory * group.judged_runs + 1;
    for (std::size_t way = 0; way < group.losses.size(); ++way) {
      const float loss = guess_loss(run.log_seconds - made->guesses[way]);
      group.losses[way] = group_memory * group.losses[way] + loss;
      usual_losses_[way] = std::lerp(loss, usual_losses_[way], overall_memory);
    }
  }
  if (made && made->forecast) {
    const float error = run.log_seconds - made->guess;
    factors_.learn(made->error_class, error < 0 ? -error / made->scale.below : error / made->scale.above,
                   !made->forecast->seconds.contains(std::exp(run.log_seconds)));
  }
  longest_log_seconds_ = std::max(longest_log_seconds_, run.log_seconds);
  EndedRun& ended = ended_.emplace_back(EndedRun{run});
  for (std::size_t likeness = 0; likeness < likenesses; ++likeness)
    ended.earlier[likeness] = std::exchange(groups_[groups[likeness]].latest, ended_.size() - 1);
}

void Forecaster::replay(const RunLog& log,
                        const std::function<std::optional<double>(RunIndex)>& log_seconds_of,
                        const ForecastListener& tell) {
  struct Running {
    Groups groups{};
    PastRun run;
    std::optional<Attempt> made;
  };
  std::multimap<double, Running> by_end;
  const auto learn_until = [&](double now) {
    for (; !by_end.empty() && by_end.begin()->first <= now; by_end.erase(by_end.begin())) {
      const Running& ended = by_end.begin()->second;
      learn(ended.groups, ended.run, ended.made);
    }
  };
  for (RunIndex index = 0; index < log.runs().size(); ++index) {
    const std::optional<double> log_seconds = log_seconds_of(index);
    if (!log_seconds) continue;
    const LoggedRun& run = log.runs()[index];
    learn_until(static_cast<double>(run.started_at));
    const Circumstances next = circumstances_of(run.partition, log.nodes_of(run), run.time_limit_seconds);
    const std::optional<Attempt> made = attempt(like_groups_.of(run), next);
    tell(index, made ? made->forecast : std::nullopt);
    if (run.ending != Ending::completed) continue;
    // A run of 0 seconds has not ended before another that started in the same second.
    by_end.emplace(std::max(run.ended_at(), static_cast<double>(run.started_at) + 0.5),
                   Running{like_groups_.of(run), {static_cast<float>(*log_seconds), next}, made});
  }
  learn_until(HUGE_VAL);
}

std::optional<RunForecast> Forecaster::forecast(const RunLog& log, const RunRecord& run,
                                                Estimate slowdown) const {
  std::vector<std::uint32_t> nodes;
  for (const std::string& name : run.nodes) {
    if (const auto node = log.node_names().find(name)) nodes.push_back(*node);
  }
  std::ranges::sort(nodes);
  const auto made = attempt(like_groups_.find(log, run.workload),
                            circumstances_of(log.partitions().find(run.partition).value_or(none), nodes,
                                             run.time_limit_seconds.value_or(0)),
                            slowdown);
  return made ? made->forecast : std::nullopt;
}

void forecast_runs(const RunLog& log, const std::vector<std::string>& node_types,
                   const ForecastListener& tell) {
  Forecaster forecaster;
  forecaster.cover(log, node_types);
  forecaster.replay(
      log, [&](RunIndex run) { return log.runs()[run].log_seconds(); }, tell);
}

}  // namespace sadvise
