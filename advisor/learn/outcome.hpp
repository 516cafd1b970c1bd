#pragma once

#include "models/core/records.hpp"
#include "models/statistics/history.hpp"

namespace sadvise {

/// The job's steps with what they really got, where the stored records have what was sent to them.
std::vector<StepRecord> steps_as_they_ran(const JobRecord& job);

/// What the suspect tier did for the job. The stored record says whether the tier stood in its partition.
std::optional<Advice> tier_outcome(const JobRecord& job);

/// Its nodes were leased, and Slurm really gave it those.
bool was_steered(const JobRecord& job);

/// In any order.
bool has_same_nodes(const std::string& hostlist, const std::string& other);

/// The selector was connected when the job was submitted or started.
bool had_selector(const JobRecord& job);

/// Why its nodes were or were not chosen, also where nobody asked.
Reason placement_reason(const JobRecord& job);

/// Slurm counts whole seconds, so a job that was one step of srun gets that step's finer time.
std::optional<double> run_seconds(const JobRecord& job);

/// The program plays no part, since sacct does not know it.
WorkloadKey workload_of(const JobRecord& job);

/// Nothing for a job that has not run and ended, and for sadvise's own.
std::optional<RunRecord> run_of(const JobRecord& job);

/// Fills in the run time that history expects of a job that has just started.
void predict_run_time(JobRecord& job, const History& history);

/// The names under which advice is put on trial.
inline const std::string order_change = "rank order";
std::string hint_change(std::string_view collective);

}  // namespace sadvise
