/* A program with a pattern that nothing outside it can see: ranks with an even number of set bits pass
 * messages round one ring, and the others round another. It prints how long that took.
 *
 * usage: neighbours BYTES REPEATS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int next_in_ring(int rank, int ranks, int step) {
  int other = rank;
  do other = (other + step + ranks) % ranks;
  while (__builtin_parity(other) != __builtin_parity(rank));
  return other;
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc != 3) MPI_Abort(MPI_COMM_WORLD, 2);
  const int bytes = (int)strtol(argv[1], NULL, 10);
  char* const buffer = calloc(2, bytes);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (long left = strtol(argv[2], NULL, 10); left > 0; --left) {
    MPI_Sendrecv(buffer, bytes, MPI_BYTE, next_in_ring(rank, ranks, 1), 0, buffer + bytes, bytes, MPI_BYTE,
                 next_in_ring(rank, ranks, -1), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) printf("exchanges on %d ranks: %.1f ms\n", ranks, (MPI_Wtime() - start) * 1e3);
  free(buffer);
  return MPI_Finalize();
}
