/* Broadcasts 62.5 MiB in as many calls as its argument says, and prints by how many MiB rank 1's peak memory
 * has grown meanwhile. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { count = 1000 << 14 };

static long peak_mebibytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

int main(int argc, char** argv) {
  static int values[count];
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int count_per_call = count / (int)strtol(argv[1], NULL, 10);
  for (int index = 0; index < count; ++index) values[index] = index;
  MPI_Barrier(MPI_COMM_WORLD);
  const long before = peak_mebibytes();
  for (int first = 0; first < count; first += count_per_call) {
    MPI_Bcast(values + first, count_per_call, MPI_INT, 0, MPI_COMM_WORLD);
    /* The ranks agree on small broadcasts only in such calls. */
    if (first / count_per_call < 12) MPI_Barrier(MPI_COMM_WORLD);
  }
  if (rank == 1) printf("%ld\n", peak_mebibytes() - before);
  return MPI_Finalize();
}
