#pragma once

#include <cstdint>

#include "models/core/snapshot.hpp"

// slurmctld passes a question about a step's layout on to the job's step manager, if it has one.

namespace sadvise {

/// A leaking step manager is asked only about this many steps, the job's first.
constexpr std::uint32_t max_steps_asked_of_leaking_manager = 100;

/// `job` is null if it is newer than the snapshot. It is then taken to have the worst that it could.
inline StepManager step_manager_of(const SlurmJob* job, const Snapshot& snapshot) {
  if (job != nullptr) return job->step_manager;
  return snapshot.step_management == StepManagement::no_job ? StepManager::none : StepManager::leaking;
}

/// slurmctld and slurmd log a question that they refuse as a security violation.
inline bool may_ask_for_layout(const Snapshot& snapshot, StepManager manager, std::uint32_t step) {
  if (snapshot.jobs_hidden) return false;
  if (manager == StepManager::none) return true;
  return !snapshot.nodes_refuse_questions &&
         (manager == StepManager::sound || step < max_steps_asked_of_leaking_manager);
}

}  // namespace sadvise
