// Prints what a new rank order must not change: which ranks MPI takes to share a node, and the bits of
// floating-point sums, since libraries add within a node first.

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void print_nodes(int rank, int ranks) {
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
  int own[2] = {0, 0};
  MPI_Comm_size(node, &own[0]);
  MPI_Allreduce(&rank, &own[1], 1, MPI_INT, MPI_MIN, node);
  int* all = calloc(ranks, sizeof own);
  MPI_Gather(own, 2, MPI_INT, all, 2, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d ranks\n", ranks);
  for (int each = 0; rank == 0 && each < ranks; ++each)
    printf("rank %d is one of %d on the node of rank %d\n", each, all[2 * each], all[2 * each + 1]);
  free(all);
  MPI_Comm_free(&node);
}

/// FNV-1a
static uint64_t hash_of(const double* values, int count) {
  uint64_t hash = 14695981039346656037U;
  for (size_t index = 0; index < count * sizeof(double); ++index)
    hash = (hash ^ ((const unsigned char*)values)[index]) * 1099511628211U;
  return hash;
}

static void print_sums(int rank, int count) {
  double* terms = calloc(count, sizeof(double));
  double* sums = calloc(count, sizeof(double));
  for (int index = 0; index < count; ++index) terms[index] = (index + 0.1) / (rank * rank + index % 97 + 3);
  MPI_Allreduce(terms, sums, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("allreduce of %d: %016" PRIx64 "\n", count, hash_of(sums, count));
  MPI_Reduce(terms, sums, count, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("reduce of %d: %016" PRIx64 "\n", count, hash_of(sums, count));
  free(terms);
  free(sums);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  print_nodes(rank, ranks);
  for (int count = 16; count <= 65536; count *= 16) print_sums(rank, count);
  return MPI_Finalize();
}
