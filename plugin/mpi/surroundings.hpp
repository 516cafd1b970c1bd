#pragma once

#include <cstdint>

// What this process finds around it in MPI_Init.

namespace sadvise::preload {

/// Whether the node has an accelerator whose memory a program could hand to MPI.
bool has_gpu();

/// Whether the MPI library has started UCC, hcoll or SHARP, which may run collectives in the network.
bool offloads_collectives();

/// The most ranks that one rank may exchange messages with in a schedule. Over TCP each takes a descriptor,
/// and a library ends the job when there is none left.
std::int64_t max_connections();

/// Whether the program is to outlive a failed rank. Our schedules would not learn that it had revoked a
/// communicator.
bool tolerates_faults();

/// Differs between builds of this library. It is not negative.
std::int64_t own_build();

}  // namespace sadvise::preload
