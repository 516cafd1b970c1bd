#pragma once

#include <vector>

#include "advisor/jobs/job_service.hpp"
#include "advisor/protocol/operations.hpp"

// What `doctor` says of Slurm's release and of the site's settings.

namespace sadvise::daemon {

/// For a daemon that has no snapshot.
protocol::Check check_unread_slurm(const jobs::JobService& service);

/// One for each setting that stands in the way, or else one that says that all is well.
std::vector<protocol::Check> check_slurm(const Snapshot& snapshot, const Config& config, bool has_selector,
                                         Clock::duration reading_period);

}  // namespace sadvise::daemon
