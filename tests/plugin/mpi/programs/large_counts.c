/* On two ranks: MPI 4's large-count forms, found by weak references as a program for several libraries would.
 * The operation does not commute. With an argument, only a nonblocking reduction uses it. */
#include <mpi.h>

#if MPI_VERSION < 4
#define WEAK __attribute__((weak))
// NOLINTBEGIN(readability-identifier-naming)
WEAK int MPI_Allreduce_c(const void*, void*, MPI_Count, MPI_Datatype, MPI_Op, MPI_Comm);
WEAK int MPI_Reduce_scatter_c(const void*, void*, const MPI_Count*, MPI_Datatype, MPI_Op, MPI_Comm);
WEAK int MPI_Send_c(const void*, MPI_Count, MPI_Datatype, int, int, MPI_Comm);
// NOLINTEND(readability-identifier-naming)
#endif

static void keep_first(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  for (int index = 0; index < *count; ++index) ((int*)in_out)[index] = ((int*)in)[index];
}

int main(int argc, char** argv) {
  static int out[100];
  static int in[100];
  const MPI_Count counts[] = {10, 20};
  int rank = 0;
  MPI_Op first;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Op_create(keep_first, 0, &first);
  out[0] = out[10] = 5 + rank;
  if (argc > 1) {
    MPI_Request request;
    MPI_Iallreduce(out, in, 100, MPI_INT, first, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
  }
  MPI_Allreduce_c(out, in, 100, MPI_INT, first, MPI_COMM_WORLD);
  const int kept = in[0];
  MPI_Reduce_scatter_c(out, in, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  const int sum = in[0];
  if (rank == 0) {
    MPI_Send_c(out, 50, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(in, 50, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return kept != 5 || sum != 11;
}
