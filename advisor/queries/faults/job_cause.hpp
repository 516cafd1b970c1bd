#pragma once

#include "advisor/learn/model_store.hpp"
#include "advisor/learn/profiles.hpp"
#include "advisor/protocol/faults.hpp"
#include "models/core/records.hpp"

namespace sadvise::queries {

/// For a job that has started, whether or not history has learned from it yet.
protocol::JobCause find_cause(const JobRecord& job, const JobProfiles& profiles, const Model& model);

/// Adds what any evidence says to a comparison that was made from run times alone.
void add_faults(const protocol::JobCause& cause, const protocol::JobCause& other, Comparison& comparison);

}  // namespace sadvise::queries
