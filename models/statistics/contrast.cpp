#include "models/statistics/contrast.hpp"

#include <algorithm>

#include "models/statistics/cohort.hpp"
#include "models/statistics/neighbours.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement. `./run bench history_logs history` checks them together.

constexpr std::size_t timed_neighbours = 12;
/// Neighbours whose log times lie further apart than this, with none between, did different work.
constexpr double gap_between_works = 0.25;
/// Runs closer together than this share the state of the file system, and often their input.
constexpr UnixTime burst_seconds = 6 * 3600;
/// Runs that start this close together were probably submitted together.
constexpr UnixTime near_seconds = 3600;
/// The rate of time-outs starts as if one neighbour had timed out with this chance, and has a minimum, so
/// that a few neighbours that completed do not make a time-out impossible.
constexpr double prior_timeout_rate = 0.3;
constexpr double min_timeout_rate = 0.03;

struct TimedNeighbour {
  double log_seconds = 0;
  std::uint64_t digest = 0;
  bool is_near = false;
};

/// The nearest of `reference_spreads`, which lie about 1.45 apart.
std::uint8_t spread_index(double deviation) {
  return std::lower_bound(reference_spreads.begin(), reference_spreads.end() - 1, 0.85 * deviation) -
         reference_spreads.begin();
}

/// `alike` is ascending. `resolution` is that of the run.
Reference reference_of(std::span<const TimedNeighbour> alike, std::size_t all, double log_seconds,
                       double resolution) {
  const std::size_t count = alike.size();
  const double center = (alike[(count - 1) / 2].log_seconds + alike[count / 2].log_seconds) / 2;
  double distances = 0;
  bool has_other_nodes = false;
  bool is_near = false;
  for (const TimedNeighbour& each : alike) {
    distances += std::abs(each.log_seconds - center);
    has_other_nodes = has_other_nodes || each.digest != alike[0].digest;
    is_near = is_near || each.is_near;
  }
  // For a normal sample, the standard deviation is 1.2533 mean distances.
  const double deviation = count > 1 ? 1.2533 * distances / (count - 1) : 0;
  const int support = (count > 1 ? 1 : 0) + (has_other_nodes ? 1 : 0) + (is_near ? 3 : 0);
  return {.offset = static_cast<float>(log_seconds - center),
          .share = static_cast<std::uint8_t>(255 * count / all),
          .spread = spread_index(std::max(deviation, resolution)),
          .support = static_cast<std::uint8_t>(support)};
}

void set_references(std::vector<TimedNeighbour>& neighbours, double log_seconds, double resolution,
                    Contrast& contrast) {
  std::ranges::sort(neighbours, {}, &TimedNeighbour::log_seconds);
  auto& references = contrast.references;
  references = {};
  for (std::size_t begin = 0, end = 1; begin < neighbours.size(); begin = end++) {
    while (end < neighbours.size() &&
           neighbours[end].log_seconds - neighbours[end - 1].log_seconds < gap_between_works) {
      ++end;
    }
    Reference next = reference_of(std::span(neighbours).subspan(begin, end - begin), neighbours.size(),
                                  log_seconds, resolution);
    for (Reference& kept : references) {
      if (next.share > kept.share) std::swap(next, kept);
    }
  }
}

/// Runs of one workload on the very same nodes, in quick succession and with the same ending, largely
/// repeat one observation. If r of the k ran one after the other, all together weigh sqrt(r) (1 + ln(k / r) /
/// 2). The formula was chosen by judgement, to lie between counting them once and counting them all.
void weigh_burst(const RunLog& log, std::span<const RunIndex> burst, std::vector<Contrast>& contrasts) {
  double rounds = 0;
  double free_at = -HUGE_VAL;
  for (const RunIndex index : burst) {
    const LoggedRun& run = log.runs()[index];
    if (static_cast<double>(run.started_at) < free_at) continue;
    ++rounds;
    // Less a second, since Slurm rounds both ends.
    free_at = run.ended_at() - 1;
  }
  const double runs = burst.size();
  const auto weight = static_cast<float>(std::sqrt(rounds) * (1 + std::log(runs / rounds) / 2) / runs);
  for (const RunIndex run : burst) contrasts[run].weight = weight;
}

}  // namespace

std::vector<Contrast> weigh_runs(const RunLog& log, const IndexRows& like_runs) {
  std::vector<Contrast> contrasts(log.runs().size());
  std::vector<std::pair<std::uint64_t, RunIndex>> by_nodes;
  std::vector<RunIndex> close;
  const auto start_of = [&](std::size_t index) { return log.runs()[by_nodes[index].second].started_at; };
  for (std::uint32_t group = 0; group < like_runs.rows(); ++group) {
    by_nodes.clear();
    for (const RunIndex run : like_runs[group]) {
      const LoggedRun& logged = log.runs()[run];
      by_nodes.emplace_back(2 * digest_of_nodes(log, logged) + (logged.ending == Ending::timed_out ? 1 : 0),
                            run);
      contrasts[run] = {.weight = 1, .group = group};
    }
    std::ranges::sort(by_nodes);
    for (std::size_t begin = 0, end = 0; begin < by_nodes.size(); begin = end) {
      close.clear();
      for (; end < by_nodes.size() && by_nodes[end].first == by_nodes[begin].first &&
             start_of(end) - start_of(begin) < burst_seconds;
           ++end) {
        close.push_back(by_nodes[end].second);
      }
      if (close.size() > 1) weigh_burst(log, close, contrasts);
    }
  }
  return contrasts;
}

void contrast_runs(const RunLog& log, const IndexRows& like_runs, const std::vector<bool>& wanted,
                   const std::vector<RunAdjustment>& adjustments, std::vector<Contrast>& contrasts) {
  NeighbourFinder finder(log);
  std::vector<RunIndex> sound;
  std::vector<TimedNeighbour> completed;
  std::vector<float> log_seconds(log.runs().size());
  for (std::uint32_t group = 0; group < like_runs.rows(); ++group) {
    if (!wanted[group]) continue;
    sound.clear();
    for (const RunIndex run : like_runs[group]) {
      log_seconds[run] = static_cast<float>(log.runs()[run].log_seconds()) - adjustments[run].network_effect;
      if (!adjustments[run].is_tainted) sound.push_back(run);
    }
    finder.choose_among(sound);
    for (const RunIndex index : like_runs[group]) {
      const LoggedRun& run = log.runs()[index];
      const auto neighbours = finder.neighbours_of(index, timed_neighbours);
      completed.clear();
      for (const NeighbourFinder::Neighbour& each : neighbours) {
        if (each.ending != Ending::completed) continue;
        completed.push_back(
            {log_seconds[each.run], each.digest, std::abs(each.started_at - run.started_at) < near_seconds});
      }
      Contrast& contrast = contrasts[index];
      set_references(completed, log_seconds[index], resolution_at(run.elapsed_seconds), contrast);
      const double timeouts = neighbours.size() - completed.size();
      contrast.timeout_rate = static_cast<float>(
          std::max(min_timeout_rate, (timeouts + prior_timeout_rate) / (neighbours.size() + 1.0)));
      contrast.is_cut_short = run.ending == Ending::timed_out;
      contrast.has_shared_nodes = finder.has_shared_nodes();
    }
  }
}

}  // namespace sadvise
