#pragma once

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

/// The MPI libraries whose algorithms are known.
enum class Library { openmpi_4_1, openmpi_5_0, mpich_4_0, mpich_5_0 };
constexpr auto names_of(Library) {
  return std::array{"openmpi-4.1", "openmpi-5.0", "mpich-4.0", "mpich-5.0"};
}

constexpr bool is_openmpi(Library library) {
  return library == Library::openmpi_4_1 || library == Library::openmpi_5_0;
}

/// Stands for whichever algorithm the library picks by itself.
inline constexpr std::string_view default_algorithm = "default";

}  // namespace sadvise
