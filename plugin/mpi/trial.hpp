#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "models/schedules/call_table.hpp"

namespace sadvise::preload {

/// Finds the fastest way to do a call that repeats, by timing the options in turn: the library's own choice,
/// and a rule's candidates. Every rank feeds it the same times, so all reach the same choice.
class Trial {
 public:
  /// The candidates are the options from 1 on.
  static constexpr int library = 0;
  static constexpr int max_rounds = 9;

  struct Terms {
    /// A bit for each candidate that may be used, from bit 1.
    unsigned candidates = 0;
    /// The first of them is used from the start, and need only be faster than the library to stay.
    bool is_trusted = false;
    /// Nothing is ever timed.
    bool is_fixed = false;
    /// Its calls have no votes that would show late ranks, so a trusted candidate is tried early.
    bool is_eager = false;
    /// For any other than a trusted one, the library's time must be this many times a candidate's.
    float min_speedup = 1;
    std::int64_t bytes = 0;
  };

  Trial() = default;
  explicit Trial(const Terms& terms);

  /// The option for a call that is not timed.
  int choice() const { return choice_; }

  /// Counts a call, and says whether it belongs to a trial.
  bool count_call() { return ++calls_ >= next_timed_call_; }
  /// Counts a call only if it simply goes to the library, and says whether it does.
  bool pass_call() {
    if (choice_ != library || calls_ + 1 >= next_timed_call_) return false;
    ++calls_;
    return true;
  }
  /// Whether the call just counted still does.
  bool is_timing() const { return calls_ >= next_timed_call_; }

  int next_option() const { return option_; }
  /// Small calls are timed in batches. A rank may leave one before the others have come, so the fastest
  /// option for a single call may not be that for the program's stream of them.
  int calls_per_batch() const;
  /// The slowest rank's times for a batch with that option, and for its first call alone.
  void add_time(std::int64_t nanoseconds, std::int64_t first_call_nanoseconds);
  /// That option must never be used.
  void rule_out_next();
  /// Goes on after a quarter as many calls again.
  void postpone() { next_timed_call_ = calls_ + calls_ / 4 + 2; }
  /// Leaves all further calls to the library.
  void give_up() { *this = {}; }

  /// In nanoseconds, of each batch's first call in this trial or the one just ended. An option's first batch
  /// is left out, since it may have had to make connections.
  std::span<const float> times_of(int option) const {
    return std::span(options_[option].first_call_times).first(options_[option].timed);
  }
  /// Of all its batches. 0 if there was none.
  float least_time_of(int option) const { return options_[option].least; }

 private:
  struct Option {
    std::array<float, max_rounds> times;
    std::array<float, max_rounds> first_call_times;
    int timed;
    float least;
  };

  bool is_running(int option) const { return (running_ >> option & 1U) != 0; }
  /// Of the sorted times, the one that is this share of the way up.
  float quantile(int option, float share) const;
  void advance();
  void drop_slow_options();
  void conclude();

  Terms terms_;
  std::int64_t calls_ = 0;
  std::int64_t next_timed_call_ = INT64_MAX;
  int choice_ = library;
  int option_ = library;
  /// Round 0 is the one that is left out.
  int round_ = 0;
  /// A bit for each option that is still in the trial.
  unsigned running_ = 0;
  std::array<Option, max_candidates + 1> options_{};
};

}  // namespace sadvise::preload
