#pragma once

#include <functional>
#include <span>

namespace sadvise {

/// For each link, how many flows of other jobs compete for it on average. Empty means a quiet network.
using BackgroundLoad = std::span<const double>;

/// How many times longer a message takes on a link than it would alone. `own_flows` is the job's load on the
/// link, counted in messages of the round's largest size.
using Congestion = std::function<double(double own_flows, double background_flows)>;

/// Every flow gets an equal part of the link.
inline double fair_sharing(double own_flows, double background_flows) { return own_flows + background_flows; }

}  // namespace sadvise
