#include "models/network/queueing/wormhole.hpp"

#include <algorithm>
#include <cmath>

namespace sadvise {
namespace {

/// With random arrivals a queue grows without bound as its link fills. Real jobs wait for their own messages,
/// so the utilisation is capped here, at a value chosen by judgement. Above it, only fair sharing makes a
/// busier link slower.
constexpr double max_utilisation = 0.8;

}  // namespace

Contention::Contention(double utilisation, double width) {
  // A link as fast as `width` adapters slows this message only when that many others are on it.
  const double crowded = std::pow(std::min(utilisation, max_utilisation), std::max(width, 1.0));
  double at_least = crowded;
  for (double& log_at_most : log_at_most_) {
    log_at_most = std::log1p(-at_least);
    at_least *= crowded;
  }
  wait_ = at_least / (2 * (1 - crowded));  // M/D/1, once all channels are taken
}

void Contention::add(const Contention& link, double share) {
  for (std::size_t others = 0; others < log_at_most_.size(); ++others)
    log_at_most_[others] += share * link.log_at_most_[others];
  wait_ += share * link.wait_;
}

double Contention::slowdown() const {
  double sharers = 1;
  for (const double log_at_most : log_at_most_) sharers -= std::expm1(log_at_most);
  return sharers + wait_;
}

}  // namespace sadvise
