/* Calls on three ranks whose profile is known. With an argument, one reduction does not commute and one
 * datatype is derived. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

static void keep_first(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  for (int index = 0; index < *count; ++index) ((char*)in_out)[index] = ((char*)in)[index];
}

int main(int argc, char** argv) {
  static int out[3000];
  static int in[3000];
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  /* 4,000 bytes from world rank 2 to 0, under other numbers. */
  MPI_Comm backward;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backward);
  if (rank == 2) MPI_Send(out, 1000, MPI_INT, 2, 0, backward);
  if (rank == 0) MPI_Recv(in, 1000, MPI_INT, 0, 0, backward, MPI_STATUS_IGNORE);
  MPI_Comm_free(&backward);
  MPI_Send(out, 1000, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);

  /* 3 x 40 bytes from 0 to 1, and 8 each way between 1 and 2. */
  if (rank < 2) {
    MPI_Request request;
    rank == 0 ? MPI_Send_init(out, 10, MPI_INT, 1, 0, MPI_COMM_WORLD, &request)
              : MPI_Recv_init(in, 10, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    for (int turn = 0; turn < 3; ++turn) {
      MPI_Startall(1, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
  }
  if (rank > 0)
    MPI_Sendrecv_replace(out, 2, MPI_INT, 3 - rank, 0, 3 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

  for (int turn = 0; turn < 2; ++turn) MPI_Allreduce(MPI_IN_PLACE, in, 250, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  /* The arguments that MPI ignores are left unset. */
  rank == 0 ? MPI_Gather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 100, MPI_INT, 0, MPI_COMM_WORLD)
            : MPI_Gather(out, 100, MPI_INT, 0, 7, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
  if (argc > 1) {
    MPI_Op first;
    MPI_Datatype pair;
    MPI_Op_create(keep_first, 0, &first);
    MPI_Reduce(out, in, 8, MPI_CHAR, first, 0, MPI_COMM_WORLD);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Bcast(in, 1, pair, 0, MPI_COMM_WORLD);
    MPI_Type_free(&pair);
  }
  /* The helper is no child of the program's. */
  signal(SIGCHLD, _exit);
  return MPI_Finalize();
}
