/* Programs whose habits a careless replacement would turn into wrong results, a hang or a loss.
 * On two ranks.
 *
 * usage: habits callback
 *        habits eager
 *        habits late BYTES MICROSECONDS CALLS [PUNCTUAL_CALLS]
 *        habits split forward|backward COMMUNICATORS CALLS
 *   callback  an attribute's callback uses its communicator while that is freed, also with a request open
 *   eager     rank 1 leaves each small gather, and sends a message that the root awaits before it joins
 *   late      rank 1 comes that late to each broadcast, but for the first ones
 *   split     new communicators, with the ranks in that order, each have that many broadcasts of 1 MiB */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { count = 100000 };

static int rank;
static int values[12 * count];

static void expect(int holds) {
  if (!holds) MPI_Abort(MPI_COMM_WORLD, 1);
}

static int use_communicator(MPI_Comm comm, int key, void* value, void* extra) {
  (void)key, (void)value, (void)extra;
  MPI_Barrier(comm);
  return MPI_Bcast(values, count, MPI_INT, 0, comm);
}

/* Each communicator is likely to get the last one's handle, and has the ranks the other way round. */
static void callback(void) {
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, use_communicator, &key, NULL);
  for (int turn = 0; turn < 8; ++turn) {
    MPI_Comm comm;
    MPI_Request requests[2];
    int own = 0;
    MPI_Comm_split(MPI_COMM_WORLD, 0, turn % 2 == 0 ? rank : -rank, &comm);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_set_attr(comm, key, NULL);
    values[own * count] = turn + own;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, values, count, MPI_INT, comm);
    expect(values[0] == turn && values[count] == turn + 1);
    MPI_Irecv(&values[2 * count], 1, MPI_INT, 1 - own, 0, comm, &requests[0]);
    MPI_Isend(&own, 1, MPI_INT, 1 - own, 0, comm, &requests[1]);
    if (turn >= 4) MPI_Comm_free(&comm);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    if (turn < 4) MPI_Comm_free(&comm);
  }
}

static void eager(void) {
  for (int call = 0; call < 4000; ++call) {
    int word = call + rank;
    if (rank == 0) MPI_Recv(values, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Gather(&word, 1, MPI_INT, values, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 1) MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    expect(rank == 1 || (values[0] == call && values[1] == call + 1));
    if (call % 10 == 0) MPI_Barrier(MPI_COMM_WORLD);
  }
}

static int number(const char* word) { return word != NULL ? (int)strtol(word, NULL, 10) : 0; }

static void late(char** arguments) {
  for (int call = 0; call < number(arguments[2]); ++call) {
    if (rank == 1 && call >= number(arguments[3])) usleep(number(arguments[1]));
    MPI_Bcast(values, number(arguments[0]), MPI_BYTE, 0, MPI_COMM_WORLD);
  }
}

static void split(char** arguments) {
  const int keys[] = {rank, -rank};
  for (int turn = 0; turn < number(arguments[1]); ++turn) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, keys[strcmp(arguments[0], "backward") == 0], &comm);
    for (int call = 0; call < number(arguments[2]); ++call) MPI_Bcast(values, 1 << 20, MPI_BYTE, 0, comm);
    MPI_Comm_free(&comm);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (strcmp(argv[1], "callback") == 0) callback();
  if (strcmp(argv[1], "eager") == 0) eager();
  if (strcmp(argv[1], "late") == 0) late(argv + 2);
  if (strcmp(argv[1], "split") == 0) split(argv + 2);
  return MPI_Finalize();
}
