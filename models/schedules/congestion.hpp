#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/network/graph/network.hpp"
#include "models/network/queueing/wormhole.hpp"

namespace sadvise {

/// For each link, how many flows of other jobs compete for it on average. Empty means a quiet network.
using BackgroundLoad = std::span<const double>;

/// What other traffic does to a job's, by the network's CongestionModel. It refers to the background load,
/// which must outlive it.
class Congestion {
 public:
  Congestion(const Network& network, BackgroundLoad background);

  /// By link, for adding up along routes. Empty with fair sharing, and on a quiet network.
  std::span<const Contention> contention() const { return contention_; }

  /// How many times longer a message takes on a link than it would alone. `own_flows` is the job's load on
  /// the link, counted in messages of the round's largest size. Every flow gets an equal part of the link at
  /// best; `queueing` is the slowdown by the contention on the round's worst route.
  double slowdown(LinkId link, double own_flows, double queueing) const {
    if (background_.empty()) return own_flows;
    return own_flows + std::max(background_[link], std::min(own_flows, 1.0) * (queueing - 1));
  }

 private:
  BackgroundLoad background_;
  std::vector<Contention> contention_;
};

}  // namespace sadvise
