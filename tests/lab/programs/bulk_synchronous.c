/* Ranks compute and then sum their results, over and over. The lab's nodes share their processors, so a sleep
 * stands in for computing. It takes twice as long on the node SLOW_NODE and on the rank BUSY_RANK.
 *
 * usage: bulk_synchronous ROUNDS [SLOW_NODE [BUSY_RANK]] */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  enum { count = 4096, round_microseconds = 50000 };
  static double values[count];
  char node[MPI_MAX_PROCESSOR_NAME] = "";
  int length = 0;
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Get_processor_name(node, &length);
  if (argc < 2) MPI_Abort(MPI_COMM_WORLD, 2);
  const int slowness = argc > 2 && strcmp(node, argv[2]) == 0 ? 2 : 1;
  const int work = argc > 3 && rank == strtol(argv[3], NULL, 10) ? 2 : 1;

  for (long left = strtol(argv[1], NULL, 10); left > 0; --left) {
    usleep(slowness * work * round_microseconds);
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
