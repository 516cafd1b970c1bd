#pragma once

#include <string>

#include "models/schedules/profile.hpp"

namespace sadvise {

/// Reads what libsadvise-mpi.so reports. Times are in nanoseconds, and counts are sums over the ranks:
///
///     run RANKS LONGEST_RUN TIME_IN_MPI LEAST_TIME_IN_MPI BYTES_SENT REPLACED_BROADCASTS
///     odd OPERATIONS_MADE_OR_USED_THAT_DO_NOT_COMMUTE CALLS_WITH_OTHER_THAN_PREDEFINED_DATATYPES
///     all COLLECTIVE CALLS BYTES TIME      on communicators of all ranks
///     part COLLECTIVE CALLS BYTES TIME     on smaller ones
///     peer FROM TO BYTES
///     library NAME
///     own COLLECTIVE CANDIDATE CALLS       carried by a schedule of the preload's
///     timed COLLECTIVE CANDIDATE|default SEGMENT_BYTES NODES BYTES TIME...     the calls of one trial
///     node RANKS MEAN_TIME_OUTSIDE_MPI INCOMING_BYTES INCOMING_TIME NAME      see NodeTime
///
/// `run` comes first. Lines of other kinds are a later release's, and are skipped. Anything else is an Error.
Profile read_profile(const std::string& lines);

}  // namespace sadvise
