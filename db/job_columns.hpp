#pragma once

#include <string>

namespace sadvise::db {

/// What Slurm says of a job, in the order in which it is written and read.
inline const std::string job_columns =
    "cluster, id, submitted_at, restarts, name, user, account, partition, state, started_at, "
    "elapsed_seconds, time_limit_seconds, nodes, node_count, tasks, imported, raw_id, cpus";

}  // namespace sadvise::db
