#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "db/fitted_history_queries.hpp"
#include "db/profile_queries.hpp"
#include "models/core/finding.hpp"
#include "models/statistics/attribution.hpp"
#include "models/statistics/interval.hpp"

namespace sadvise {

/// What the preload has reported of past steps.
class Profiles {
 public:
  struct Entry {
    std::string tag;
    db::StepProfile step;
  };

  /// By user, newest first. They stay text until a step needs one.
  std::map<std::string, std::vector<Entry>> newest;
  /// The state of the database when they were read.
  db::JobsPosition position;
  std::int64_t last_number = 0;
};

/// From the `count` latest profiles. With `earlier`, which may be null, only the news are read.
std::shared_ptr<const Profiles> load_profiles(db::Database& database, const Profiles* earlier,
                                              std::int64_t count);

/// By job, for those of the `count` latest profiles: the share of its time that went into communication.
std::map<std::int64_t, Interval> load_mpi_shares(db::Database& database, std::size_t count);

/// By step.
using JobProfiles = std::map<std::string, Profile>;
JobProfiles load_job_profiles(db::Database& database, db::JobRow job);

/// The faults that show between the nodes of single runs. `cluster` may be null.
std::vector<Finding> load_straggler_findings(db::Database& database, const Cluster* cluster,
                                             const Resets& resets);

}  // namespace sadvise
