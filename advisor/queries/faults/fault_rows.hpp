#pragma once

#include <string>
#include <vector>

#include "advisor/learn/model_store.hpp"
#include "advisor/protocol/faults.hpp"

namespace sadvise::queries {

protocol::FaultBrief brief_of(const Finding& fault);

/// The worst first.
std::vector<protocol::FaultBrief> lasting_faults(const Model& model);

/// With the runs of `log` that each has hurt, which takes a pass over it.
std::vector<protocol::FaultRow> fault_rows(const Model& model, const RunLog& log,
                                           const protocol::ListFaults& request);

}  // namespace sadvise::queries
