/* On two ranks: MPI 4's large-count forms, found at run time as a program for several libraries would. The
 * operation does not commute. With an argument, only a nonblocking reduction uses it. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>

#define FOUND(name, ...) (__extension__(int (*)(__VA_ARGS__)) dlsym(RTLD_DEFAULT, name))

static void keep_first(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  for (int index = 0; index < *count; ++index) ((int*)in_out)[index] = ((int*)in)[index];
}

int main(int argc, char** argv) {
  static int out[100];
  static int in[100];
  const int64_t counts[] = {10, 20};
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
  FOUND("MPI_Allreduce_c", void*, void*, int64_t, MPI_Datatype, MPI_Op, MPI_Comm)
  (out, in, 100, MPI_INT, first, MPI_COMM_WORLD);
  const int kept = in[0];
  FOUND("MPI_Reduce_scatter_c", void*, void*, const int64_t*, MPI_Datatype, MPI_Op, MPI_Comm)
  (out, in, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  const int sum = in[0];
  if (rank == 0) {
    FOUND("MPI_Send_c", void*, int64_t, MPI_Datatype, int, int, MPI_Comm)
    (out, 50, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(in, 50, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return kept != 5 || sum != 11;
}
