#include "models/statistics/conformal.hpp"

#include <algorithm>
#include <cmath>

#include "models/statistics/interval.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement. They bear on how fast the level settles, and not on where.

constexpr double lowest_score = 0.25;
constexpr double bins_per_doubling = 8;
/// A class starts as if it had seen these scores, which are those of a noise with somewhat heavy tails.
constexpr std::array prior_scores{0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.5, 1.8, 2.2, 3.0};
/// At this count a class halves its scores' weights, so that it follows a changing cluster.
constexpr float max_remembered_scores = 2000;
/// The level moves by this much for each miss too many, and stays within bounds, so that one batch of jobs
/// that all missed does not make later intervals useless. What is owed beyond `max_excess_misses` is
/// forgiven.
constexpr double level_per_miss = 0.005;
constexpr double lowest_level = 0.8;
constexpr double highest_level = 0.98;
constexpr double max_excess_misses = 500;

}  // namespace

ConformalFactors::ConformalFactors(std::size_t classes) : classes_(classes) {
  for (std::size_t each = 0; each < classes; ++each) {
    for (const double score : prior_scores) learn(each, score, false);
  }
  excess_misses_ = 0;
}

double ConformalFactors::factor(std::size_t of_class) const {
  const Scores& scores = classes_[of_class];
  const double level =
      std::clamp(default_confidence + level_per_miss * excess_misses_, lowest_level, highest_level);
  // The new outcome counts as one more score, which may be the highest.
  double above = (1 - level) * (scores.total + 1) - 1;
  std::size_t bin = bins - 1;
  for (; bin > 0 && scores.counts[bin] <= std::max(0.0, above); --bin) above -= scores.counts[bin];
  return lowest_score * std::exp2((bin + 0.5) / bins_per_doubling);
}

void ConformalFactors::learn(std::size_t of_class, double score, bool was_missed) {
  Scores& scores = classes_[of_class];
  const double bin = bins_per_doubling * std::log2(std::max(1.0, score / lowest_score));
  ++scores.counts[static_cast<std::size_t>(std::min(bin, bins - 1.0))];
  if (++scores.total >= max_remembered_scores) {
    for (float& count : scores.counts) count /= 2;
    scores.total /= 2;
  }
  excess_misses_ = std::clamp(excess_misses_ + (was_missed ? 1 : 0) - (1 - default_confidence),
                              -max_excess_misses, max_excess_misses);
}

}  // namespace sadvise
