#pragma once

#include <array>
#include <cstdint>
#include <span>

// Several ways to guess a run's log time from the like runs before it. Which of them suits a workload is
// learned.

namespace sadvise {

/// What is known of a run before it starts, beyond its workload. These are digests, which are only compared.
struct Circumstances {
  /// Its partition and its nodes' types.
  std::uint32_t place = 0;
  std::uint32_t nodes = 0;
  /// 0 for none.
  float time_limit_seconds = 0;
};

struct PastRun {
  float log_seconds = 0;
  Circumstances circumstances;
};

inline constexpr std::size_t max_past_runs = 16;

/// The median of the last five comes first. It is the baseline, which the others must beat to be used.
using Guesses = std::array<float, 5>;

/// `past` has at least one run, and the one that ended last comes first.
Guesses guess_log_seconds(std::span<const PastRun> past, const Circumstances& next);

/// From 0 to 1. It is bounded since a few wild errors should not decide which way of guessing is best.
float guess_loss(float error);

/// How far the past runs lie below and above a guess, on average, where recent and similar ones count more.
struct Scatter {
  float below = 0;
  float above = 0;
};
Scatter scatter_about(float guess, std::span<const PastRun> past, const Circumstances& next);

}  // namespace sadvise
