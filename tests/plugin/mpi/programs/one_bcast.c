/* One broadcast of 100,000 numbers from rank 1. Its namesakes in Fortran and Python can join the same job. */
#include <mpi.h>

enum { count = 100000 };

int main(int argc, char** argv) {
  static int values[count];
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int index = 0; rank == 1 && index < count; ++index) values[index] = index;
  MPI_Bcast(values, count, MPI_INT, 1, MPI_COMM_WORLD);
  for (int index = 0; index < count; ++index) {
    if (values[index] != index) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}
