/* Prints, for each size, the seconds that the slowest rank spends in one call: the least of three.
 *
 * usage: time_calls COLLECTIVE BYTES... */
#include <stdio.h>

#include "one_call.h"

int main(int argc, char** argv) {
  enum { CALLS = 3 };
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int argument = 2; argument < argc; ++argument) {
    const long bytes = strtol(argv[argument], NULL, 10);
    double* in = calloc(bytes + 1, 1);
    double* out = calloc(bytes + 1, 1);
    double seconds[CALLS];
    for (int call = 0; call < CALLS; ++call) {
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      call_collective(argv[1], bytes, in, out, MPI_COMM_WORLD);
      seconds[call] = MPI_Wtime() - start;
    }
    double slowest[CALLS];
    MPI_Allreduce(seconds, slowest, CALLS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int call = 1; call < CALLS; ++call)
      slowest[0] = slowest[call] < slowest[0] ? slowest[call] : slowest[0];
    if (rank == 0) printf("%.9f\n", slowest[0]);
    free(in);
    free(out);
  }
  MPI_Finalize();
  return 0;
}
