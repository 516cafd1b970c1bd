// The job that SimGrid runs for placement_bench: PATTERN RANKS BYTES X Y Z. It prints the simulated time.
// Ranks past RANKS come in pairs and stand for other jobs: the first sends to the second without end.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// All ranks live in one process, and share these: the data does not matter.
enum { max_bytes = 1 << 20, endless_bytes = 1 << 30 };
static char out[max_bytes];
static char in[6 * max_bytes];
static char endless[endless_bytes];

static void halo(int bytes, MPI_Comm grid) {
  MPI_Request requests[12];
  for (int face = 0; face < 6; ++face) {
    int from = 0;
    int to = 0;
    MPI_Cart_shift(grid, face / 2, face % 2 == 0 ? 1 : -1, &from, &to);
    MPI_Irecv(in + (size_t)face * bytes, bytes, MPI_BYTE, from, face, grid, &requests[2 * face]);
    MPI_Isend(out, bytes, MPI_BYTE, to, face, grid, &requests[2 * face + 1]);
  }
  MPI_Waitall(12, requests, MPI_STATUSES_IGNORE);
}

static void load_the_network(int index, int rank) {
  for (;;) {
    if (index % 2 == 0) {
      MPI_Send(endless, endless_bytes, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(endless, endless_bytes, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int ranks = (int)strtol(argv[2], NULL, 10);
  const int bytes = (int)strtol(argv[3], NULL, 10);
  if (bytes > max_bytes) abort();
  int rank = 0;
  MPI_Comm job;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank < ranks, rank, &job);
  if (rank >= ranks) load_the_network(rank - ranks, rank);

  // The extents are those of Open MPI's MPI_Dims_create, which SimGrid's does not always match.
  int extents[3] = {0, 0, 0};
  for (int axis = 0; axis < 3; ++axis) extents[axis] = (int)strtol(argv[4 + axis], NULL, 10);
  MPI_Comm grid;
  MPI_Cart_create(job, 3, extents, (int[]){1, 1, 1}, 0, &grid);

  // Simulated clocks agree, so all ranks can start at one instant, when the other jobs are under way.
  const double start = 0.005;
  usleep((useconds_t)((start - MPI_Wtime()) * 1e6));
  if (strcmp(argv[1], "allreduce") == 0) {
    MPI_Allreduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, job);
  } else if (strcmp(argv[1], "alltoall") == 0) {
    MPI_Alltoall(out, bytes / ranks, MPI_BYTE, in, bytes / ranks, MPI_BYTE, job);
  } else {
    halo(bytes, grid);
  }
  double seconds = MPI_Wtime() - start;
  double longest = 0;
  MPI_Reduce(&seconds, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, job);
  if (rank == 0) {
    printf("%.9f\n", longest);
    fflush(stdout);
    _exit(0);
  }
  return MPI_Barrier(job);
}
