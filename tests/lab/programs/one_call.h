/* Calls a collective by its name, on doubles and with root 0. */
#pragma once

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* `bytes` is the largest buffer that a rank holds, and the size of both `in` and `out`. */
static void call_collective(const char* name, long bytes, const double* in, double* out, MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  const int count = (int)(bytes / (long)sizeof(double));
  const int block = count / ranks;
  if (strcmp(name, "bcast") == 0) {
    MPI_Bcast(out, count, MPI_DOUBLE, 0, comm);
  } else if (strcmp(name, "reduce") == 0) {
    MPI_Reduce(in, out, count, MPI_DOUBLE, MPI_SUM, 0, comm);
  } else if (strcmp(name, "allreduce") == 0) {
    MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, comm);
  } else if (strcmp(name, "allgather") == 0) {
    MPI_Allgather(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, comm);
  } else if (strcmp(name, "alltoall") == 0) {
    MPI_Alltoall(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, comm);
  } else if (strcmp(name, "gather") == 0) {
    MPI_Gather(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, 0, comm);
  } else if (strcmp(name, "scatter") == 0) {
    MPI_Scatter(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, 0, comm);
  } else if (strcmp(name, "reduce_scatter") == 0) {
    int blocks[ranks];
    for (int rank = 0; rank < ranks; ++rank) blocks[rank] = block;
    MPI_Reduce_scatter(in, out, blocks, MPI_DOUBLE, MPI_SUM, comm);
  } else if (strcmp(name, "barrier") == 0) {
    MPI_Barrier(comm);
  } else {
    MPI_Abort(comm, 2);
  }
}
