/* Times each collective as the program calls it and straight from the library, in alternating batches, so
 * that both meet the same load. It prints the collective, the size, and the mean microseconds of a call both
 * ways.
 *
 * usage: paired_calls COLLECTIVE[,COLLECTIVE...] CALLS BYTES... */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define COLLECTIVES(EACH) \
  EACH(Bcast)             \
  EACH(Reduce) EACH(Allreduce) EACH(Allgather) EACH(Alltoall) EACH(Gather) EACH(Scatter) EACH(Reduce_scatter)
#define DECLARE(name) static __typeof__(MPI_##name)* current_##name;
COLLECTIVES(DECLARE)

static void use_functions_of(void* library) {
#define BIND(name) *(void**)&current_##name = dlsym(library, "MPI_" #name);
  COLLECTIVES(BIND)
}

/* NOLINTBEGIN(readability-identifier-naming) */
#define MPI_Bcast current_Bcast
#define MPI_Reduce current_Reduce
#define MPI_Allreduce current_Allreduce
#define MPI_Allgather current_Allgather
#define MPI_Alltoall current_Alltoall
#define MPI_Gather current_Gather
#define MPI_Scatter current_Scatter
#define MPI_Reduce_scatter current_Reduce_scatter
/* NOLINTEND(readability-identifier-naming) */
#include "one_call.h"

enum { batches = 60 };

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  void* const sources[] = {dlopen("libmpi.so.40", RTLD_LAZY), dlopen(NULL, RTLD_LAZY)};
  const long calls = strtol(argv[2], NULL, 10) / batches;
  for (const char* name = strtok(argv[1], ","); name != NULL; name = strtok(NULL, ",")) {
    const int has_blocks = strstr(name, "gather") || strstr(name, "scatter") || strstr(name, "toall");
    for (int argument = 3; argument < argc; ++argument) {
      long bytes = strtol(argv[argument], NULL, 10);
      if (has_blocks && bytes < 8L * ranks) bytes = 8L * ranks;
      double* const data = calloc(2, bytes);
      double seconds[2] = {0, 0};
      for (int batch = -2; batch < 2 * batches; ++batch) {
        const int side = batch < 0 ? 0 : (batch + batch / 2) % 2;
        use_functions_of(sources[side]);
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        for (long call = 0; call < calls; ++call)
          call_collective(name, bytes, data, data + bytes / 8, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        if (batch >= 0) seconds[side] += (MPI_Wtime() - start) / (double)(calls * batches);
      }
      if (rank == 0) printf("%s %ld %.4f %.4f\n", name, bytes, seconds[0] * 1e6, seconds[1] * 1e6);
      free(data);
    }
  }
  return MPI_Finalize();
}
