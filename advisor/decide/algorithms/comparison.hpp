#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "advisor/decide/algorithms/calibration.hpp"
#include "advisor/decide/algorithms/call_pricer.hpp"

namespace sadvise {

struct Forecast {
  AlgorithmOption option;
  /// A segment size that has not been timed is credited with no more than the algorithm has shown with
  /// another, or without segments.
  double seconds = 0;
  /// The same without that limit: what a timing might show.
  double hoped_seconds = 0;
  CallFeatures features;
  TimedForms timed;
  /// The relative standard error from the uncertainty of the network's figures. It is 0 once the algorithm
  /// has a timing.
  double network_relative_error = 0;
  /// By how much the log time was moved toward the straight line between timings. It also counts as an error.
  double line_shift = 0;
};

/// What an option may gain over the default, as the logarithm of the speed-up.
struct Prospect {
  Forecast forecast;
  double gain = 0;
  double hoped_gain = 0;
  double standard_error = 0;
  /// It and the default have both been timed near this size.
  bool is_measured = false;
  bool is_default_guessed = false;
  /// The gain that the scatter of the nearest timings could feign. A probe compares hundreds of pairs, so it
  /// is set high.
  double noise_margin = 0;

  /// Whether the gain is large and certain enough to depart from the default without a trial.
  bool is_clear() const;
  /// The gain less a part of its error, by which options are ranked.
  double cautious_gain() const;
};

/// The algorithms that a hint at `level` may select for the step.
std::vector<AlgorithmOption> hint_options(const MpiLibrary& library, Collective collective, Level level,
                                          const CallPricer& pricer);
/// The preload's algorithms for the step.
std::vector<AlgorithmOption> preload_options(Collective collective, const CallPricer& pricer);

/// The algorithms of one collective on one placement, with their calibrated times.
class AlgorithmComparison {
 public:
  /// A Correction's work grows with the cube of its timings. The limit was chosen by judgement.
  static constexpr std::size_t usual_timings = 160;

  /// Pricer and calibration must outlive it.
  AlgorithmComparison(CallPricer& pricer, const Calibration& calibration, const MpiLibrary& library,
                      Collective collective, std::vector<AlgorithmOption> options,
                      std::size_t max_timings = usual_timings);

  /// The same comparison as the model alone would make it.
  AlgorithmComparison without_timings() const;

  const MpiLibrary& library() const { return library_; }
  Collective collective() const { return collective_; }
  const CallPricer& pricer() const { return pricer_; }
  /// The default is not among them.
  const std::vector<AlgorithmOption>& options() const { return options_; }
  Correction& correction() { return correction_; }

  /// Whether the option may take a call of this size, and its segments are small enough to split it.
  bool applies(const AlgorithmOption& option, std::uint64_t bytes) const;

  Forecast forecast(const AlgorithmOption& option, std::uint64_t bytes);
  /// Of the options that apply, fastest first.
  std::vector<Forecast> forecasts(std::uint64_t bytes);
  Estimate estimate(const Forecast& forecast) const;
  /// Whether it is the default's, rests on a stand-in for its schedule, and lacks a timing to back it.
  bool is_guess(const Forecast& forecast) const;

  /// Of forecasts for one size, in their order. `base` is the default's, or that of another option to beat.
  std::vector<Prospect> prospects(std::span<const Forecast> forecasts, const Forecast& base) const;
  /// The forecast with the best of the clear prospects, if there is one.
  std::optional<Forecast> clear_winner(std::span<const Forecast> forecasts,
                                       const Forecast& default_forecast) const;

 private:
  struct Default {
    std::uint64_t bytes = 0;
    Forecast forecast;
    std::optional<double> line;
  };

  /// Whether it would join every pair of very many ranks, where the default is not known to.
  bool needs_too_many_connections(const AlgorithmOption& option, std::uint64_t bytes) const;
  const Default& default_at(std::uint64_t bytes);
  // In these two, `seconds` and `hoped_seconds` are equal.
  Forecast modelled_forecast(const AlgorithmOption& option, std::uint64_t bytes);
  Forecast hopeful_forecast(const AlgorithmOption& option, std::uint64_t bytes);

  CallPricer& pricer_;
  const Calibration& calibration_;
  const MpiLibrary& library_;
  Collective collective_;
  Correction correction_;
  std::vector<AlgorithmOption> options_;
  std::optional<Default> last_default_;
};

}  // namespace sadvise
