/* On two ranks. While rank 0 waits in a call, another thread frees the call's communicator or datatype. Then
 * come erroneous calls, whose errors the program has asked to get back. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

enum { count = 3000, microseconds_to_start = 200000 };
enum Call { send_with_comm, send_with_type, bcast_with_type, calls };

static int values[2 * count];
static MPI_Comm comm;
static MPI_Datatype type;

static void* free_handle(void* call) {
  usleep(microseconds_to_start);
  *(enum Call*)call == send_with_comm ? MPI_Comm_free(&comm) : MPI_Type_free(&type);
  MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  return NULL;
}

static void call_while_freeing(enum Call call, int rank) {
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Type_vector(count, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  if (rank == 0) {
    pthread_t thread;
    MPI_Comm own_comm = comm;
    MPI_Datatype own_type = type;
    pthread_create(&thread, NULL, free_handle, &call);
    call == bcast_with_type ? MPI_Bcast(values, 1, own_type, 1, own_comm)
                            : MPI_Ssend(values, 1, own_type, 1, 0, own_comm);
    pthread_join(thread, NULL);
  } else {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    values[2] = 7;
    call == bcast_with_type ? MPI_Bcast(values, 1, type, 1, comm)
                            : MPI_Recv(values, 1, type, 0, 0, comm, MPI_STATUS_IGNORE);
  }
  if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  if (type != MPI_DATATYPE_NULL) MPI_Type_free(&type);
}

int main(int argc, char** argv) {
  int rank = 0;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (enum Call call = send_with_comm; call < calls; ++call) call_while_freeing(call, rank);

  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const int all_fail = MPI_Send(values, 1, MPI_DATATYPE_NULL, 1 - rank, 0, comm) != MPI_SUCCESS &&
                       MPI_Send(values, 1, MPI_INT, 2, 0, comm) != MPI_SUCCESS &&
                       MPI_Allreduce(MPI_IN_PLACE, values, 1, MPI_INT, MPI_OP_NULL, comm) != MPI_SUCCESS;
  MPI_Comm_free(&comm);
  MPI_Finalize();
  return !all_fail || values[2] != 7;
}
