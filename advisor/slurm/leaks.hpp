#pragma once

#include <slurm/slurm.h>

// libslurm's functions that free a table miss some strings of each record, and which ones differs by release.
// A daemon that reads the tables every second would lose gigabytes a day. We use none of those strings, so
// they are freed as soon as a table has arrived.

namespace sadvise::slurm {

void free_leaked_strings(job_info_msg_t& jobs);
void free_leaked_strings(node_info_msg_t& nodes);
void free_leaked_strings(partition_info_msg_t& partitions);

}  // namespace sadvise::slurm
