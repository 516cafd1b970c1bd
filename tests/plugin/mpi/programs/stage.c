/* Stands between the preload and the MPI library, and makes one host look like a cluster: ranks 1 and 2 share
 * a node, and each other rank has its own. With $PRETENDED_VERSION it is a library of that name. */
#include "stage.h"

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define NEXT(name) (__extension__(__typeof__(name)*) dlsym(RTLD_NEXT, #name))

static _Thread_local int broadcasts;
static void* device;
static size_t device_bytes;

int library_broadcasts(void) { return broadcasts; }

void* allocate_on_device(size_t bytes) {
  device_bytes = bytes;
  return device = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int PMPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  ++broadcasts;
  if (device != NULL && buffer == device) mprotect(device, device_bytes, PROT_READ | PROT_WRITE);
  return NEXT(PMPI_Bcast)(buffer, count, type, root, comm);
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
__typeof__(PMPI_Bcast) MPI_Bcast __attribute__((alias("PMPI_Bcast")));

int PMPI_Get_processor_name(char* name, int* length) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  *length = sprintf(name, "node%d", rank == 2 ? 1 : rank);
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
