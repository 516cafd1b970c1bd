#pragma once

#include <map>
#include <string>
#include <vector>

#include "db/job_queries.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise::db {

/// `profile` is the parsed form of `lines`. Only a step's longest MPI run is kept, and only a job's sixteen
/// longest steps.
void save_profile(Database& database, JobRow job, const std::string& step, const Profile& profile,
                  const std::string& lines);

/// The lines of a job's profiles, by step.
std::map<std::string, std::string> load_profiles_of(Database& database, JobRow job);

/// A profile, with the fields that identify its workload.
struct StepProfile {
  std::string user;
  std::string job_name;
  std::string program;
  std::string words;
  std::uint32_t ranks = 0;
  std::string lines;
  /// Of its job.
  std::uint32_t nodes = 0;
};

/// Profiles are numbered as they arrive. 0 if there is none.
std::int64_t last_profile_number(Database& database);

/// Of those after that number, the newest of each kind of step, newest first, until their lines fill
/// `max_bytes`.
std::vector<StepProfile> load_newest_profiles(Database& database, std::int64_t after, std::size_t max_bytes);

/// Sums over the profiled steps of a job that has ended.
struct ProfiledTimes {
  JobRow job = 0;
  double job_seconds = 0;
  double run_seconds = 0;
  double mpi_seconds = 0;
  double least_mpi_seconds = 0;
};

/// Of the jobs with a profile after that number.
std::vector<ProfiledTimes> load_profiled_times(Database& database, std::int64_t after);

}  // namespace sadvise::db
