#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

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
  /// By job: the share of its time that went into communication, for HistoryOptions.
  std::map<std::int64_t, Interval> mpi_shares;
};

std::shared_ptr<const Profiles> load_profiles(db::Database& database);

/// By step.
using JobProfiles = std::map<std::string, Profile>;
JobProfiles load_job_profiles(db::Database& database, db::JobRow job);

/// The faults that show between the nodes of single runs. `cluster` may be null.
std::vector<Finding> load_straggler_findings(db::Database& database, const Cluster* cluster,
                                             const Resets& resets);

}  // namespace sadvise
