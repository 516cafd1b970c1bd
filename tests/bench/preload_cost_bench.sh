#!/usr/bin/env bash
# What libsadvise-mpi.so adds to a call that it passes on and to MPI_Init, and the memory of its profile. The MPI
# library's own functions are emptied, so that their time does not hide the difference.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/support/mpi.bash
source "$root/tests/support/mpi.bash"
programs=$root/tests/plugin/mpi/programs
library=$root/build/plugin/mpi/libsadvise-mpi.so
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# The dearest calls that are passed on: those that have a rule, whose candidate is never tried.
export SADVISE_MPI_TABLE=$scratch/table
for mpi in openmpi mpich; do
  printf '%s\n' "sadvise call table 1" "library ${mpi_release[$mpi]}" \
    {"bcast data","allreduce "{integers,floats}}" 1-9 1-9 "{"8-8 if_confirmed","9-99 if_confirmed binomial/0"} >table
  mpi_cc $mpi -O2 -D_GNU_SOURCE -shared -fPIC "$programs/hollow.c" -o "$scratch/hollow.so"
  mpi_cc $mpi -O2 "$programs/call_cost.c" "$scratch/hollow.so" -o call_cost
  for threads in "" threads; do
    mpi_run $mpi -n 2 ./call_cost $threads >plain
    LD_PRELOAD=$library mpi_run $mpi -n 2 ./call_cost $threads >preloaded
    paste plain preloaded | awk -v label="$mpi${threads:+, MPI_THREAD_MULTIPLE}" '
      $1 == "time" { added = added sprintf("  %s +%.0f ns", $2, $6 - $3) } END { printf "%-30s%s\n", label, added }'
  done
  echo "$mpi, MPI_Init: +$(LD_PRELOAD=$library mpi_run $mpi -n 2 ./call_cost start) ms"
done
paste plain preloaded | awk '$1 == "heap" { printf "a rank with %5d peers among %7d: %7d bytes of heap\n", $3, $2, $8 - $4 }'

sed -i "s/${mpi_release[mpich]}/${mpi_release[openmpi]}/" table
LD_PRELOAD=$library mpi_run openmpi -n 2 "$root/build/tests/lab/programs/paired_calls" allreduce 600000 8 |
  awk '{ printf "a real 8-byte allreduce in shared memory: %.0f ns, and %+.1f%% with the preload\n", $3 * 1e3, 100 * ($4 / $3 - 1) }'
