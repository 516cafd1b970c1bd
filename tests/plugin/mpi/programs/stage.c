/* Stands between the preload and the MPI library, and makes one host look like a cluster: ranks 1 and 2 share
 * a node, and each other rank has its own. With $ONE_NODE all share one, and with $CYCLIC they alternate
 * between two. With $PRETENDED_VERSION it is a library of that name, and with $PRETENDED_GPU rank 3's node
 * has a GPU. With $SLOW=library its broadcasts and its sums of doubles take 30 ms longer, and with
 * $SLOW=preload the large messages of the preload's schedules do. With $SLOW=relay rank 1 sends slowly, and
 * meanwhile takes in whatever has arrived. $PRETENDED_DESCRIPTORS is the limit on open files that the preload
 * is told. */
#include "stage.h"

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define NEXT(name) (__extension__(__typeof__(name)*) dlsym(RTLD_NEXT, #name))

static _Thread_local int broadcasts;
static void* device;
static size_t device_bytes;

int library_broadcasts(void) { return broadcasts; }

void* allocate_on_device(size_t bytes) {
  device_bytes = bytes;
  return device = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int is_slow(const char* whom) {
  const char* const slow = getenv("SLOW");
  return slow != NULL && strcmp(slow, whom) == 0;
}

static void delay(const char* whom) {
  if (is_slow(whom)) usleep(30000);
}

static void delay_relay(int tag, MPI_Comm comm) {
  int rank = 0;
  int has_message = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  /* Nothing comes from rank 2, so each probe has the library make progress. */
  for (const double end = PMPI_Wtime() + 15e-6; rank == 1 && PMPI_Wtime() < end;)
    NEXT(PMPI_Iprobe)(2, tag, comm, &has_message, MPI_STATUS_IGNORE);
}

int PMPI_Allreduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
  if (type == MPI_DOUBLE) delay("library");
  return NEXT(PMPI_Allreduce)(out, in, count, type, operation, comm);
}

int PMPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Request* request) {
  if (count > 100000) delay("preload");
  if (count > 1000 && is_slow("relay")) delay_relay(tag, comm);
  return NEXT(PMPI_Isend)(buffer, count, type, peer, tag, comm, request);
}

int PMPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  delay("library");
  ++broadcasts;
  if (device != NULL && buffer == device) mprotect(device, device_bytes, PROT_READ | PROT_WRITE);
  return NEXT(PMPI_Bcast)(buffer, count, type, root, comm);
}

#define ALIAS(name) __typeof__(P##name)(name) __attribute__((alias("P" #name)))
ALIAS(MPI_Allreduce);
ALIAS(MPI_Isend);
ALIAS(MPI_Bcast);

int access(const char* name, int type) {
  int rank = 0;
  if (strcmp(name, "/dev/nvidiactl") != 0 || getenv("PRETENDED_GPU") == NULL) return NEXT(access)(name, type);
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 3 ? 0 : -1;
}

int getrlimit(__rlimit_resource_t resource, struct rlimit* rlimits) {
  const int code = NEXT(getrlimit)(resource, rlimits);
  const char* const pretended = getenv("PRETENDED_DESCRIPTORS");
  int has_started = 0;
  PMPI_Initialized(&has_started);
  if (resource == RLIMIT_NOFILE && pretended != NULL && has_started)
    rlimits->rlim_cur = strtoul(pretended, NULL, 10);
  return code;
}

int PMPI_Get_processor_name(char* name, int* length) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int node = rank == 2 || getenv("ONE_NODE") != NULL ? 1 : rank;
  if (getenv("CYCLIC") != NULL) node = rank % 2;
  *length = sprintf(name, "node%d", node);
  return MPI_SUCCESS;
}

int PMPI_Get_library_version(char* text, int* length) {
  const char* const pretended = getenv("PRETENDED_VERSION");
  if (pretended == NULL) return NEXT(PMPI_Get_library_version)(text, length);
  *length = sprintf(text, "%s", pretended);
  return MPI_SUCCESS;
}

/* MPICH spins on this while it waits, and there are more ranks than processors. */
unsigned ucp_worker_progress(void* worker) {
  static _Thread_local unsigned (*progress)(void*);
  if (progress == NULL) progress = NEXT(ucp_worker_progress);
  const unsigned events = progress(worker);
  if (events == 0) sched_yield();
  return events;
}
