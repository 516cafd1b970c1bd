#!/usr/bin/env bats
# libsadvise-mpi.so on its way into jobs, and their profiles on the way back.
# lab: --leaves 2 --uplink-mbit 200
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load suite

start() {
  start_with_slow_node "placement: false" "$@"
  tell_rates
}

setup_file() { start; }
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() { clear_cluster; }

preload_of() { srun -N2 "$@" sh -c 'echo "${LD_PRELOAD-none}"' | sort -u; }

@test "under srun, a plain user's program gets the broadcast, and job shows its profile" {
  as_member srun -N5 -n7 --advise=mpi collective bcast 1048576 2
  expect_record "$(newest_job)" '(.hints | any(test("round_optimal"))) and (.steps[0].profile |
    .replaced_broadcasts == 2 and .fast_looks_safe and any(.collectives[]; .collective == "bcast" and .bytes == 1048576))'
  [[ $(sadvise job "$(newest_job)") == *' 2 x bcast '*'`fast` looks safe'* ]]
}

@test "and under mpirun in a batch script, whose inner srun and nested sbatch keep only the user's preload" {
  LD_PRELOAD=libm.so.6 batch -N5 --advise=mpi --wrap 'mpirun collective bcast 1048576 2; env >outer
    srun --advise=off env >inner; sbatch --quiet --output=nested --wrap env'
  grep -q "^LD_PRELOAD=libm.so.6:$LAB/hints/libsadvise-mpi-[0-9a-f]*.so$" outer
  [[ $(grep -hE 'LD_PRELOAD|SADVISE_MPI' inner nested | sort -u) == LD_PRELOAD=libm.so.6 && -s nested ]]
  expect_record $(($(newest_job) - 1)) '.steps[0] | .id == "batch" and .profile.replaced_broadcasts == 2'
}

@test "the next run is ordered by the traffic of the last, also without the preload" {
  salloc --quiet -N8 -J hidden srun --advise=mpi neighbours 100000 2
  expect_record "$(newest_job)" '.state == "COMPLETED" and .steps[0].profile.sent_bytes == 1600000'
  reordered() {
    salloc --quiet -N8 -J "$1" srun --advise=fast neighbours 1000 1
    expect_record "$(newest_job)" '.steps != []'
    job_has "$(newest_job)" '.steps[0].order.reason.text | test("profile")'
  }
  wait_until 10 reordered hidden
  # Ranks 0, 3, 5 and 6 form one ring, and n01 to n04 share a switch.
  mapfile -t nodes < <(scontrol show hostnames "$(sadvise job "$(newest_job)" --json | jq -r '.steps[0].ordered_nodes')")
  [[ "${nodes[0]} ${nodes[3]} ${nodes[5]} ${nodes[6]}" == n0[1-4]\ n0[1-4]\ n0[1-4]\ n0[1-4] ]]
  salloc --quiet -N8 -J hidden srun neighbours 1000 1
  expect_record "$(newest_job)" '.steps[0].order.reason.code == "order_not_asked"'
}

@test "the user's own tuning keeps the library's broadcast, and a launch that may miss ranks gets no preload" {
  [[ $(OMPI_MCA_coll_tuned_bcast_algorithm=1 srun -N5 --advise=mpi env) != *SADVISE_MPI_TABLE* ]]
  batch -N2 --advise=mpi --wrap 'env; true mpirun --mca plm rsh ./a.out'
  [[ $(<out) == *SLURM_JOB_ID* && $(<out) != *LD_PRELOAD* ]]
  [[ $(preload_of) == none ]]
}

@test "nor does a script that filters variables, sets a rank's preload, starts several programs or turns advice off" {
  for line in 'export SLURM_EXPORT_ENV=PATH' 'true mpirun -x LD_PRELOAD=libm.so.6 a' 'LD_PRELOAD= true mpiexec a' \
    $'true mpirun a\t:\tb' $'true mpirun a \\\n: b' 'export SADVISE=off' 'export SADVISE="verbose,OFF"'; do
    batch -N2 --advise=mpi --wrap "env; $line"
    [[ $(<out) == *SLURM_JOB_ID* && $(<out) != *LD_PRELOAD* ]]
  done
  batch -N2 --advise=mpi --wrap $'env; export SADVISE=exact,tag=takeoff\nwhile : ; do break; done\ntrue mpirun a:b'
  [[ $(<out) == *LD_PRELOAD* ]]
}

@test "a step whose wrapper takes the preload from one rank runs as without it" {
  run -0 srun -N5 --advise=mpi sh -c '[ "$SLURM_PROCID" != 1 ] || unset LD_PRELOAD; exec collective bcast 1048576 1'
  [[ $output == "bcast of 1048576 bytes on 5 ranks: "*" ms" ]]
}

@test "a preload or a hint that is given through --export stays the user's" {
  [[ $(preload_of --advise=mpi --export=ALL,LD_PRELOAD=libm.so.6) == libm.so.6 ]]
  [[ $(srun -N5 --advise=mpi,fast env) == *OMPI_MCA_coll_tuned_dynamic_rules_filename=* ]]
  for setting in OMPI_MCA_coll_tuned_{use_dynamic_rules=0,dynamic_rules_filename=/mine} \
    MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomial; do
    [[ $(srun -N5 --advise=mpi,fast --export="ALL,A=1,$setting" env | grep -E '_coll_tuned_|^MPIR_CVAR_' |
      grep -v EXPORT_ENV | sort -u) == "$setting" ]]
  done
}

@test "a program with AddressSanitizer, or one that probes for MPI, runs without the preload" {
  cc -fsanitize=address -x c - -o sanitized <<<'
    const char* __asan_default_options(void) { return "detect_leaks=0"; }
    int main(void) { return 0; }'
  srun -N2 --advise=mpi ./sanitized
  cc -x c - -o probing <<<'
    int MPI_Init(int*, char***) __attribute__((weak));
    int main(void) { return MPI_Init != 0; }'
  srun -N2 --advise=mpi ./probing
}

@test "a hints directory that is noexec, or a damaged copy in it, keeps the preload out" {
  library=$(preload_of --advise=mpi)
  [[ $library == "$LAB"/hints/*.so ]]
  run -0 unshare --mount sh -c 'mount --bind -o noexec "$LAB/hints" "$LAB/hints" && srun -N2 --advise=mpi,verbose env'
  [[ $output == *noexec* && $output != *LD_PRELOAD* ]]
  truncate --size=1000 "$library"
  [[ $(preload_of --advise=mpi) == none ]]
  rm "$library"
}

@test "with the daemon gone in the middle of a job, or before it, the program runs to its end" {
  run -0 srun -N5 --advise=mpi sh -c "kill $(daemon_pid) 2>/dev/null; exec collective bcast 1048576 1"
  [[ $output == "bcast of 1048576 bytes on 5 ranks: "*" ms" ]]
  [[ $(preload_of --advise=mpi) == none ]]
}

@test "shadow mode and the control group change nothing" {
  for setting in "mode: shadow" "control_percent: 100"; do
    start "$setting"
    run -0 srun -N5 --advise=mpi env
    [[ $output != *LD_PRELOAD* && $output != *SADVISE_MPI* ]]
    expect_record "$(newest_job)" '.steps[0].hints.reason.text | test("preload would be")'
  done
}
