#!/usr/bin/env bash
# What libsadvise-mpi.so adds to a call that it passes on, and the memory of its profile. The MPI library's own
# functions are emptied, so that their time does not hide the difference.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
programs=$root/tests/plugin/mpi/programs
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 UCX_TLS=self,sm
export SADVISE_MPI_TABLE=$scratch/table
printf '%s\n' "sadvise broadcast table 1" "2 2 65536 round_optimal 8192" >table

for mpi in openmpi mpich; do
  "mpicc.$mpi" -O2 -D_GNU_SOURCE -shared -fPIC "$programs/hollow.c" -o "$scratch/hollow.so"
  "mpicc.$mpi" -O2 "$programs/call_cost.c" "$scratch/hollow.so" -o call_cost
  for threads in "" threads; do
    "mpirun.$mpi" -n 2 ./call_cost $threads >plain
    LD_PRELOAD=$root/build/plugin/mpi/libsadvise-mpi.so "mpirun.$mpi" -n 2 ./call_cost $threads >preloaded
    paste plain preloaded | awk -v label="$mpi${threads:+, MPI_THREAD_MULTIPLE}" '
      $1 == "time" { added = added sprintf("  %s +%.0f ns", $2, $6 - $3) } END { printf "%-30s%s\n", label, added }'
  done
done
paste plain preloaded | awk '$1 == "heap" { printf "a rank with %5d peers among %7d: %7d bytes of heap\n", $3, $2, $8 - $4 }'
