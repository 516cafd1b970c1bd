#include "models/statistics/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sadvise {
namespace {

/// The chances of the further spreads before any run is seen, and how many runs they count for. Chosen by
/// judgement: most like runs agree within a few percent, and one in ten does other work.
constexpr auto prior_chances = std::to_array<float>({0.35, 0.35, 0.15, 0.07, 0.04, 0.04});
constexpr float runs_in_prior = 10;
/// Enough to settle the chances to about 1%, and they bound the time of a fit.
constexpr int learning_rounds = 6;
constexpr std::size_t max_learning_runs = 20'000;
/// Every severity that makes a time-out this likely explains it equally well, so that the search reports the
/// least of them.
constexpr float max_survival = 0.8;

/// Student's t with five degrees of freedom, since run times have heavier tails than a normal distribution.
float student_density(float deviation, float precision) {
  const float base = 1 + 0.2F * deviation * deviation * precision * precision;
  return 0.3796F * precision / (base * base * base);
}

float student_survival(float deviation, float precision) {
  const double root = deviation * precision / std::sqrt(5.0);
  const double base = 1 + root * root;
  return static_cast<float>(0.5 - (std::atan(root) + root / base * (1 + 2 / (3 * base))) / std::numbers::pi);
}

constexpr Evidence severity_sizes = [] {
  Evidence sizes{};
  for (std::size_t index = 0; index < severities.size(); ++index)
    sizes[index] = static_cast<float>(severities[index].size);
  return sizes;
}();

}  // namespace

Agreement::Agreement(const std::vector<Contrast>& contrasts, const std::vector<bool>& sound) {
  for (std::size_t spread = 0; spread < reference_spreads.size(); ++spread) {
    for (std::size_t further = 0; further < further_spreads.size(); ++further) {
      for (std::size_t severity = 0; severity < severities.size(); ++severity) {
        precisions_[spread][further][severity] =
            1 / std::hypot(reference_spreads[spread], further_spreads[further],
                           static_cast<float>(severities[severity].scale()));
      }
    }
  }
  chances_.fill(prior_chances);
  std::vector<const Contrast*> sample;
  for (std::size_t run = 0; run < contrasts.size(); run += 1 + contrasts.size() / max_learning_runs) {
    if (sound[run] && contrasts[run].has_reference() && !contrasts[run].is_cut_short)
      sample.push_back(&contrasts[run]);
  }
  for (int round = 0; round < learning_rounds; ++round) refine(sample);
}

std::size_t Agreement::class_of(const Reference& reference) {
  const float spread = reference_spreads[reference.spread];
  return 3 * std::size_t{reference.support} + (spread > 0.025F ? 1 : 0) + (spread > 0.1F ? 1 : 0);
}

void Agreement::refine(const std::vector<const Contrast*>& sample) {
  std::array<Chances, classes> counts{};
  for (const Contrast* contrast : sample) {
    std::array<Chances, std::tuple_size_v<decltype(contrast->references)>> joint{};
    float total = 0;
    for (std::size_t index = 0; index < joint.size() && contrast->references[index].share > 0; ++index) {
      const Reference& reference = contrast->references[index];
      for (std::size_t further = 0; further < further_spreads.size(); ++further) {
        joint[index][further] = reference.share * chances_[class_of(reference)][further] *
                                student_density(reference.offset, precisions_[reference.spread][further][0]);
        total += joint[index][further];
      }
    }
    for (std::size_t index = 0; index < joint.size(); ++index) {
      for (std::size_t further = 0; further < further_spreads.size(); ++further)
        counts[class_of(contrast->references[index])][further] +=
            contrast->weight * joint[index][further] / total;
    }
  }
  for (std::size_t each = 0; each < classes; ++each) {
    const float runs = std::accumulate(counts[each].begin(), counts[each].end(), runs_in_prior);
    for (std::size_t further = 0; further < further_spreads.size(); ++further)
      chances_[each][further] = (counts[each][further] + runs_in_prior * prior_chances[further]) / runs;
  }
}

template <float (*Likelihood)(float, float)>
Evidence Agreement::mixture(const Reference& reference) const {
  Evidence sums{};
  for (std::size_t further = 0; further < further_spreads.size(); ++further) {
    const float chance = chances_[class_of(reference)][further];
    const Evidence& precisions = precisions_[reference.spread][further];
    for (std::size_t severity = 0; severity < severities.size(); ++severity)
      sums[severity] +=
          chance * Likelihood(reference.offset - severity_sizes[severity], precisions[severity]);
  }
  return sums;
}

Evidence Agreement::evidence_of(const Contrast& contrast) const {
  if (!contrast.has_reference()) return {};
  Evidence likelihoods{};
  for (const Reference& reference : contrast.references) {
    if (reference.share == 0) break;
    const Evidence own =
        contrast.is_cut_short ? mixture<student_survival>(reference) : mixture<student_density>(reference);
    for (std::size_t severity = 0; severity < severities.size(); ++severity)
      likelihoods[severity] += reference.share / 255.0F * own[severity];
  }
  if (contrast.is_cut_short) {
    for (float& each : likelihoods)
      each = std::lerp(std::clamp(each, 0.0F, max_survival), 1.0F, contrast.timeout_rate);
  }
  Evidence evidence{};
  for (std::size_t severity = 1; severity < severities.size(); ++severity) {
    const auto share = static_cast<float>(severities[severity].share_of_runs);
    evidence[severity] =
        contrast.weight * std::log(1 - share + share * likelihoods[severity] / likelihoods[0]);
  }
  return evidence;
}

Estimate Agreement::offset_of(const Contrast& contrast, std::size_t severity) const {
  const Reference* best = contrast.references.data();
  float highest = 0;
  for (const Reference& reference : contrast.references) {
    if (contrast.references[1].share == 0 || contrast.is_cut_short || reference.share == 0) break;
    const float fit = reference.share * mixture<student_density>(reference)[severity];
    if (fit <= highest) continue;
    highest = fit;
    best = &reference;
  }
  // The deviation of the one bell that is as high in the middle as the mixture.
  float precision = 0;
  for (std::size_t further = 0; further < further_spreads.size(); ++further)
    precision += chances_[class_of(*best)][further] * precisions_[best->spread][further][0];
  return {best->offset, 1 / precision};
}

}  // namespace sadvise
