/* Legal broadcasts that a replacement could get wrong. Each checks its data, and who carried it: the preload
 * under a table that takes everything from 1 KiB, or with the argument `library` never.
 *
 * usage: awkward preload|library|huge|device */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stage.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { count = 3000, gap = -1 };
enum Carrier { library, preload };

static int rank;
static int ranks;
static enum Carrier usual;

static void check(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "rank %d, line %d: %s\n", rank, line, condition);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static enum Carrier bcast(void* buffer, int elements, MPI_Datatype type, int root, MPI_Comm comm) {
  const int before = library_broadcasts();
  CHECK(MPI_Bcast(buffer, elements, type, root, comm) == MPI_SUCCESS);
  return library_broadcasts() == before ? preload : library;
}

static enum Carrier plain_bcast(int elements, int root, MPI_Comm comm, int seed) {
  int values[count];
  int own = 0;
  MPI_Comm_rank(comm, &own);
  for (int index = 0; index < count; ++index)
    values[index] = own == root && index < elements ? index + seed : gap;
  const enum Carrier carrier = bcast(values, elements, MPI_INT, root, comm);
  for (int index = 0; index < count; ++index) CHECK(values[index] == (index < elements ? index + seed : gap));
  return carrier;
}

static void roots_and_sizes(void) {
  for (int root = 0; root < ranks; ++root)
    CHECK(plain_bcast(count - 251 * root, root, MPI_COMM_WORLD, root) == usual);
  CHECK(plain_bcast(256, 2, MPI_COMM_WORLD, 0) == usual);
  CHECK(plain_bcast(255, 2, MPI_COMM_WORLD, 0) == library);
  CHECK(plain_bcast(0, 2, MPI_COMM_WORLD, 0) == library);
  CHECK(plain_bcast(count, 0, MPI_COMM_SELF, 0) == library);

  MPI_Datatype empty;
  MPI_Type_contiguous(0, MPI_INT, &empty);
  MPI_Type_commit(&empty);
  CHECK(bcast(&empty, count, empty, 1, MPI_COMM_WORLD) == library);
  MPI_Type_free(&empty);
}

/* One signature in four layouts: plain, one block, every other place, and backward without a gap. */
static void mixed_datatypes(int root) {
  static int values[2 * count];
  const int layout = rank % 4;
  const int strides[] = {1, 1, 2, -1};
  int* const first = layout == 3 ? &values[count - 1] : values;
  MPI_Datatype type = MPI_INT;
  if (layout > 0) {
    MPI_Type_vector(count, 1, strides[layout], MPI_INT, &type);
    MPI_Type_commit(&type);
  }
  for (int index = 0; index < 2 * count; ++index) values[index] = gap;
  for (int index = 0; rank == root && index < count; ++index) first[index * strides[layout]] = index;
  CHECK(bcast(first, layout > 0 ? 1 : count, type, root, MPI_COMM_WORLD) == usual);
  int gaps = 0;
  for (int index = 0; index < count; ++index) CHECK(first[index * strides[layout]] == index);
  for (int index = 0; index < 2 * count; ++index) gaps += values[index] == gap;
  CHECK(gaps == count);
  if (layout > 0) MPI_Type_free(&type);
}

/* Too large for a packed copy: types that only repeat a predefined one need none. */
static void large_derived_types(void) {
  enum { elements = 5 << 17 };
  static double values[elements];
  MPI_Datatype types[6];
  MPI_Type_contiguous(8, MPI_DOUBLE, &types[0]);
  MPI_Type_dup(types[0], &types[1]);
  MPI_Type_dup(MPI_DOUBLE, &types[2]);
  MPI_Type_contiguous(8, types[2], &types[3]);
  MPI_Type_create_indexed_block(2, 1, (int[]){1, 0}, MPI_DOUBLE, &types[4]);
  MPI_Type_contiguous(4, types[4], &types[5]);
  for (int kind = 0; kind < 6; ++kind) {
    int size = 0;
    MPI_Type_commit(&types[kind]);
    MPI_Type_size(types[kind], &size);
    values[elements - 1] = rank + kind;
    CHECK(bcast(values, (int)sizeof values / size, types[kind], 1, MPI_COMM_WORLD) ==
          (kind < 4 ? usual : library));
    CHECK(values[elements - 1] == 1 + kind);
  }
  for (int kind = 0; kind < 6; ++kind) MPI_Type_free(&types[kind]);

  MPI_Type_create_f90_real(15, MPI_UNDEFINED, &types[0]);
  MPI_Type_contiguous(8, types[0], &types[1]);
  MPI_Type_commit(&types[1]);
  for (int turn = 0; turn < 3; ++turn) bcast(values, count, types[1], 1, MPI_COMM_WORLD);
  MPI_Type_free(&types[1]);
}

static void predefined_type_with_padding(void) {
  static struct {
    double value;
    int place;
  } pairs[count];
  for (int index = 0; rank == 3 && index < count; ++index) pairs[index].value = pairs[index].place = index;
  CHECK(bcast(pairs, count, MPI_DOUBLE_INT, 3, MPI_COMM_WORLD) == usual);
  for (int index = 0; index < count; ++index)
    CHECK(pairs[index].value == index && pairs[index].place == index);
}

static void absolute_addresses(int root) {
  static int host[count];
  MPI_Aint address = 0;
  MPI_Datatype absolute;
  const int length = count;
  MPI_Get_address(host, &address);
  MPI_Type_create_hindexed(1, &length, &address, MPI_INT, &absolute);
  MPI_Type_commit(&absolute);
  host[count - 1] = rank;
  CHECK((rank == 1 ? bcast(MPI_BOTTOM, 1, absolute, root, MPI_COMM_WORLD)
                   : bcast(host, count, MPI_INT, root, MPI_COMM_WORLD)) == usual);
  CHECK(host[count - 1] == root);
  MPI_Type_free(&absolute);
}

/* One rank alone has a GPU, and uses it only after calls that did not. */
static void buffer_on_device(void) {
  enum { elements = 100000 };
  static int host[elements];
  CHECK(plain_bcast(count, 0, MPI_COMM_WORLD, 1) == library);
  CHECK(bcast(host, elements, MPI_INT, 0, MPI_COMM_WORLD) == preload);
  int* const values = rank == 3 ? allocate_on_device(sizeof host) : host;
  host[elements - 1] = rank + 2;
  CHECK(bcast(values, elements, MPI_INT, 0, MPI_COMM_WORLD) == library);
  CHECK(values[elements - 1] == 2);
  CHECK(bcast(host, elements, MPI_INT, 0, MPI_COMM_WORLD) == preload);
}

static void open_wildcard_receive(void) {
  int value = gap;
  MPI_Request request;
  MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  CHECK(plain_bcast(count, 0, MPI_COMM_WORLD, 5) == usual);
  MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(value == (rank + ranks - 1) % ranks);
}

static int refuse_copy(MPI_Comm comm, int key, void* extra, void* value, void* copy, int* flag) {
  (void)comm, (void)key, (void)extra, (void)value, (void)copy;
  CHECK(flag == NULL);
  return MPI_ERR_OTHER;
}

/* Ranks hold different numbers of them at once, so their tags differ. */
static void subcommunicators(void) {
  int key = 0;
  MPI_Comm_create_keyval(refuse_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
  MPI_Comm parts[68];
  for (int turn = 0; turn < 68; ++turn) {
    MPI_Comm_split(MPI_COMM_WORLD, (rank + turn / 2) % 2, -rank, &parts[turn]);
    MPI_Comm_set_attr(parts[turn], key, NULL);
    CHECK(plain_bcast(300, 1, parts[turn], turn) == usual);
    if (rank % 2 == 1) MPI_Comm_free(&parts[turn]);
  }
  for (int turn = 0; rank % 2 == 0 && turn < 68; ++turn) MPI_Comm_free(&parts[turn]);
}

/* A communicator's first broadcast, while another is being made by some of its ranks or by all. */
static void open_duplication(void) {
  for (int turn = 0; turn < 6; ++turn) {
    MPI_Comm fresh;
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_dup(MPI_COMM_WORLD, &fresh);
    const int is_early = rank == 0 || turn % 2 == 0;
    if (is_early) MPI_Comm_idup(turn % 2 == 0 ? fresh : MPI_COMM_WORLD, &copy, &request);
    CHECK(plain_bcast(count, 0, fresh, turn) == usual);
    if (!is_early) MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    MPI_Comm_free(&copy);
    MPI_Comm_free(&fresh);
  }
}

static void intercommunicator(void) {
  static int values[count];
  MPI_Comm half;
  MPI_Comm across;
  MPI_Comm merged;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 7, &across);
  values[count - 1] = rank;
  const int root = rank % 2 == 1 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL;
  CHECK(bcast(values, count, MPI_INT, root, across) == library);
  CHECK(values[count - 1] == (rank % 2 == 1 ? 2 : rank));
  MPI_Intercomm_merge(across, rank % 2, &merged);
  CHECK(plain_bcast(count, 3, merged, 9) == usual);
  MPI_Comm_free(&merged);
  MPI_Comm_free(&across);
  MPI_Comm_free(&half);
}

static MPI_Comm comms[2];

static void* in_thread(void* comm) {
  const int thread = (int)((MPI_Comm*)comm - comms);
  for (int turn = 0; turn < 3; ++turn)
    CHECK(plain_bcast(count, turn, comms[thread], 100 * thread + turn) == usual);
  return NULL;
}

static void threads(void) {
  pthread_t other;
  for (int thread = 0; thread < 2; ++thread) MPI_Comm_dup(MPI_COMM_WORLD, &comms[thread]);
  pthread_create(&other, NULL, in_thread, &comms[1]);
  in_thread(&comms[0]);
  pthread_join(other, NULL);
}

#if MPI_VERSION >= 4
static void large_count_forms(void) {
  static int values[count];
  MPI_Datatype whole;
  MPI_Type_contiguous_c(count, MPI_INT, &whole);
  MPI_Type_commit(&whole);
  values[count - 1] = rank;
  rank % 2 == 1 ? MPI_Bcast_c(values, 1, whole, 1, MPI_COMM_WORLD)
                : MPI_Bcast(values, count, MPI_INT, 1, MPI_COMM_WORLD);
  CHECK(values[count - 1] == 1);
  MPI_Type_free(&whole);
}
#endif

/* A program may talk while MPI_Finalize deletes its attributes, to a rank that has not got there yet. */
static int last_words(MPI_Comm comm, int key, void* value, void* extra) {
  (void)comm, (void)key, (void)value, (void)extra;
  return MPI_Ssend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

static void talk_in_finalize(void) {
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last_words, &key, NULL);
  if (rank == 0) MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  if (rank == 1) MPI_Recv(&key, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* To spare memory, all of the buffer but its two ends is the same few pages, over and over. */
static void over_two_gibibytes(void) {
  const size_t window = 8 << 20;
  const size_t windows = 258;
  const int elements = (int)(windows * window / sizeof(double)) - 12345;
  const int end_elements = (int)(window / sizeof(double)) - 12345;
  const int access = PROT_READ | PROT_WRITE;
  double* const values = mmap(NULL, windows * window, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const int pages = memfd_create("middle", 0);
  CHECK(values != MAP_FAILED && ftruncate(pages, (off_t)window) == 0);
  for (size_t index = 1; index + 1 < windows; ++index)
    CHECK(mmap((char*)values + index * window, window, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, pages,
               0) != MAP_FAILED);
  for (int index = 0; rank == 0 && index < end_elements; ++index)
    values[index] = values[elements - 1 - index] = index + 1;
  CHECK(bcast(values, elements, MPI_DOUBLE, 0, MPI_COMM_WORLD) == preload);
  for (int index = 0; index < end_elements; ++index)
    CHECK(values[index] == index + 1 && values[elements - 1 - index] == index + 1);
  CHECK(values[elements] == 0);
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK(argc == 2 && provided == MPI_THREAD_MULTIPLE);
  if (strcmp(argv[1], "huge") == 0 || strcmp(argv[1], "device") == 0) {
    argv[1][0] == 'h' ? over_two_gibibytes() : buffer_on_device();
    return MPI_Finalize();
  }
  usual = strcmp(argv[1], "preload") == 0 ? preload : library;
  roots_and_sizes();
  for (int root = 0; root < 4; ++root) mixed_datatypes(root);
  large_derived_types();
  predefined_type_with_padding();
  for (int root = 1; root <= 2; ++root) absolute_addresses(root);
  open_wildcard_receive();
  if (usual == preload) subcommunicators();
  open_duplication();
  intercommunicator();
  threads();
#if MPI_VERSION >= 4
  large_count_forms();
#endif
  talk_in_finalize();
  return MPI_Finalize();
}
