#include "plugin/mpi/trial.hpp"

#include <algorithm>
#include <bit>

namespace sadvise::preload {
namespace {

/// A timed batch first waits for all ranks, which can cost several times a small call. So small calls must
/// have repeated often, and since their times scatter widely, more of them are timed.
struct Effort {
  std::int64_t first_timed_call;
  /// No option is dropped before this round.
  int min_rounds;
  int rounds;
  int calls_per_batch;
};

Effort effort_for(const Trial::Terms& terms) {
  constexpr std::int64_t first_check = 25;
  const bool is_urgent = terms.is_trusted && terms.is_eager;
  if (terms.bytes >= 64 << 10) return {terms.is_trusted ? first_check : 9, 1, 3, 1};
  if (terms.bytes > 4 << 10) return {is_urgent ? first_check : 256, 4, Trial::max_rounds, 4};
  return {is_urgent ? first_check : 2048, 4, Trial::max_rounds, 16};
}

/// An option whose best time is this many times another's median has lost.
constexpr float hopeless_slowdown = 1.3F;
/// A later candidate must be this many times as fast as an earlier one.
constexpr float min_speedup_among_candidates = 1.03F;
/// A trial may have met a passing load, so it is repeated after this many times as many calls.
constexpr std::int64_t calls_growth = 16;

}  // namespace

Trial::Trial(const Terms& terms) : terms_(terms), running_(terms.candidates | 1U << library) {
  if (terms.candidates == 0) return;
  if (terms.is_trusted || terms.is_fixed) choice_ = std::countr_zero(terms.candidates);
  if (!terms.is_fixed) next_timed_call_ = effort_for(terms).first_timed_call;
}

int Trial::calls_per_batch() const { return effort_for(terms_).calls_per_batch; }

void Trial::add_time(std::int64_t nanoseconds, std::int64_t first_call_nanoseconds) {
  if (round_ == 0 && option_ == library) options_ = {};
  Option& option = options_[option_];
  const auto time = static_cast<float>(nanoseconds);
  option.least = round_ == 0 ? time : std::min(option.least, time);
  if (round_ > 0) {
    option.first_call_times[option.timed] = static_cast<float>(first_call_nanoseconds);
    option.times[option.timed++] = time;
  }
  advance();
}

void Trial::rule_out_next() {
  terms_.candidates &= ~(1U << option_);
  running_ &= ~(1U << option_);
  terms_.candidates == 0 ? give_up() : advance();
}

void Trial::advance() {
  if (const unsigned later = running_ & ~1U << option_; later != 0) {
    option_ = std::countr_zero(later);
    return;
  }
  const Effort effort = effort_for(terms_);
  if (round_ >= effort.min_rounds) drop_slow_options();
  if (round_ == effort.rounds || std::has_single_bit(running_)) return conclude();
  ++round_;
  option_ = std::countr_zero(running_);
}

float Trial::quantile(int option, float share) const {
  std::array<float, max_rounds> sorted = options_[option].times;
  const int timed = options_[option].timed;
  auto* const place = sorted.begin() + static_cast<int>(share * static_cast<float>(timed - 1));
  std::nth_element(sorted.begin(), place, sorted.begin() + timed);
  return *place;
}

void Trial::drop_slow_options() {
  for (int fast = 0; fast < std::ssize(options_); ++fast) {
    for (int slow = 0; slow < std::ssize(options_) && is_running(fast); ++slow) {
      if (options_[slow].least > hopeless_slowdown * quantile(fast, 0.5F)) running_ &= ~(1U << slow);
    }
  }
}

void Trial::conclude() {
  const float librarys_time = quantile(library, 0.5F);
  choice_ = library;
  for (int option = 1; option < std::ssize(options_); ++option) {
    if (!is_running(option)) continue;
    const float time = quantile(option, 0.5F);
    const bool is_trusted = terms_.is_trusted && option == 1;
    const bool beats_library = time * (is_trusted ? 1 : terms_.min_speedup) < librarys_time &&
                               quantile(option, 0.75F) < librarys_time;
    if (beats_library &&
        (choice_ == library || time * min_speedup_among_candidates < quantile(choice_, 0.5F)))
      choice_ = option;
  }
  next_timed_call_ = calls_ * calls_growth;
  running_ = terms_.candidates | 1U << library;
  option_ = library;
  round_ = 0;
}

}  // namespace sadvise::preload
