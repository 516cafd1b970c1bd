#pragma once

#include <vector>

#include "models/core/records.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise::jobs {

/// Makes a step's hints those that its profile shows to have been used. A batch script's several profiles add
/// up.
void note_used_choices(StepRecord& step, const Profile& profile);

/// The profile's timings, with their nodes. None unless they are of the library, the ranks and the nodes that
/// the step is known to have had, and those nodes are the job's.
std::vector<Timing> timings_of(const JobRecord& job, const StepRecord& step, const Profile& profile);

}  // namespace sadvise::jobs
