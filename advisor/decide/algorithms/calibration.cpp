#include "advisor/decide/algorithms/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "advisor/decide/algorithms/correction.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise {
namespace {

// The weight, in timings, that a fit gives to the scales that it starts from. Chosen by judgement: the
// uncalibrated model should give way to the first timing, while an algorithm's own scales should stay nearer
// to those of its collective.
constexpr double model_prior_weight = 0.02;
constexpr double collective_prior_weight = 0.25;

/// The least standard deviation between the log times of the default and of the same algorithm when it is
/// forced. They are timed in different runs, so it is set to the assumed noise of a timing.
constexpr double min_default_spread = 0.03;

struct Sample {
  const Timing* timing = nullptr;
  const Algorithm* algorithm = nullptr;
  Price price;

  bool is_default() const { return timing->algorithm == default_algorithm; }
  double residual(const Scales& scales) const { return std::log(timing->seconds / scales.seconds(price)); }
  auto case_key() const {
    return std::tuple(algorithm, timing->segment_bytes, timing->nodes, timing->tasks_per_node, timing->bytes);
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

std::optional<Sample> sample_of(Pricer& pricer, const Timing& timing) {
  const MpiLibrary* const library = find_mpi_library(timing.library);
  if (library == nullptr) return std::nullopt;
  const Algorithm* named = library->find_algorithm(timing.collective, timing.algorithm);
  if (named == nullptr ? timing.algorithm != default_algorithm : named->schedule == nullptr)
    return std::nullopt;

  // A timing does not tell its datatype. Where that decides a fallback, the time itself does.
  std::optional<Sample> nearest;
  for (const double element_bytes : {8, 4, 1}) {
    const Call call{pricer.ranks(), static_cast<double>(timing.bytes),
                    static_cast<double>(timing.segment_bytes), element_bytes};
    const Run run = library->run_of(timing.collective, named, call, pricer.nodes());
    const Sample sample{&timing, run.algorithm, pricer.price(run.schedule)};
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
    Pricer pricer(network, placement);
    for (const Timing* timing : group) {
      if (const auto sample = sample_of(pricer, *timing)) samples.push_back(*sample);
    }
  }
  std::ranges::sort(samples, {}, &Sample::timing);
  return samples;
}

/// Least squares on the logarithms, by Gauss-Newton steps.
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
      startup_weight += share * share;
      transfer_weight += (1 - share) * (1 - share);
      cross_weight += share * (1 - share);
      startup_gradient += share * residual;
      transfer_gradient += (1 - share) * residual;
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
    if (!sample.is_default()) named[sample.case_key()] = sample.residual({});
  }
  double squares = min_default_spread * min_default_spread;
  double count = 1;
  for (const Sample& sample : samples) {
    const auto same_case = named.find(sample.case_key());
    if (!sample.is_default() || same_case == named.end()) continue;
    squares += std::pow(sample.residual({}) - same_case->second, 2);
    ++count;
  }
  return std::max(min_default_spread, std::sqrt(squares / count));
}

/// Each case once, newest first, by the median of its three newest timings.
std::vector<Sample> without_repeats(const std::vector<Sample>& samples) {
  std::map<std::pair<decltype(samples.front().case_key()), bool>, std::vector<Sample>> repeats;
  for (const Sample& sample : samples) {
    std::vector<Sample>& newest = repeats[{sample.case_key(), sample.is_default()}];
    if (newest.size() == 3) newest.erase(newest.begin());
    newest.push_back(sample);
  }
  std::vector<Sample> distinct;
  for (auto& [key, newest] : repeats) {
    // Of two, the faster: disturbances only ever add time.
    std::ranges::sort(newest, {}, [](const Sample& sample) { return sample.residual({}); });
    distinct.push_back(newest[(newest.size() - 1) / 2]);
  }
  std::ranges::sort(distinct, std::greater{}, &Sample::timing);
  return distinct;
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
    fit->scales_of_library[library] = fit_scales(of_library, {}, model_prior_weight);
    for (const auto& [collective, group] :
         grouped(of_library, [](const Sample& each) { return each.timing->collective; })) {
      Fit::Evidence& evidence = fit->evidence[{library, collective}];
      evidence.scales = fit_scales(group, fit->scales_of_library[library], model_prior_weight);
      evidence.default_spread = default_spread_of(group);
      for (const auto& [algorithm, own] : grouped(group, [](const Sample& each) { return each.algorithm; }))
        evidence.scales_of[algorithm] = fit_scales(own, evidence.scales, collective_prior_weight);
      for (const Sample& sample : group) {
        const Scales& own = evidence.scales_of[sample.algorithm];
        CallFeatures features{sample.algorithm, sample.timing->segment_bytes, sample.is_default(),
                              own.startup_share(sample.price)};
        features.locate(sample.timing->bytes, sample.timing->nodes, sample.timing->tasks_per_node);
        evidence.residuals.push_back({features, sample.residual(own)});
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
  if (!fit_) return Correction(min_default_spread);
  const auto evidence = fit_->evidence.find({library, collective});
  if (evidence == fit_->evidence.end()) return Correction(min_default_spread);

  CallFeatures step;
  step.locate(1, nodes, tasks_per_node);
  std::vector<Fit::Residual> nearest = evidence->second.residuals;
  std::ranges::stable_sort(nearest, {}, [&](const Fit::Residual& residual) {
    return std::abs(std::log(residual.features.nodes / step.nodes)) +
           std::abs(std::log(residual.features.tasks / step.tasks));
  });
  nearest.resize(std::min(nearest.size(), max_timings));

  Correction correction(evidence->second.default_spread);
  for (const Fit::Residual& residual : nearest) correction.observe(residual.features, residual.logarithm);
  correction.solve();
  return correction;
}

}  // namespace sadvise
