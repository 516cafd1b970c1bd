/* An ordinary MPI program that knows nothing of sadvise: it repeats one collective, checks the result, and
 * prints the median time of a call.
 *
 * usage: collective allreduce|allgather|bcast BYTES [REPEATS]
 * BYTES is the largest buffer that a rank holds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int ascending(const void* left, const void* right) {
  const double difference = *(const double*)left - *(const double*)right;
  return (difference > 0) - (difference < 0);
}

/* Runs the collective once, and returns the number of wrong values. */
static int run_once(const char* name, int count, int rank, int ranks, int* input, int* output) {
  int wrong = 0;
  for (int index = 0; index < count; ++index) input[index] = index + rank;
  if (strcmp(name, "allreduce") == 0) {
    MPI_Allreduce(input, output, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int index = 0; index < count; ++index)
      wrong += output[index] != index * ranks + ranks * (ranks - 1) / 2;
  } else if (strcmp(name, "allgather") == 0) {
    const int block = count / ranks;
    MPI_Allgather(input, block, MPI_INT, output, block, MPI_INT, MPI_COMM_WORLD);
    for (int index = 0; index < block * ranks; ++index)
      wrong += output[index] != index % block + index / block;
  } else if (strcmp(name, "bcast") == 0) {
    MPI_Bcast(input, count, MPI_INT, 0, MPI_COMM_WORLD);
    for (int index = 0; index < count; ++index) wrong += input[index] != index;
  } else {
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  return wrong;
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  /* While slurmstepd starts a plain user's tasks, its PMIx thread runs under that user's id too. A message
   * from a quicker node that arrives just then fails MUNGE's check, and the job prints errors or hangs. */
  if (getuid() != 0) usleep(500000);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc < 3) MPI_Abort(MPI_COMM_WORLD, 2);
  const int count = (int)(strtol(argv[2], NULL, 10) / (long)sizeof(int));
  const int repeats = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 5;
  int* input = calloc(count + 1, sizeof(int));
  int* output = calloc(count + 1, sizeof(int));
  double* seconds = calloc(repeats, sizeof(double));

  for (int repeat = 0; repeat < repeats; ++repeat) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    if (run_once(argv[1], count, rank, ranks, input, output) > 0) {
      fprintf(stderr, "rank %d got a wrong result\n", rank);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
    seconds[repeat] = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, seconds, repeats, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  qsort(seconds, repeats, sizeof(double), ascending);
  if (rank == 0) {
    printf("%s of %s bytes on %d ranks: %.1f ms\n", argv[1], argv[2], ranks, seconds[repeats / 2] * 1e3);
    fflush(stdout);
  }
  free(seconds);
  free(output);
  free(input);
  MPI_Finalize();
  return 0;
}
