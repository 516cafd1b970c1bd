// In-place calls whose send count and type, which MPI ignores, are zero. Public programs write them so.
// usage: in_place allgather|alltoall|gather world|halves

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int value_of(int from, int to) { return 1000 * from + to; }

/// The number of wrong elements that this rank holds afterwards.
static int exchange(const char* collective, int count, MPI_Comm comm) {
  const MPI_Datatype no_type = 0;
  const int is_alltoall = strcmp(collective, "alltoall") == 0;
  const int is_gather = strcmp(collective, "gather") == 0;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  int* blocks = calloc((size_t)ranks * count, sizeof(int));
  for (int index = 0; index < ranks * count; ++index) {
    if (is_alltoall || index / count == rank) blocks[index] = value_of(rank, is_alltoall ? index / count : 1);
  }

  if (is_alltoall) {
    MPI_Alltoall(MPI_IN_PLACE, 0, no_type, blocks, count, MPI_INT, comm);
  } else if (!is_gather) {
    MPI_Allgather(MPI_IN_PLACE, 0, no_type, blocks, count, MPI_INT, comm);
  } else if (rank == 0) {
    MPI_Gather(MPI_IN_PLACE, 0, no_type, blocks, count, MPI_INT, 0, comm);
  } else {
    MPI_Gather(blocks + rank * count, count, MPI_INT, NULL, 0, MPI_DATATYPE_NULL, 0, comm);
  }

  int wrong = 0;
  for (int index = 0; index < ranks * count && (rank == 0 || !is_gather); ++index)
    wrong += blocks[index] != value_of(index / count, is_alltoall ? rank : 1);
  free(blocks);
  return wrong;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc != 3) MPI_Abort(MPI_COMM_WORLD, 2);
  int rank = 0;
  MPI_Comm comm = MPI_COMM_WORLD;
  MPI_Comm_rank(comm, &rank);
  if (strcmp(argv[2], "halves") == 0) MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &comm);
  const int wrong = exchange(argv[1], 1, comm) + exchange(argv[1], 40000, comm);
  int all_wrong = 0;
  MPI_Allreduce(&wrong, &all_wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d wrong elements\n", all_wrong);
  MPI_Finalize();
  return all_wrong != 0;
}
