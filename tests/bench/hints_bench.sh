#!/usr/bin/env bash
# usage: [OPENMPI5_PREFIX=DIR] hints_bench.sh
#
# In the lab: what unchanged programs gain from hints that reach them the real way, through the plugin.
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"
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
  restart_daemon "placement: false" "mpi: [openmpi-4.1, openmpi-5.0, mpich-4.0]"
  sadvise probe >/dev/null 2>&1
}

openmpi4() {
  echo "Open MPI 4.1, 8 nodes at 200 Mbit/s on two switches with uplinks at $LAB_UPLINK_MBIT, calibrated for 30 s"
  prepare
  sadvise probe --collectives --nodelist 'n[01-08]' --budget 30 >/dev/null 2>&1
  measure "allgather of 1 MiB" fast -w 'n[01-08]' collective allgather 1048576
  measure "bcast of 1 MiB" fast -w 'n[01-08]' collective bcast 1048576
}

# openmpi5 PREFIX
openmpi5() {
  echo "Open MPI 5.0"
  prepare
  OMPI_CC=gcc "$1/bin/mpicc" -O1 "$program" -o collective
  export PMIX_MCA_psec=native OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,sm,self
  measure "bcast of 1 MiB on 8 nodes" fast -w 'n[01-08]' ./collective bcast 1048576
  for name in bcast allgather allreduce; do
    measure "$name of 1 MiB on 3 nodes of 4 ranks" fast -w 'n[01-03]' -n12 ./collective "$name" 1048576
  done
}

main() {
  in_lab openmpi4 --uplink-mbit 200
  in_lab openmpi4 --uplink-mbit 400
  [[ -z ${OPENMPI5_PREFIX:-} ]] || in_lab "openmpi5 ${OPENMPI5_PREFIX@Q}" --uplink-mbit 200
}
start_benchmark "$@"
