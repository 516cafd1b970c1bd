/* Repeats a call, with a small sum of doubles after each of the first ones, and prints a digest of every bit
 * that rank 0 got. With `sums`, the call is a large sum of doubles, and one late call has NaNs of both signs.
 * With `sloppy`, it is a gather whose root offers more room than the ranks fill. With `small`, it reduces a
 * few integers.
 *
 * usage: repeats bcast|sums|sloppy|small CALLS */
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { count = 32768, few = 64 };

static double own[count];
static double result[8 * count];
static uint64_t digest;

static void add_to_digest(int values) {
  for (int index = 0; index < values; ++index) {
    uint64_t bits = 0;
    memcpy(&bits, &result[index], sizeof bits);
    digest = (digest ^ bits ^ (digest >> 31U)) * 0x100000001b3U;
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int calls = (int)strtol(argv[2], NULL, 10);
  srand48(rank);
  for (int index = 0; index < count; ++index) own[index] = (drand48() - 0.5) / 3;
  for (int call = 0; call < calls; ++call) {
    own[0] = call == calls - 2 ? copysign(NAN, rank % 3 - 0.5) : call;
    own[count - 1] = -own[0];
    if (strcmp(argv[1], "small") == 0) {
      MPI_Allreduce(own, result, few, MPI_INT64_T, MPI_BXOR, MPI_COMM_WORLD);
      add_to_digest(few);
      continue;
    }
    if (strcmp(argv[1], "sums") == 0) {
      MPI_Allreduce(own, result, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    } else if (strcmp(argv[1], "sloppy") == 0) {
      MPI_Gather(own, count - 1, MPI_DOUBLE, result, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    } else {
      memcpy(result, own, sizeof own);
      MPI_Bcast(result, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    add_to_digest(count);
    if (call < 8) MPI_Reduce(own + 1, result, few, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    add_to_digest(few);
  }
  if (rank == 0) printf("%016llx\n", (unsigned long long)digest);
  return MPI_Finalize();
}
