#!/usr/bin/env bats
# Inside the lab: each of $MPIS gets faster collectives with no word, on a site that lists them all.
# shellcheck disable=SC2154  # mpi.bash assigns mpi_release

bats_require_minimum_version 1.5.0
load ../lab/suite
load ../support/mpi

setup_file() {
  start_with_slow_node "placement: false" "mpi: [$(IFS=, && echo "${mpi_release[*]}")]"
  tell_rates
}
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }

# expect_broadcasts LIBRARY COMMAND...: runs it in a batch script. Over TCP, MPICH often hangs at the very end of
# MPI_Finalize, with or without advice, so the job is ended once its profile has come.
expect_broadcasts() (
  use_mpi "$1" lab
  export LD_PRELOAD=$PROGRAMS/sleep_when_idle.so
  sbatch --quiet -N4 --output=out --wrap "${*:2} $PROGRAMS/$1/own/collective bcast 524288 100"
  wait_until 60 job_has "$(newest_job)" 'any(.steps[]; .profile)' || true
  clear_cluster
  echo "$1: $(<out)"
  [[ $(<out) == *"bcast of 524288 bytes on 4 ranks"* ]]
  expect_record "$(newest_job)" 'any(.steps[]; .hints.reason.code == "used" and .profile.replaced_broadcasts > 0)'
)

@test "under srun" {
  for library in $MPIS; do expect_broadcasts "$library" srun; done
}

@test "under its own mpirun" {
  for library in $MPIS; do expect_broadcasts "$library" "$(mpi_launcher "$library")"; done
}
