#pragma once

#include "plugin/mpi/process_state.hpp"
#include "plugin/mpi/profile_counters.hpp"

namespace sadvise::preload {

/// Collective over all ranks. Rank 0 gathers the profile, in the lines that read_profile takes, and
/// hands it to the plugin's helper. It has under 1 MB whatever the number of ranks.
void report(const ProcessState& process, ProfileCounters& counters, const Map<std::int64_t>& bytes_by_rank,
            std::int64_t run_nanoseconds);

/// Rank 0 tells the daemon that other ranks lack this library, so that later jobs need not wait for them.
/// Where the user has asked for it, the cause is more likely a wrapper than a node, and nothing is told.
void report_missing_preload(const Mpi& mpi);

}  // namespace sadvise::preload
