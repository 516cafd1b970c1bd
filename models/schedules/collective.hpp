#pragma once

#include <string>

#include "models/core/names.hpp"

namespace sadvise {

enum class Collective {
  bcast,
  reduce,
  allreduce,
  allgather,
  alltoall,
  reduce_scatter,
  gather,
  scatter,
  barrier
};
constexpr auto names_of(Collective) {
  return std::array{"bcast",          "reduce", "allreduce", "allgather", "alltoall",
                    "reduce_scatter", "gather", "scatter",   "barrier"};
}

inline constexpr std::array all_collectives{
    Collective::bcast,     Collective::reduce,   Collective::allreduce,
    Collective::allgather, Collective::alltoall, Collective::reduce_scatter,
    Collective::gather,    Collective::scatter,  Collective::barrier};

/// Its size counts a block for each rank.
constexpr bool has_blocks(Collective collective) {
  return collective != Collective::bcast && collective != Collective::reduce &&
         collective != Collective::allreduce && collective != Collective::barrier;
}

/// An MPI library's release as the configuration names it, such as "openmpi-4.1".
using LibraryName = std::string;

/// Stands for whichever algorithm the library picks by itself.
inline constexpr std::string_view default_algorithm = "default";

}  // namespace sadvise
