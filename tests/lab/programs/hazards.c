/* A legal MPI program that does everything known to go wrong under a careless choice of algorithm. It checks
 * its results, and prints a digest of its floating-point sums, so that two runs can be compared bit for bit.
 *
 * usage: hazards [fast]
 * With `fast` it keeps to what that level assumes: commutative operations, and the same datatypes on all
 * ranks. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One round of checks: `count` ints a rank, on one communicator. */
typedef struct {
  MPI_Comm comm;
  int rank;
  int ranks;
  int root;
  int count;
  int* in;
  int* out;
} Round;

static int fast = 0;
static uint64_t digest = 14695981039346656037U;

static void expect(int holds, const char* what, const Round* round) {
  if (holds) return;
  fprintf(stderr, "wrong result: %s of %d ints, rank %d of %d\n", what, round->count, round->rank,
          round->ranks);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* FNV-1a */
static void add_to_digest(const void* data, size_t bytes) {
  for (size_t index = 0; index < bytes; ++index)
    digest = (digest ^ ((const unsigned char*)data)[index]) * 1099511628211U;
}

static int value_of(int from, int to, int index) { return (from * 64 + to) * 65536 + index; }

static void fill_block(int* block, int count, int from, int to) {
  for (int index = 0; index < count; ++index) block[index] = value_of(from, to, index);
}

static void expect_block(const int* block, int from, int to, const char* what, const Round* round) {
  for (int index = 0; index < round->count; ++index)
    expect(block[index] == value_of(from, to, index), what, round);
}

static void expect_block_of_each(int to, const char* what, const Round* round) {
  for (int from = 0; from < round->ranks; ++from)
    expect_block(round->out + from * round->count, from, to, what, round);
}

static void clear_output(const Round* round) {
  memset(round->out, 0xff, sizeof(int) * round->count * round->ranks);
}

/* Some ranks pass one element of a contiguous type where others pass `count` ints. */
static void mixed_datatypes(const Round* round) {
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(round->count, MPI_INT, &whole);
  MPI_Type_commit(&whole);
  const int is_odd_one = !fast && round->count > 0 && round->rank % 2 == round->root % 2;
  const int count = is_odd_one ? 1 : round->count;
  MPI_Datatype type = is_odd_one ? whole : MPI_INT;

  clear_output(round);
  if (round->rank == round->root) fill_block(round->out, round->count, round->root, 0);
  MPI_Bcast(round->out, count, type, round->root, round->comm);
  expect_block(round->out, round->root, 0, "bcast", round);

  fill_block(round->in, round->count, round->rank, 0);
  MPI_Allgather(round->in, round->count, MPI_INT, round->out, count, type, round->comm);
  expect_block_of_each(0, "allgather", round);

  clear_output(round);
  MPI_Gather(round->in, count, type, round->out, round->count, MPI_INT, round->root, round->comm);
  if (round->rank == round->root) expect_block_of_each(0, "gather", round);
  MPI_Type_free(&whole);
}

/* The send type picks a column of a matrix, and the receive type is plain. */
static void transposition(const Round* round) {
  MPI_Datatype strided = MPI_DATATYPE_NULL;
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(round->count, 1, round->ranks, MPI_INT, &strided);
  MPI_Type_create_resized(strided, 0, sizeof(int), &column);
  MPI_Type_commit(&column);
  for (int index = 0; index < round->count * round->ranks; ++index)
    round->in[index] = value_of(round->rank, index % round->ranks, index / round->ranks);
  clear_output(round);
  MPI_Alltoall(round->in, 1, column, round->out, round->count, MPI_INT, round->comm);
  expect_block_of_each(round->rank, "transposing alltoall", round);
  MPI_Type_free(&column);
  MPI_Type_free(&strided);
}

/* MPI ignores the send count and type of an in-place call, and those of a scatter away from the root. With
 * `varied`, only some ranks leave them empty. */
static void ignored_arguments(const Round* round, int varied) {
  const int is_empty = !varied || round->rank % 2 == 0;
  const int count = is_empty ? 0 : round->count;
  MPI_Datatype type = is_empty ? MPI_DATATYPE_NULL : MPI_INT;
  int* own_block = round->out + round->rank * round->count;

  clear_output(round);
  fill_block(own_block, round->count, round->rank, 0);
  MPI_Allgather(MPI_IN_PLACE, count, type, round->out, round->count, MPI_INT, round->comm);
  expect_block_of_each(0, "in-place allgather", round);

  for (int to = 0; to < round->ranks; ++to)
    fill_block(round->out + to * round->count, round->count, round->rank, to);
  MPI_Alltoall(MPI_IN_PLACE, count, type, round->out, round->count, MPI_INT, round->comm);
  expect_block_of_each(round->rank, "in-place alltoall", round);

  clear_output(round);
  fill_block(own_block, round->count, round->rank, 0);
  if (round->rank == round->root) {
    MPI_Gather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, round->out, round->count, MPI_INT, round->root,
               round->comm);
    expect_block_of_each(0, "in-place gather", round);
    MPI_Scatter(round->out, round->count, MPI_INT, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, round->root,
                round->comm);
  } else {
    MPI_Gather(own_block, round->count, MPI_INT, NULL, 0, MPI_DATATYPE_NULL, round->root, round->comm);
    clear_output(round);
    MPI_Scatter(NULL, 0, MPI_DATATYPE_NULL, own_block, round->count, MPI_INT, round->root, round->comm);
    expect_block(own_block, round->rank, 0, "scatter", round);
  }
}

/* An int holds the map x -> a x + b modulo 251, as 256 a + b. Maps compose associatively, and do not commute.
 */
static int composed(int first, int second) {
  return (first / 256 * (second / 256) % 251) * 256 + (first % 256 * (second / 256) + second % 256) % 251;
}

static void compose(void* in, void* inout, int* count, MPI_Datatype* type) {
  (void)type;
  for (int index = 0; index < *count; ++index)
    ((int*)inout)[index] = composed(((int*)in)[index], ((int*)inout)[index]);
}

static int map_of(int rank, int index) { return (2 + rank) * 256 + (index + 7 * rank * rank) % 251; }

static void expect_reduced(int first_index, const char* what, const Round* round) {
  for (int index = 0; index < round->count; ++index) {
    int expected = map_of(0, first_index + index);
    for (int rank = 1; rank < round->ranks; ++rank) {
      const int next = map_of(rank, first_index + index);
      expected = fast ? expected + next : composed(expected, next);
    }
    expect(round->out[index] == expected, what, round);
  }
}

static void reductions(const Round* round) {
  MPI_Op operation = MPI_SUM;
  if (!fast) MPI_Op_create(compose, 0, &operation);
  int counts[round->ranks];
  for (int rank = 0; rank < round->ranks; ++rank) counts[rank] = round->count;
  for (int index = 0; index < round->count * round->ranks; ++index)
    round->in[index] = map_of(round->rank, index);

  memcpy(round->out, round->in, sizeof(int) * round->count);
  MPI_Allreduce(MPI_IN_PLACE, round->out, round->count, MPI_INT, operation, round->comm);
  expect_reduced(0, "allreduce", round);

  memcpy(round->out, round->in, sizeof(int) * round->count);
  const int in_place = round->rank == round->root;
  MPI_Reduce(in_place ? MPI_IN_PLACE : round->in, round->out, round->count, MPI_INT, operation, round->root,
             round->comm);
  if (round->rank == round->root) expect_reduced(0, "reduce", round);

  counts[round->ranks - 1] = 0;
  MPI_Reduce_scatter(round->in, round->out, counts, MPI_INT, operation, round->comm);
  if (counts[round->rank] > 0) expect_reduced(round->rank * round->count, "reduce_scatter", round);
  if (!fast) MPI_Op_free(&operation);
}

/* The last bits of these sums depend on the order of adding. */
static void floating_point_sums(const Round* round) {
  const int total = round->count * round->ranks;
  double* terms = calloc(total + 1, sizeof(double));
  double* sums = calloc(total + 1, sizeof(double));
  int counts[round->ranks];
  for (int rank = 0; rank < round->ranks; ++rank) counts[rank] = round->count;
  for (int index = 0; index < total; ++index)
    terms[index] = 1.0 / (3 + index % 97 + 11 * round->rank * round->rank);
  MPI_Reduce(terms, sums, round->count, MPI_DOUBLE, MPI_SUM, round->root, round->comm);
  if (round->rank == round->root) add_to_digest(sums, sizeof(double) * round->count);
  MPI_Allreduce(terms, sums, round->count, MPI_DOUBLE, MPI_SUM, round->comm);
  add_to_digest(sums, sizeof(double) * round->count);
  MPI_Reduce_scatter(terms, sums, counts, MPI_DOUBLE, MPI_SUM, round->comm);
  add_to_digest(sums, sizeof(double) * round->count);
  free(terms);
  free(sums);
}

static void check_communicator(MPI_Comm comm, const int* counts, int rounds) {
  Round round = {.comm = comm};
  MPI_Comm_rank(comm, &round.rank);
  MPI_Comm_size(comm, &round.ranks);
  for (int index = 0; index < rounds; ++index) {
    round.count = counts[index];
    round.root = index % round.ranks;
    round.in = calloc(round.count * round.ranks + 1, sizeof(int));
    round.out = calloc(round.count * round.ranks + 1, sizeof(int));
    mixed_datatypes(&round);
    if (round.count > 0) transposition(&round);
    ignored_arguments(&round, 0);
    if (!fast) ignored_arguments(&round, 1);
    reductions(&round);
    floating_point_sums(&round);
    MPI_Barrier(comm);
    free(round.in);
    free(round.out);
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  fast = argc > 1 && strcmp(argv[1], "fast") == 0;

  const int counts[] = {16411, 67, 1, 0};
  check_communicator(MPI_COMM_WORLD, counts, 4);
  /* A pair and the rest, then all ranks in the opposite order. */
  for (int split = 0; split < 2; ++split) {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, split == 0 && rank < 2, -rank, &part);
    check_communicator(part, counts + 1, 1);
    MPI_Comm_free(&part);
  }

  uint64_t digests[ranks];
  MPI_Gather(&digest, 1, MPI_UINT64_T, digests, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    add_to_digest(digests, sizeof digests);
    printf("all results are right; digest %016llx\n", (unsigned long long)digest);
  }
  MPI_Finalize();
  return 0;
}
