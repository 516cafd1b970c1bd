/* A user's own profiling tool. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int broadcasts;

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  ++broadcasts;
  return PMPI_Bcast(buffer, count, type, root, comm);
}

int MPI_Finalize(void) {
  if (getenv("TOOL_IS_QUIET") == NULL) printf("the tool saw %d\n", broadcasts);
  return PMPI_Finalize();
}
