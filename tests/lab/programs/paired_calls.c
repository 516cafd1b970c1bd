/* Times each collective as the program calls it and straight from the library, in alternating batches, so
 * that both meet the same load. It prints the collective, the size, and the mean microseconds of a call both
 * ways.
 *
 * usage: paired_calls COLLECTIVE CALLS BYTES...
 * CALLS is a multiple of 60. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define COLLECTIVES(EACH) \
  EACH(Bcast)             \
  EACH(Reduce) EACH(Allreduce) EACH(Allgather) EACH(Alltoall) EACH(Gather) EACH(Scatter) EACH(Reduce_scatter)
#define DECLARE(name) static __typeof__(MPI_##name)* current_##name;
COLLECTIVES(DECLARE)

/* A program that holds a collective's whole name would go without the preload, since its ranks might not all
 * call through the library's handle at once. Here they do. */
static void* find_collective(void* library, const char* short_name) {
  char name[32];
  (void)snprintf(name, sizeof name, "MPI_%s", short_name);
  return dlsym(library, name);
}

static void use_functions_of(void* library) {
#define BIND(name) *(void**)&current_##name = find_collective(library, #name);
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

/* Adds each way's mean time for a call to `seconds`. The first two batches only warm up. */
static void time_both_ways(const char* name, long bytes, long calls, double seconds[2]) {
  void* const sources[] = {dlopen("libmpi.so.40", RTLD_LAZY), dlopen(NULL, RTLD_LAZY)};
  double* const data = calloc(2, bytes);
  for (int batch = -2; batch < 2 * batches; ++batch) {
    const int side = batch < 0 ? 0 : (batch + batch / 2) % 2;
    use_functions_of(sources[side]);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (long call = 0; call < calls / batches; ++call)
      call_collective(name, bytes, data, data + bytes / 8, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (batch >= 0) seconds[side] += (MPI_Wtime() - start) / (double)calls;
  }
  free(data);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* const name = argv[1];
  const int has_blocks = strstr(name, "gather") || strstr(name, "scatter") || strstr(name, "toall");
  for (int argument = 3; argument < argc; ++argument) {
    long bytes = strtol(argv[argument], NULL, 10);
    if (has_blocks && bytes < 8L * ranks) bytes = 8L * ranks;
    double seconds[2] = {0, 0};
    time_both_ways(name, bytes, strtol(argv[2], NULL, 10), seconds);
    if (rank == 0) printf("%s %ld %.4f %.4f\n", name, bytes, seconds[0] * 1e6, seconds[1] * 1e6);
  }
  return MPI_Finalize();
}
