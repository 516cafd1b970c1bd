// Runs in SimGrid: the preload's own broadcast code under a table, or with the table "none" the simulator's
// MPI_Bcast. It prints each size, the simulated seconds, and who carried the call.
//
// usage: simulated_bcast TABLE BYTES...

#include <mpi.h>

#include <cstdio>
#include <memory>

#include "plugin/mpi/call_chooser.hpp"

#ifndef SMPI_SHARED_MALLOC
#define SMPI_SHARED_MALLOC std::malloc
#endif

namespace {

using namespace sadvise::preload;

template <class Function, class Theirs>
void bind(Function*& ours, Theirs* theirs) {
  ours = reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(theirs));
}

/// SimGrid's handles are pointers too.
Mpi simulated_library() {
  Mpi mpi{.world = reinterpret_cast<Handle>(MPI_COMM_WORLD),
          .byte = reinterpret_cast<Handle>(MPI_BYTE),
          .int64 = reinterpret_cast<Handle>(MPI_INT64_T),
          .maximum = reinterpret_cast<Handle>(MPI_MAX),
          .in_place = reinterpret_cast<Handle>(MPI_IN_PLACE),
          .no_status = reinterpret_cast<Handle>(MPI_STATUS_IGNORE),
          .named_combiner = MPI_COMBINER_NAMED};
  bind(mpi.get_processor_name, MPI_Get_processor_name);
  bind(mpi.comm_rank, MPI_Comm_rank);
  bind(mpi.comm_size, MPI_Comm_size);
  bind(mpi.comm_test_inter, MPI_Comm_test_inter);
  bind(mpi.type_size_x, MPI_Type_size_x);
  bind(mpi.type_get_extent_x, MPI_Type_get_extent);
  bind(mpi.type_get_true_extent_x, MPI_Type_get_true_extent);
  bind(mpi.type_get_envelope, MPI_Type_get_envelope);
  bind(mpi.isend, MPI_Isend);
  bind(mpi.issend, MPI_Issend);
  bind(mpi.irecv, MPI_Irecv);
  bind(mpi.wait, MPI_Wait);
  bind(mpi.allreduce, MPI_Allreduce);
  bind(mpi.allgather, MPI_Allgather);
  return mpi;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::unique_ptr<ProcessState> process(new ProcessState{simulated_library()});
  MPI_Comm own_world = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &own_world);
  process->own_world = reinterpret_cast<Handle>(own_world);
  MPI_Comm_size(MPI_COMM_WORLD, &process->world_size);
  process->rules.read(argv[1], "simgrid");
  CallChooser chooser(*process, process->mpi.world, rank, process->world_size);
  // The simulated ranks are one process, and no data is really copied.
  static void* const buffer = SMPI_SHARED_MALLOC(std::strtol(argv[argc - 1], nullptr, 10));
  const auto broadcast = [&](std::int64_t bytes) {
    bool is_ours = true;
    const auto library = [&] {
      is_ours = false;
      return MPI_Bcast(buffer, static_cast<int>(bytes), MPI_BYTE, 0, MPI_COMM_WORLD);
    };
    CollectiveCall call(sadvise::Collective::bcast, process->mpi.world, {},
                        {buffer, bytes, process->mpi.byte});
    call.bytes = bytes;
    call.operands = sadvise::Operands::data;
    chooser.may_replace(call) ? chooser.carry(call, LibraryCall(&library)) : library();
    return is_ours;
  };

  for (int index = 2; index < argc; ++index) {
    // A first call also pays for the survey of the communicator, and for a vote.
    if (index == 2 || process->rules.size() > 0) broadcast(std::strtol(argv[index], nullptr, 10));
    MPI_Barrier(MPI_COMM_WORLD);
    // The clock is the same on all ranks: from the last one's start to the last one's end.
    double times[2]{MPI_Wtime()};
    const bool is_ours = broadcast(std::strtol(argv[index], nullptr, 10));
    times[1] = MPI_Wtime();
    double latest[2]{};
    MPI_Reduce(times, latest, 2, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
      std::printf("%s %.9f %s\n", argv[index], latest[1] - latest[0], is_ours ? "preload" : "library");
  }
  return MPI_Finalize();
}
