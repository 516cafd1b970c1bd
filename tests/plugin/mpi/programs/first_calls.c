/* Starts with each kind of call that could match a message of the preload's, where only some ranks have it.
 */
#include <mpi.h>

static int rank;

static void expect(int value, int expected) {
  if (value != expected) MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  static int values[4096];
  int ranks = 0;
  int heard = -1;
  MPI_Request request;
  MPI_Comm copy;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  MPI_Irecv(&heard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  values[0] = rank + 42;
  MPI_Bcast(values, 4096, MPI_INT, 0, MPI_COMM_WORLD);
  expect(values[0], 42);
  MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect(heard, (rank + ranks - 1) % ranks);

  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &heard, MPI_STATUS_IGNORE);
  expect(heard, 0);
  MPI_Iallreduce(&rank, &heard, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect(heard, ranks - 1);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_free(&copy);

  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  expect(handler == MPI_ERRORS_ARE_FATAL, 1);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  expect(MPI_Send(&rank, 1, MPI_INT, 0, -7, MPI_COMM_WORLD) == MPI_SUCCESS, 0);
  return MPI_Finalize();
}
