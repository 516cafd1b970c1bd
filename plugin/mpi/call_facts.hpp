#pragma once

#include "plugin/mpi/call.hpp"

namespace sadvise::preload {

/// What the profile notes of a call's arguments.
struct CallOddities {
  bool has_derived_type = false;
  bool does_not_commute = false;
};

/// Fills in the part of `call` that follows from its arguments, on a communicator of `size` ranks. It reads
/// only those that count on this rank.
CallOddities work_out(const Mpi& mpi, CollectiveCall& call, int rank, int size);

/// The bytes in `count` elements. With a count of 0, the type is not looked at.
std::int64_t cached_bytes_of(const Mpi& mpi, std::int64_t count, Handle type);

}  // namespace sadvise::preload
