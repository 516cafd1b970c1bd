// Prints how many ranks MPI believes to share rank 0's node, and the bits of a sum of doubles. Its only
// collective is the allreduce, so that another rank order cannot slow it.

#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int mates = 0;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &mates);
  double sum = 1.0 / (3 + 7 * rank);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d ranks on my node, sum %a\n", mates, sum);
  fflush(stdout);
  return MPI_Finalize();
}
