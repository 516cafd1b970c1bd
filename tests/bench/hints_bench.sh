#!/usr/bin/env bash
# In the lab: what unchanged programs gain from the library's own hints, which a step gets at `fast` without the
# preload.
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"
# shellcheck source=tests/support/mpi.bash
source "$(dirname "$0")/../support/mpi.bash"
program=$(realpath "$(dirname "$0")/../lab/programs/collective.c")

# measure LABEL LEVEL SRUN_ARGUMENT...
measure() {
  compare "$1, $2" "$(collective_ms srun --advise=off "${@:3}")" \
    "$(collective_ms srun --advise="$2" "${@:3}")" ms
  expect_record "$(newest_job)" '.steps != []'
  sadvise job "$(newest_job)" --json |
    jq --raw-output --arg name "${*: -2:1}" '"    " + (first(.hints[] | select(startswith($name + ":"))) // "no hint")'
}

prepare() {
  restart_daemon "placement: false" "preload: asked" "mpi: [openmpi-4.1, openmpi-5.0, mpich-4.0]"
  sadvise probe >/dev/null 2>&1
}

openmpi4() {
  echo "Open MPI 4.1, 8 nodes at 200 Mbit/s on two switches with uplinks at $LAB_UPLINK_MBIT, calibrated for 30 s"
  prepare
  sadvise probe --collectives --nodelist 'n[01-08]' --budget 30 >/dev/null 2>&1
  measure "allgather of 1 MiB" fast -w 'n[01-08]' collective allgather 1048576
  measure "bcast of 1 MiB" fast -w 'n[01-08]' collective bcast 1048576
}

openmpi5() {
  echo "Open MPI 5.0"
  prepare
  mpi_cc ompi5 -O1 "$program" -o collective
  use_mpi ompi5 lab
  measure "bcast of 1 MiB on 8 nodes" fast -w 'n[01-08]' ./collective bcast 1048576
  for name in bcast allgather allreduce; do
    measure "$name of 1 MiB on 3 nodes of 4 ranks" fast -w 'n[01-03]' -n12 ./collective "$name" 1048576
  done
}

main() {
  in_lab openmpi4 --uplink-mbit 200
  in_lab openmpi4 --uplink-mbit 400
  fetch_mpi ompi5
  in_lab "mpi_cache=${mpi_cache@Q}; openmpi5" --uplink-mbit 200
}
start_benchmark "$@"
