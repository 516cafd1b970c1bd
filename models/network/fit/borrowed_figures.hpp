#pragma once

#include "models/network/fit/fit_state.hpp"

// A part that was not measured gets the median of its measured peers.

namespace sadvise {

void borrow_host_figures(Cluster& cluster);

/// `configured` is the same cluster before any fit.
void borrow_link_figures(Cluster& cluster, const Cluster& configured, const FitState& state);

}  // namespace sadvise
