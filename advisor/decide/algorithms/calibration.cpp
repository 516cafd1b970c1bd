#include "advisor/decide/algorithms/calibration.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "advisor/decide/algorithms/call_pricer.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise {
namespace {

// The weight, in timings, that a fit gives to the scales that it starts from. Chosen by judgement: the
// uncalibrated model should give way to the first timing, while an algorithm's own scales should stay nearer
// to those of its collective.
constexpr double model_prior_weight = 0.02;
constexpr double collective_prior_weight = 0.25;

/// As `min_timing_noise`, for a job's few calls among its other work.
constexpr double min_job_timing_noise = 0.08;

/// Any user's job reports timings, and may be wrong or lie. Beside the default, they can make an algorithm
/// look at most this many times as good as the model and the probes do.
constexpr double max_job_timing_factor = 4;

/// The least standard deviation between the log times of the default and of the same algorithm when it is
/// forced. They are timed in different runs, so it is set to the assumed noise of a timing.
constexpr double min_default_spread = min_timing_noise;
/// The same where the default is unknown, and another library's stands in for it.
constexpr double unknown_default_spread = 0.5;

struct Sample {
  const Timing* timing = nullptr;
  CallFeatures features;
  Price price;

  double residual(const Scales& scales) const { return std::log(timing->seconds / scales.seconds(price)); }
  double noise() const {
    // A standard error from a handful of calls is often too low, and its calls shared one disturbance.
    return std::hypot(timing->is_from_job ? min_job_timing_noise : min_timing_noise,
                      2 * timing->uncertainty_seconds / timing->seconds);
  }
  /// In a fit of scales, where a precise timing counts 1 and the scales themselves are good to about 20%.
  double weight() const {
    constexpr double misfit = 0.2;
    return misfit * misfit / (misfit * misfit + noise() * noise());
  }
  /// A job's sizes are arbitrary, so those within a factor of two count as one.
  auto case_key() const {
    return std::tuple(features.algorithm, features.is_layered, timing->segment_bytes, timing->nodes,
                      timing->tasks_per_node, timing->is_from_job,
                      timing->is_from_job ? std::bit_floor(timing->bytes) : timing->bytes);
  }
};

/// Empty if the cluster is too small.
std::vector<NodeId> nodes_of(const Cluster& cluster, const Timing& timing) {
  std::vector<NodeId> nodes;
  for (const std::string& name : timing.node_names) {
    if (const auto node = cluster.find_node(name)) nodes.push_back(*node);
  }
  if (nodes.size() == timing.nodes) return nodes;
  if (timing.nodes > cluster.nodes().size()) return {};

  nodes.clear();
  for (const bool suspect : {false, true}) {
    for (NodeId node = 0; node < cluster.nodes().size() && nodes.size() < timing.nodes; ++node) {
      if ((cluster.nodes()[node].verdict == Verdict::suspect) == suspect) nodes.push_back(node);
    }
  }
  return nodes;
}

std::optional<Sample> sample_of(CallPricer& pricer, const Timing& timing) {
  const MpiLibrary* const library = find_mpi_library(timing.library);
  if (library == nullptr) return std::nullopt;
  AlgorithmOption option{library->find_algorithm(timing.collective, timing.algorithm), timing.segment_bytes};
  if (option.is_default())
    option.algorithm = option.preloaded = find_preload_algorithm(timing.collective, timing.algorithm);
  if (option.is_default() ? timing.algorithm != default_algorithm : option.algorithm->schedule == nullptr)
    return std::nullopt;

  // A timing does not tell its datatype. Where that decides a fallback, the time itself does.
  std::optional<Sample> nearest;
  for (const double element_bytes : {8, 4, 1}) {
    const auto [features, price] =
        pricer.model(*library, timing.collective, option, timing.bytes, element_bytes);
    const Sample sample{&timing, features, price};
    if (!nearest || std::abs(sample.residual({})) < std::abs(nearest->residual({}))) nearest = sample;
  }
  return std::isfinite(nearest->residual({})) ? nearest : std::nullopt;
}

/// In the order of `timings`.
std::vector<Sample> samples_of(const Network& network, std::span<const Timing> timings) {
  std::map<std::pair<std::vector<NodeId>, std::uint32_t>, std::vector<const Timing*>> by_placement;
  for (const Timing& timing : timings)
    by_placement[{nodes_of(network.cluster, timing), timing.tasks_per_node}].push_back(&timing);

  std::vector<Sample> samples;
  for (const auto& [where, group] : by_placement) {
    const Placement placement = Placement::blocks(where.first, where.second);
    Route route;
    const auto is_joined = [&](NodeId node) {
      return network.append_route(placement.node_of_rank.front(), node, route);
    };
    if (placement.ranks() < 2 || !std::ranges::all_of(where.first, is_joined)) continue;
    // Jobs send timings from hundreds of placements, and a fit must not route all the ranks of each large
    // one.
    const bool is_from_jobs = std::ranges::all_of(group, &Timing::is_from_job);
    CallPricer pricer(network, placement, is_from_jobs ? CallPricer::max_launch_ranks : max_collective_ranks);
    std::map<std::pair<Collective, std::uint64_t>, std::uint32_t> job_calls;
    for (const Timing* timing : group) {
      auto sample = sample_of(pricer, *timing);
      if (!sample) continue;
      if (timing->is_from_job) {
        sample->features.job_call =
            job_calls.try_emplace({timing->collective, timing->bytes}, samples.size() + 1).first->second;
      }
      samples.push_back(*sample);
    }
  }
  std::ranges::sort(samples, {}, &Sample::timing);
  return samples;
}

/// Weighted least squares on the logarithms, by Gauss-Newton steps.
Scales fit_scales(const std::vector<Sample>& samples, const Scales& prior, double prior_weight) {
  Scales scales = prior;
  for (int step = 0; step < 20; ++step) {
    double startup_weight = prior_weight;
    double transfer_weight = prior_weight;
    double cross_weight = 0;
    double startup_gradient = prior_weight * std::log(prior.startup / scales.startup);
    double transfer_gradient = prior_weight * std::log(prior.transfer / scales.transfer);
    for (const Sample& sample : samples) {
      const double share = scales.startup_share(sample.price);
      const double residual = sample.residual(scales);
      const double weight = sample.weight();
      startup_weight += weight * share * share;
      transfer_weight += weight * (1 - share) * (1 - share);
      cross_weight += weight * share * (1 - share);
      startup_gradient += weight * share * residual;
      transfer_gradient += weight * (1 - share) * residual;
    }
    const double determinant = startup_weight * transfer_weight - cross_weight * cross_weight;
    const auto factor = [&](double numerator) {
      return std::exp(std::clamp(numerator / determinant, -1.0, 1.0));
    };
    scales.startup *= factor(startup_gradient * transfer_weight - transfer_gradient * cross_weight);
    scales.transfer *= factor(transfer_gradient * startup_weight - startup_gradient * cross_weight);
  }
  return scales;
}

/// How far the default's log time lies from that of the algorithm that the library is believed to pick, as a
/// root mean square over the cases where both were timed.
double default_spread_of(const std::vector<Sample>& samples) {
  std::map<decltype(samples.front().case_key()), double> named;
  for (const Sample& sample : samples) {
    if (!sample.features.is_default) named[sample.case_key()] = sample.residual({});
  }
  double squares = min_default_spread * min_default_spread;
  double count = 1;
  for (const Sample& sample : samples) {
    const auto same_case = named.find(sample.case_key());
    if (!sample.features.is_default || same_case == named.end()) continue;
    squares += std::pow(sample.residual({}) - same_case->second, 2);
    ++count;
  }
  return std::max(min_default_spread, std::sqrt(squares / count));
}

/// Each case by its three newest timings, newest first. A probed or imported case counts once, by their
/// median. A job's timings stay apart, since each says most beside the others of its job.
std::vector<Sample> without_repeats(const std::vector<Sample>& samples) {
  std::map<std::tuple<decltype(samples.front().case_key()), bool, bool>, std::vector<Sample>> repeats;
  for (const Sample& sample : samples) {
    std::vector<Sample>& newest =
        repeats[{sample.case_key(), sample.features.is_default, sample.features.is_preloaded}];
    if (newest.size() == 3) newest.erase(newest.begin());
    newest.push_back(sample);
  }
  std::vector<Sample> distinct;
  for (auto& [key, newest] : repeats) {
    if (newest.front().timing->is_from_job) {
      distinct.insert(distinct.end(), newest.begin(), newest.end());
      continue;
    }
    // Of two, the faster: disturbances only ever add time.
    std::ranges::sort(newest, {}, [](const Sample& sample) { return sample.residual({}); });
    distinct.push_back(newest[(newest.size() - 1) / 2]);
  }
  std::ranges::sort(distinct, std::greater{}, &Sample::timing);
  return distinct;
}

/// A job's timings hold its waits for late ranks, which only a Correction can tell from an algorithm's time.
std::vector<Sample> without_jobs(std::vector<Sample> samples) {
  std::erase_if(samples, [](const Sample& each) { return each.timing->is_from_job; });
  return samples;
}

/// The residuals of `samples`, in their order, with those of jobs bounded. A job's timing has none if its
/// job's timing of the default is missing.
std::vector<std::optional<double>> bounded_residuals(const std::vector<Sample>& samples,
                                                     const std::function<Scales(const Sample&)>& scales_of) {
  std::map<std::uint32_t, double> default_of_job_call;
  for (const Sample& sample : samples) {
    if (sample.timing->is_from_job && sample.features.is_default)
      default_of_job_call[sample.features.job_call] = sample.residual(scales_of(sample));
  }
  const double bound = std::log(max_job_timing_factor);
  std::vector<std::optional<double>> residuals;
  for (const Sample& sample : samples) {
    std::optional<double>& bounded = residuals.emplace_back();
    const double residual = sample.residual(scales_of(sample));
    if (!sample.timing->is_from_job) bounded = residual;
    if (const auto base = default_of_job_call.find(sample.features.job_call);
        base != default_of_job_call.end())
      bounded = std::clamp(base->second, -bound, bound) + std::max(residual - base->second, -bound);
  }
  return residuals;
}

template <class Key>
auto grouped(const std::vector<Sample>& samples, Key key_of) {
  std::map<decltype(key_of(samples.front())), std::vector<Sample>> groups;
  for (const Sample& sample : samples) groups[key_of(sample)].push_back(sample);
  return groups;
}

}  // namespace

struct Calibration::Fit {
  struct Residual {
    CallFeatures features;
    double logarithm = 0;
    double noise = 0;
  };

  /// Of one collective of one library.
  struct Evidence {
    Scales scales;
    std::map<const Algorithm*, Scales> scales_of;
    std::vector<Residual> residuals;
    double default_spread = 0;
  };

  std::map<LibraryName, Scales> scales_of_library;
  std::map<std::pair<LibraryName, Collective>, Evidence> evidence;
};

Calibration::Calibration(const Network& network, std::span<const Timing> timings) {
  const std::vector<Sample> samples = samples_of(network, timings);
  size_ = samples.size();
  const auto fit = std::make_shared<Fit>();
  fit_ = fit;
  for (const auto& [library, repeated] :
       grouped(samples, [](const Sample& each) { return each.timing->library; })) {
    const std::vector<Sample> of_library = without_repeats(repeated);
    fit->scales_of_library[library] = fit_scales(without_jobs(of_library), {}, model_prior_weight);
    for (const auto& [collective, group] :
         grouped(of_library, [](const Sample& each) { return each.timing->collective; })) {
      Fit::Evidence& evidence = fit->evidence[{library, collective}];
      const std::vector<Sample> undisturbed = without_jobs(group);
      evidence.scales = fit_scales(undisturbed, fit->scales_of_library[library], model_prior_weight);
      evidence.default_spread = default_spread_of(undisturbed);
      for (const auto& [algorithm, own] :
           grouped(undisturbed, [](const Sample& each) { return each.features.algorithm; }))
        evidence.scales_of[algorithm] = fit_scales(own, evidence.scales, collective_prior_weight);
      const auto scales_of = [&, name = library](const Sample& each) {
        return scales(name, *each.features.algorithm);
      };
      const std::vector<std::optional<double>> residuals = bounded_residuals(group, scales_of);
      for (std::size_t index = 0; index < group.size(); ++index) {
        if (!residuals[index]) continue;
        const Sample& sample = group[index];
        CallFeatures features = sample.features;
        features.startup_share = scales_of(sample).startup_share(sample.price);
        features.log_seconds = std::log(sample.timing->seconds);
        evidence.residuals.push_back({features, *residuals[index], sample.noise()});
      }
    }
  }
}

Scales Calibration::scales(const LibraryName& library, const Algorithm& algorithm) const {
  if (!fit_) return {};
  if (const auto evidence = fit_->evidence.find({library, algorithm.collective});
      evidence != fit_->evidence.end()) {
    const auto own = evidence->second.scales_of.find(&algorithm);
    return own == evidence->second.scales_of.end() ? evidence->second.scales : own->second;
  }
  const auto general = fit_->scales_of_library.find(library);
  return general == fit_->scales_of_library.end() ? Scales{} : general->second;
}

Correction Calibration::correction(const LibraryName& library, Collective collective, Rank nodes,
                                   Rank tasks_per_node, std::size_t max_timings) const {
  const double least_spread =
      mpi_library(library).is_default_known() ? min_default_spread : unknown_default_spread;
  if (!fit_) return Correction(least_spread);
  const auto evidence = fit_->evidence.find({library, collective});
  if (evidence == fit_->evidence.end()) return Correction(least_spread);

  CallFeatures step;
  step.locate(1, nodes, tasks_per_node);
  std::vector<Fit::Residual> nearest = evidence->second.residuals;
  std::ranges::stable_sort(nearest, {}, [&](const Fit::Residual& residual) {
    return std::abs(std::log(residual.features.nodes / step.nodes)) +
           std::abs(std::log(residual.features.tasks / step.tasks));
  });
  nearest.resize(std::min(nearest.size(), max_timings));

  Correction correction(std::max(least_spread, evidence->second.default_spread));
  for (const Fit::Residual& residual : nearest)
    correction.observe(residual.features, residual.logarithm, residual.noise);
  correction.solve();
  return correction;
}

}  // namespace sadvise
