/* With hollow.c: what the preload adds to a call, and the heap that its profile takes.
 *
 * usage: call_cost [threads|start]
 * With `start`, it prints only the milliseconds that MPI_Init took after the library's own part. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

extern int pretended_ranks;
extern double library_started_at;

enum { calls = 20000, batches = 51 };

static int data[2];
static MPI_Request request;

static void call_bcast(void) { MPI_Bcast(data, 2, MPI_INT, 0, MPI_COMM_WORLD); }
static void call_allreduce(void) { MPI_Allreduce(MPI_IN_PLACE, data, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD); }
static void call_send(void) { MPI_Send(data, 2, MPI_INT, 1, 0, MPI_COMM_WORLD); }
static void call_wait(void) { MPI_Wait(&request, MPI_STATUS_IGNORE); }

/* Of the quickest batch, since other work on the machine only ever adds time. */
static double nanoseconds_of(void (*call)(void)) {
  double least = 1;
  for (int batch = 0; batch < batches; ++batch) {
    const double start = MPI_Wtime();
    for (int index = 0; index < calls; ++index) call();
    const double seconds = (MPI_Wtime() - start) / calls;
    least = seconds < least ? seconds : least;
  }
  return least * 1e9;
}

static void print_heap(int ranks, int peers) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  const struct mallinfo2 before = mallinfo2();
  pretended_ranks = ranks;
  for (int peer = 1; peer <= peers; ++peer) MPI_Send(data, 2, MPI_INT, peer * ((ranks - 1) / peers), 0, comm);
  pretended_ranks = 0;
  const struct mallinfo2 after = mallinfo2();
  printf("heap %d %d %zu\n", ranks, peers, after.uordblks + after.hblkhd - before.uordblks - before.hblkhd);
}

int main(int argc, char** argv) {
  int rank = 0;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, argc > 1 && argv[1][0] == 't' ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  const double start_ms = (MPI_Wtime() - library_started_at) * 1e3;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc > 1 && strcmp(argv[1], "start") == 0) {
    if (rank == 0) printf("%.1f\n", start_ms);
    return MPI_Finalize();
  }
  const double bcast = nanoseconds_of(call_bcast);
  const double allreduce = nanoseconds_of(call_allreduce);
  if (rank == 0) {
    printf("time bcast %.1f\ntime allreduce %.1f\n", bcast, allreduce);
    printf("time send %.1f\ntime wait %.1f\n", nanoseconds_of(call_send), nanoseconds_of(call_wait));
    print_heap(1000, 6);
    for (int peers = 6; peers <= 60000; peers *= 10) print_heap(1000000, peers);
  }
  return MPI_Finalize();
}
