/* As each_collective.F90. */
#include <mpi.h>

enum { block = 600, max_ranks = 16 };

static int whole[block * max_ranks];
static int all_ranks[block * max_ranks];
static int own[block];

/* Block number b must hold first + b * step. */
static void expect(const int* values, int blocks, int first, int step) {
  for (int index = 0; index < blocks * block; ++index) {
    if (values[index] != first + index / block * step) MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

int main(int argc, char** argv) {
  static int raised[block * max_ranks];
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int index = 0; index < block * ranks; ++index) {
    all_ranks[index] = index / block;
    raised[index] = index / block + rank;
    whole[index] = rank == 1 ? index / block : 0;
    own[index % block] = rank;
  }
  MPI_Bcast(whole, block * ranks, MPI_INT, 1, MPI_COMM_WORLD);
  expect(whole, ranks, 0, 1);
  MPI_Allreduce(MPI_IN_PLACE, whole, block * ranks, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  expect(whole, ranks, 0, ranks);
  MPI_Reduce(raised, whole, block * ranks, MPI_INT, MPI_MAX, 0, MPI_COMM_WORLD);
  expect(whole, rank == 0 ? ranks : 0, ranks - 1, 1);
  MPI_Allgather(own, block, MPI_INT, whole, block, MPI_INT, MPI_COMM_WORLD);
  expect(whole, ranks, 0, 1);
  MPI_Alltoall(all_ranks, block, MPI_INT, whole, block, MPI_INT, MPI_COMM_WORLD);
  expect(whole, ranks, rank, 0);
  MPI_Gather(own, block, MPI_INT, whole, block, MPI_INT, 1, MPI_COMM_WORLD);
  expect(whole, rank == 1 ? ranks : 0, 0, 1);
  MPI_Reduce_scatter_block(all_ranks, own, block, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  expect(own, 1, rank * ranks, 0);
  MPI_Scatter(all_ranks, block, MPI_INT, own, block, MPI_INT, 0, MPI_COMM_WORLD);
  expect(own, 1, rank, 0);
  return MPI_Finalize();
}
