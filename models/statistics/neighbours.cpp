#include "models/statistics/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sadvise {
namespace {

/// Bounds the work for one run.
constexpr std::size_t max_neighbour_steps = 64;
/// With fewer neighbours that share no node, those that share some are used too. With as many, the search
/// ends at a pause, since the runs beyond it are often other work: a neighbour this many seconds away, and
/// this many times as far as the one before. Chosen by judgement.
constexpr std::size_t min_neighbours_apart = 4;
constexpr double min_pause_seconds = 6 * 3600;
constexpr double min_pause_factor = 4;

}  // namespace

std::uint64_t digest_of_nodes(const RunLog& log, const LoggedRun& run) {
  std::uint64_t digest = 0;
  for (const std::uint32_t node : log.nodes_of(run)) digest = digest * 1'000'003 + node + 1;
  return digest;
}

NeighbourFinder::Neighbour NeighbourFinder::describe(RunIndex run) const {
  const LoggedRun& logged = log_.runs()[run];
  Neighbour result{run, logged.ending, digest_of_nodes(log_, logged), logged.started_at};
  const int shift = static_cast<int>(std::bit_width(used_by_.size() / 65));
  for (const std::uint32_t node : log_.nodes_of(logged))
    result.regions |= std::uint64_t{1} << (node >> shift) % 64;
  return result;
}

void NeighbourFinder::choose_among(std::span<const RunIndex> runs) {
  candidates_.clear();
  for (const RunIndex run : runs) candidates_.push_back(describe(run));
  stretches_.resize(runs.size());
  for (std::ptrdiff_t first = 0, end = 1; first < std::ssize(runs); first = end++) {
    while (end < std::ssize(runs) && candidates_[end].digest == candidates_[first].digest) ++end;
    std::fill(stretches_.begin() + first, stretches_.begin() + end, Stretch{first, end - 1});
  }
}

bool NeighbourFinder::shares_a_node(RunIndex other) const {
  return std::ranges::any_of(log_.nodes_of(log_.runs()[other]),
                             [&](std::uint32_t node) { return used_by_[node] == calls_; });
}

const NeighbourFinder::Neighbour* NeighbourFinder::advance(Walk& walk, const Neighbour& own,
                                                           bool prefers_earlier) const {
  const auto distance_to = [&](std::ptrdiff_t position) {
    if (position < 0 || position >= std::ssize(candidates_)) return HUGE_VAL;
    return std::abs(static_cast<double>(candidates_[position].started_at - own.started_at));
  };
  const double back = distance_to(walk.earlier);
  const double ahead = distance_to(walk.later);
  if (std::isinf(std::min(back, ahead))) return nullptr;
  const bool goes_back = back < ahead || (back == ahead && prefers_earlier);
  const std::ptrdiff_t position = goes_back ? walk.earlier : walk.later;
  const Neighbour& candidate = candidates_[position];
  const Stretch passed = candidate.digest == own.digest ? stretches_[position] : Stretch{position, position};
  if (goes_back) {
    walk.earlier = passed.first - 1;
  } else {
    walk.later = passed.last + 1;
  }
  return &candidate;
}

std::span<const NeighbourFinder::Neighbour> NeighbourFinder::neighbours_of(RunIndex run, std::size_t count) {
  const auto next = std::ranges::lower_bound(candidates_, run, {}, &Neighbour::run);
  const Neighbour own = next != candidates_.end() && next->run == run ? *next : describe(run);
  ++calls_;
  for (const std::uint32_t node : log_.nodes_of(log_.runs()[run])) used_by_[node] = calls_;
  apart_.clear();
  nearest_.clear();

  Walk walk{next - candidates_.begin() - 1, next - candidates_.begin()};
  double reach = HUGE_VAL;
  for (std::size_t step = 0; step < max_neighbour_steps && apart_.size() < count; ++step) {
    const Neighbour* candidate = advance(walk, own, step % 2 == 0);
    if (candidate == nullptr) break;
    const double distance = std::abs(static_cast<double>(candidate->started_at - own.started_at));
    if (distance > reach) break;
    if (candidate->digest == own.digest) continue;
    if (nearest_.size() < count) nearest_.push_back(*candidate);
    if ((candidate->regions & own.regions) == 0 || !shares_a_node(candidate->run))
      apart_.push_back(*candidate);
    if (apart_.size() >= min_neighbours_apart)
      reach = std::max(min_pause_seconds, min_pause_factor * distance);
  }
  has_shared_nodes_ = apart_.size() < std::min({min_neighbours_apart, count, nearest_.size()});
  return has_shared_nodes_ ? nearest_ : apart_;
}

}  // namespace sadvise
