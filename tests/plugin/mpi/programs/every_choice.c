/* Makes a call for each rule of $SADVISE_MPI_TABLE, at the rule's own size, and compares every byte of the
 * result with that of the library's nonblocking form. Roots, datatypes, operations and MPI_IN_PLACE vary from
 * call to call. It fails if the preload did not carry one.
 *
 * usage: every_choice [once|threads] */
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t sadvise_replaced_calls(void) __attribute__((weak));

/* What a program may leave in an argument that MPI ignores. */
#define NO_BUFFER ((void*)8)
#define NO_TYPE MPI_DATATYPE_NULL
enum { no_count = -12345, max_ranks = 8, max_staged_bytes = 4 << 20 };

struct Case {
  char collective[32];
  char operands[32];
  char candidate[64];
  long bytes;
  MPI_Comm comm;
  int rank, ranks, root, is_in_place, turn;
};

struct Side {
  void* buffer;
  int count;
  MPI_Datatype type;
};

static int is(const struct Case* each, const char* collective) {
  return strcmp(each->collective, collective) == 0;
}

/* A block of ints in one of three layouts: plain, as one element, or in every other place. */
static struct Side side_of(void* buffer, int ints, int layout) {
  struct Side side = {buffer, ints, MPI_INT};
  if (layout == 0) return side;
  if (layout == 1) {
    MPI_Type_contiguous(ints, MPI_INT, &side.type);
    side.count = 1;
  } else {
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &side.type);
  }
  MPI_Type_commit(&side.type);
  return side;
}

#define CALL(request, Name, Iname, ...) \
  ((request) != NULL ? MPI_##Iname(__VA_ARGS__, request) : MPI_##Name(__VA_ARGS__))
#define SIDE(side) (side).buffer, (side).count, (side).type

static void move(const struct Case* each, char* out_data, char* in_data, MPI_Request* request) {
  const int ints = (int)(each->bytes / (long)sizeof(int)) / (is(each, "bcast") ? 1 : each->ranks);
  const int layouts = each->bytes > max_staged_bytes ? 2 : 3;
  const struct Side made[] = {side_of(out_data, ints, (each->rank + each->turn) % layouts),
                              side_of(in_data, ints, (each->rank / 2 + each->turn) % layouts)};
  const struct Side in_place = {MPI_IN_PLACE, no_count, NO_TYPE};
  /* Open MPI's nonblocking calls look at a count that they should ignore. */
  const struct Side ignored = {NO_BUFFER, request != NULL ? 0 : no_count, NO_TYPE};
  const int is_root = each->rank == each->root;
  const struct Side out = made[0];
  const struct Side in = made[1];
  if (is(each, "bcast")) {
    CALL(request, Bcast, Ibcast, SIDE(in), each->root, each->comm);
  } else if (is(each, "allgather")) {
    CALL(request, Allgather, Iallgather, SIDE(each->is_in_place ? in_place : out), SIDE(in), each->comm);
  } else if (is(each, "alltoall")) {
    /* In place, the reference sends from a copy. */
    const int is_in_place = each->is_in_place && each->bytes <= max_staged_bytes;
    const struct Side copy = {memcpy(out_data, in_data, is_in_place ? 2 * each->bytes : 0), in.count,
                              in.type};
    const struct Side own = request != NULL ? copy : in_place;
    CALL(request, Alltoall, Ialltoall, SIDE(is_in_place ? own : out), SIDE(in), each->comm);
  } else if (is(each, "gather")) {
    CALL(request, Gather, Igather, SIDE(is_root && each->is_in_place ? in_place : out),
         SIDE(is_root ? in : ignored), each->root, each->comm);
  } else {
    CALL(request, Scatter, Iscatter, SIDE(is_root ? out : ignored),
         SIDE(is_root && each->is_in_place ? in_place : in), each->root, each->comm);
  }
  if (request != NULL) MPI_Wait(request, MPI_STATUS_IGNORE);
  for (int index = 0; index < 2; ++index) {
    MPI_Datatype type = made[index].type;
    if (type != MPI_INT) MPI_Type_free(&type);
  }
}

/* Returns how many bytes of `in` hold the result. */
static long reduce(const struct Case* each, char* out, char* in, MPI_Request* request) {
  const MPI_Datatype integers[] = {MPI_INT, MPI_UINT64_T, MPI_UNSIGNED, MPI_LONG, MPI_UNSIGNED_LONG};
  const MPI_Op operations[] = {MPI_SUM, MPI_MAX, MPI_BXOR, MPI_MIN, MPI_PROD, MPI_BOR, MPI_BAND};
  const int has_floats = strcmp(each->operands, "floats") == 0;
  MPI_Datatype type = has_floats ? MPI_DOUBLE : integers[each->turn % 5];
  MPI_Op operation = operations[each->turn % (has_floats ? 2 : 7)];
  int size = 0;
  MPI_Type_size(type, &size);
  const int count = (int)(each->bytes / size);
  /* Sums of small whole numbers are exact in any order. */
  for (int index = 0; has_floats && index < count; ++index) ((double*)out)[index] = out[index * 8 + 3];
  /* In place, the reference sends from a copy. */
  memcpy(in, out, each->is_in_place ? each->bytes : 0);
  const void* const own = each->is_in_place && request == NULL ? MPI_IN_PLACE : out;
  const int is_root = each->rank == each->root;
  long result_bytes = 2 * each->bytes;
  int counts[max_ranks] = {0};
  if (is(each, "allreduce")) {
    CALL(request, Allreduce, Iallreduce, own, in, count, type, operation, each->comm);
  } else if (is(each, "reduce")) {
    CALL(request, Reduce, Ireduce, is_root ? own : out, is_root ? in : NO_BUFFER, count, type, operation,
         each->root, each->comm);
  } else if (each->turn % 3 == 0) {
    CALL(request, Reduce_scatter_block, Ireduce_scatter_block, own, in, count / each->ranks, type, operation,
         each->comm);
    result_bytes = each->bytes / each->ranks;
  } else {
    /* Uneven, and the root gets none. */
    for (int rank = 0; rank < each->ranks; ++rank)
      counts[rank] = rank == each->root ? 0 : count / each->ranks;
    counts[(each->root + 1) % each->ranks] *= 2;
    CALL(request, Reduce_scatter, Ireduce_scatter, own, in, counts, type, operation, each->comm);
    result_bytes = (long)counts[each->rank] * size;
  }
  if (request != NULL) MPI_Wait(request, MPI_STATUS_IGNORE);
  return result_bytes;
}

static void fill(char* data, long bytes, uint64_t state) {
  for (long index = 0; index < bytes / 8; ++index)
    ((uint64_t*)data)[index] = state = state * 6364136223846793005U + 1442695040888963407U;
}

/* The other communicators have their ranks in another order. */
static int is_left_to_library(const struct Case* each) {
  const int is_allgather_by_node = is(each, "allgather") && strstr(each->candidate, "_by_node") != NULL;
  return each->comm != MPI_COMM_WORLD && (strcmp(each->operands, "floats") == 0 || is_allgather_by_node);
}

static void check(const struct Case* each) {
  const long room = 2 * each->bytes;
  char* const out = malloc(room);
  char* const results[2] = {malloc(room), malloc(room)};
  long result_bytes = room;
  MPI_Request request;
  const uint64_t replaced = sadvise_replaced_calls();
  for (int side = 0; side < 2; ++side) {
    fill(out, room, 100 * each->turn + each->rank);
    fill(results[side], room, 100 * each->turn + each->rank + 50);
    if (strcmp(each->operands, "data") == 0) {
      move(each, out, results[side], side == 0 ? NULL : &request);
    } else {
      result_bytes = reduce(each, out, results[side], side == 0 ? NULL : &request);
    }
  }
  const int is_same = memcmp(results[0], results[1], result_bytes) == 0;
  if (!is_same || sadvise_replaced_calls() == replaced) {
    fprintf(stderr, "rank %d of %d: %s of %ld bytes of %s, root %d, turn %d%s: %s\n", each->rank, each->ranks,
            each->collective, each->bytes, each->operands, each->root, each->turn,
            each->is_in_place ? ", in place" : "", is_same ? "the library carried it" : "the results differ");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  free(out);
  free(results[0]);
  free(results[1]);
}

static int turns = 2;

static void* follow_table(void* comm) {
  struct Case each = {.comm = *(MPI_Comm*)comm};
  char line[256];
  FILE* const table = fopen(getenv("SADVISE_MPI_TABLE"), "r");
  MPI_Comm_rank(each.comm, &each.rank);
  MPI_Comm_size(each.comm, &each.ranks);
  for (int number = each.ranks; each.ranks > 1 && fgets(line, sizeof line, table) != NULL; ++number) {
    char sizes[64];
    if (sscanf(line, "%31s %31s %*s %*s %63s %*s %63s", each.collective, each.operands, sizes,
               each.candidate) != 4)
      continue;
    if (is_left_to_library(&each)) continue;
    each.bytes = strtol(sizes, NULL, 10);
    for (each.turn = number; each.turn < number + turns; ++each.turn) {
      each.root = each.turn / 2 % each.ranks;
      each.is_in_place = each.turn % 2;
      check(&each);
    }
  }
  fclose(table);
  return NULL;
}

int main(int argc, char** argv) {
  const int has_threads = argc > 1 && strcmp(argv[1], "threads") == 0;
  int provided = 0;
  int rank = 0;
  MPI_Comm comms[3] = {MPI_COMM_WORLD};
  pthread_t thread;
  MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  /* One parts the ranks of a node, and the other lacks a rank. */
  MPI_Comm_split(MPI_COMM_WORLD, 0, rank % 2, &comms[1]);
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0, -rank, &comms[2]);
  if (argc > 1) turns = 1;
  if (has_threads) pthread_create(&thread, NULL, follow_table, &comms[1]);
  follow_table(&comms[0]);
  if (has_threads) pthread_join(thread, NULL);
  for (int index = 1; argc == 1 && index < 3; ++index) follow_table(&comms[index]);
  return MPI_Finalize();
}
