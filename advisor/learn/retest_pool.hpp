#pragma once

#include <vector>

#include "advisor/learn/model_store.hpp"
#include "models/network/fit/retest_plan.hpp"

namespace sadvise {

/// A pool of those among the nodes against which no evidence speaks. The model must have a network.
RetestPool pool_of_sound_nodes(const Model& model, std::vector<NodeId> idle, std::vector<NodeId> busy = {});

}  // namespace sadvise
