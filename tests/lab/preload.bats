#!/usr/bin/env bats
# libsadvise-mpi.so on its way into jobs, and their profiles on the way back.
# lab: --leaves 2 --uplink-mbit 200
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load suite

start() {
  start_with_slow_node "$@" "placement: false" "mpi: [mpich-4.0, openmpi-4.1, vendor-7]"
  tell_rates
}

setup_file() { start; }
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() { clear_cluster; }

preload_of() { srun -N2 "$@" sh -c 'echo "${LD_PRELOAD-none}"' | sort -u; }

# hints_have JQ_CONDITION: of the newest job's last step.
hints_have() { expect_record "$(newest_job)" ".state == \"COMPLETED\" and (.steps[-1] | $1)"; }

@test "with no word, a plain user's program gets a faster broadcast, and job shows its profile" {
  as_member srun -N5 -n7 collective bcast 1048576 2
  hints_have '.hints.reason.code == "used" and (.hint_summary | length == 1 and all(startswith("bcast: "))) and (.profile |
    .replaced_broadcasts == 2 and .fast_looks_safe and any(.collectives[]; .collective == "bcast" and .bytes == 1048576))'
  [[ $(sadvise job "$(newest_job)") == *" 2 x bcast by the preload's "* ]]
  [[ $(sadvise env --job "$(newest_job)") == "# No hints: its algorithms were the preload's"* ]]
}

@test "choices that a run did not use do not count" {
  reached() { sadvise report coverage --json | jq '.mechanisms[] | select(.name == "hints") | .reached.jobs'; }
  before=$(reached)
  srun -N5 collective bcast 8 2
  hints_have '.hints.action == "none" and .hints.reason.code == "not_used" and .hint_summary == []'
  [[ $(reached) == "$before" ]]
}

@test "a job that repeats a call sends its timings home" {
  srun -w 'n[01-04]' collective bcast 524288 60
  hints_have '.profile != null'
  [[ $(query_database "SELECT DISTINCT substr(algorithm, 1, 7) FROM timings
    WHERE library = 'openmpi-4.1' AND nodes = 4 AND bytes = 524288 ORDER BY 1" | xargs) == "default sadvise" ]]
}

@test "with no word, mpirun's ranks get it if their program links MPI, and the script's other programs never do" {
  cc -x c - -o looking <<<'
    void* dlsym(void*, const char*);
    int MPI_Init(int*, char***) __attribute__((weak));
    int main(void) { return MPI_Init != 0 || dlsym(0, "MPI_Bcast") != 0; }'
  cc -fsanitize=address -x c - -o sanitized <<<'
    const char* __asan_default_options(void) { return "detect_leaks=0"; }
    int main(void) { return 0; }'
  batch -N5 --wrap 'set -e; ./looking; ./sanitized; mpirun ./looking; mpirun env >wrapped
    mpirun --map-by node -np 5 collective bcast 1048576 2'
  hints_have '.id == "batch" and .hints.reason.code == "used" and .profile.replaced_broadcasts == 2'
  run -1 grep -E '^(LD_PRELOAD|ASAN_OPTIONS|SADVISE_MPI)' wrapped
  batch -N2 --wrap env
  [[ $(<out) == *SLURM_JOB_ID* && $(<out) != *LD_PRELOAD* ]]
}

@test "mpirun heeds tuning and words that its script sets in ways that cannot be read beforehand" {
  echo 'export OMPI_MCA_coll_tuned_bcast_algorithm=1' >tuning
  batch -N5 --wrap 'eval "$(cat tuning)"; mpirun collective bcast 1048576 1'
  hints_have '.profile.replaced_broadcasts == 0'
  echo 'export SADVISE=off' >words
  batch -N5 --wrap 'eval "$(cat words)"; mpirun collective bcast 1048576 1'
  hints_have '.profile == null and .hint_summary == []'
}

@test "with no word, a step that may not be what it seems goes without" {
  preloaded() { [[ $(srun -N2 --advise=verbose "$@" 2>&1) == *"preload libsadvise-mpi.so"* ]]; }
  preloaded collective bcast 8 1
  run -1 preloaded sh -c 'collective bcast 8 1'
  SLURM_SPANK__SLURM_SPANK_OPTION_pyxis_container_image=debian run -1 preloaded collective bcast 8 1
  mpicc -fsanitize=thread "$BATS_TEST_DIRNAME/programs/collective.c" -o threads
  run -1 preloaded ./threads bcast 8 1
  printf '0-1 collective bcast 8 1\n' >programs
  run -1 preloaded --multi-prog programs
}

@test "with the word mpi a whole batch script gets it, and its inner srun and nested sbatch keep only the user's preload" {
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

@test "a script that gives LD_PRELOAD a default finds it unset" {
  for line in 'own=${LD_PRELOAD:-libm.so.6}' '[ -n "$LD_PRELOAD" ] || own=libm.so.6'; do
    batch -N2 --wrap "$line"$'\necho "$own"\ntrue mpirun a'
    [[ $(<out) == libm.so.6 ]]
  done
}

@test "a step whose wrapper takes the preload from one rank runs as without it" {
  run -0 srun -N5 --advise=mpi sh -c '[ "$SLURM_PROCID" != 1 ] || unset LD_PRELOAD; exec collective bcast 1048576 1'
  [[ $output == "bcast of 1048576 bytes on 5 ranks: "*" ms" ]]
  [[ $(sadvise doctor --no-job) != *"lacked it"* ]]
}

@test "a preload or a hint that is given through --export stays the user's" {
  [[ $(preload_of --advise=mpi --export=ALL,LD_PRELOAD=libm.so.6) == libm.so.6 ]]
  run -0 srun -N5 --advise=mpi,fast env
  [[ $output == *SADVISE_MPI_TABLE=* && $output != *coll_tuned* ]]
  for setting in OMPI_MCA_coll_tuned_{use_dynamic_rules=0,dynamic_rules_filename=/mine} \
    MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomial; do
    [[ $(srun -N5 --advise=mpi,fast --export="ALL,A=1,$setting" env | grep -E '_coll_tuned_|^MPIR_CVAR_|^SADVISE_MPI_TABLE' |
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

@test "a program finds no large-count function that its library lacks, under srun and under mpirun" {
  mpicc.openmpi -x c - -o finder <<<'
    #include <mpi.h>
    void* dlsym(void*, const char*);
    int MPI_Send_c(void) __attribute__((weak));
    int main(void) {
      MPI_Init(0, 0);
      MPI_Finalize();
      return MPI_Send_c != 0 || dlsym(0, "MPI_Bcast_c") != 0 || dlsym(0, "sadvise_replaced_calls") == 0;
    }'
  srun -N2 ./finder
  batch -N2 --wrap 'mpirun ./finder && echo same'
  [[ $(<out) == same ]]
}

@test "a program whose first rank takes its broadcast from the library's handle runs without the preload" {
  mpicc.openmpi -x c - -o by_handle <<<'
    #include <dlfcn.h>
    #include <mpi.h>
    static char data[1 << 20];
    int main(int rank, char** arguments) {
      MPI_Init(0, 0);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      __typeof__(MPI_Bcast)* bcast = rank > 0 ? MPI_Bcast : dlsym(dlopen("libmpi.so", RTLD_NOW), "MPI_Bcast");
      return bcast(data, sizeof data, MPI_BYTE, 0, MPI_COMM_WORLD) || MPI_Finalize();
    }'
  timeout 60 srun -N5 ./by_handle
  hints_have '.hints.reason.code == "looks_up_collectives"'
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

@test "a node that lacks the hints directory loads its own copy" {
  pid=$(<"$LAB/spool/n06.pid")
  kill "$pid"
  wait_until 10 is_gone "$pid"
  start_node n06 "mount -t tmpfs empty $LAB/hints" 3>&-
  wait_until 10 srun -w n06 true
  clear_cluster
  run -0 srun -w 'n[02-06]' collective bcast 1048576 1
  [[ $output == "bcast of 1048576 bytes on 5 ranks: "*" ms" ]]
  hints_have '.profile.replaced_broadcasts == 1'
}

@test "a node without the package delays one mpirun job, and doctor names it" {
  restart_n07() {
    pid=$(<"$LAB/spool/n07.pid")
    kill "$pid"
    wait_until 10 is_gone "$pid"
    start_node n07 "$@" 3>&-
    wait_until 10 srun -w n07 true
    clear_cluster
  }
  broadcast_on() {
    batch -w "$1" --wrap 'mpirun collective bcast 1048576 1'
    [[ $(<out) == *"bcast of 1048576 bytes on "* ]]
  }
  restart_n07 "mount -t tmpfs empty $LAB/prefix/lib/sadvise/plugin"
  broadcast_on 'n[05,07]'
  [[ $(<out) == *"cannot be preloaded"* ]]
  delayed=$(newest_job)
  broadcast_on 'n[04,07]'
  [[ $(<out) != *"cannot be preloaded"* ]]
  hints_have ".hints.reason.text | test(\"ranks of job $delayed lacked it\")"
  broadcast_on 'n[01-04]'
  hints_have '.profile != null'

  run -1 sadvise doctor --nodelist 'n[05,07]'
  [[ $output == *"job $delayed lacked it, so jobs on n[05,07] go without"* && $output == *"package is missing on n07,"* ]]
  clear_cluster
  restart_n07
  sadvise reload
  broadcast_on 'n[05,07]'
  hints_have '.profile != null'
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

@test "a site can keep it for those who ask, or from all" {
  for setting in "preload: asked" "hints: false"; do
    start "$setting"
    srun -N2 collective bcast 8 1
    hints_have '.profile == null and (.hints.reason.code | IN("level_exact", "hints_off"))'
    preload=$(preload_of --advise=mpi)
    if [[ $setting == hints* ]]; then [[ $preload == none ]]; else [[ $preload == "$LAB"/hints/*.so ]]; fi
  done
}
