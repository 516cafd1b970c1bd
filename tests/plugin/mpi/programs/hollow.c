/* Stands between the preload and the MPI library, and empties the calls that call_cost makes, so that their
 * time is the preload's own. A communicator can be made to look as large as a real job's. */
#include <dlfcn.h>
#include <mpi.h>

#define NEXT(name) (__extension__(__typeof__(name)*) dlsym(RTLD_NEXT, #name))
#define EMPTY(name, ...)                               \
  int PMPI_##name(__VA_ARGS__) { return MPI_SUCCESS; } \
  __typeof__(PMPI_##name) MPI_##name __attribute__((alias("PMPI_" #name)));

#pragma GCC diagnostic ignored "-Wunused-parameter"
EMPTY(Send, const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)

int pretended_ranks;
double library_started_at;

int PMPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const int code = NEXT(PMPI_Init_thread)(argc, argv, required, provided);
  PMPI_Barrier(MPI_COMM_WORLD);
  library_started_at = MPI_Wtime();
  return code;
}
/* NOLINTNEXTLINE(readability-identifier-naming) */
__typeof__(PMPI_Init_thread) MPI_Init_thread __attribute__((alias("PMPI_Init_thread")));

/* The preload's own go through. */
int PMPI_Allreduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
  return type == MPI_INT64_T ? NEXT(PMPI_Allreduce)(out, in, count, type, operation, comm) : MPI_SUCCESS;
}
/* NOLINTNEXTLINE(readability-identifier-naming) */
__typeof__(PMPI_Allreduce) MPI_Allreduce __attribute__((alias("PMPI_Allreduce")));

int PMPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return type == MPI_BYTE ? NEXT(PMPI_Bcast)(buffer, count, type, root, comm) : MPI_SUCCESS;
}
/* NOLINTNEXTLINE(readability-identifier-naming) */
__typeof__(PMPI_Bcast) MPI_Bcast __attribute__((alias("PMPI_Bcast")));

int PMPI_Wait(MPI_Request* request, MPI_Status* status) {
  return *request != 0 ? NEXT(PMPI_Wait)(request, status) : MPI_SUCCESS;
}
/* NOLINTNEXTLINE(readability-identifier-naming) */
__typeof__(PMPI_Wait) MPI_Wait __attribute__((alias("PMPI_Wait")));

int PMPI_Comm_size(MPI_Comm comm, int* size) {
  *size = pretended_ranks;
  return pretended_ranks > 0 ? MPI_SUCCESS : NEXT(PMPI_Comm_size)(comm, size);
}

int PMPI_Group_translate_ranks(MPI_Group group, int count, const int* ranks, MPI_Group other, int* others) {
  *others = *ranks;
  return MPI_SUCCESS;
}
