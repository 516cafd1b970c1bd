#!/usr/bin/env bash
# usage: [MPIS="openmpi impi..."] preload_lab_bench.sh [PART...]
#
# In the lab: what unchanged programs get from the preload, with no word unless a part says so. The parts are
# libraries, calibrated, autotuner, shared_nodes, small_calls, start, learned_order, lammps and hpcc.
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"
# shellcheck source=tests/support/mpi.bash
source "$(dirname "$0")/../support/mpi.bash"
tests=$(realpath "$(dirname "$0")/..")
readonly mebibyte=1048576

prepare() {
  start_with_slow_node "placement: false" "mpi: [$(IFS=, && echo "${mpi_release[*]}")]"
  tell_rates
}

# enter LIBRARY: builds `collective` for it.
enter() {
  use_mpi "$1" lab
  mpi_cc "$1" -O1 "$tests/lab/programs/collective.c" -o collective
  sleep_when_idle
}

# There are fewer cores than ranks, so those that wait must not spin. It holds for plain and advised runs alike.
sleep_when_idle() {
  [[ -f sleep_when_idle.so ]] || cc -O1 -D_GNU_SOURCE -shared -fPIC "$tests/conformance/sleep_when_idle.c" -o sleep_when_idle.so
  export LD_PRELOAD=$PWD/sleep_when_idle.so
}

# call_ms SRUN_ARGUMENT...: the median time of a call, as `collective` prints it. Over TCP, MPICH often hangs in
# MPI_Finalize, so the job is ended.
call_ms() {
  : >printed
  srun "$@" >printed 2>/dev/null &
  wait_until 120 test -s printed
  wait_until 1 is_gone $! || true
  clear_cluster
  awk '/ ms$/ { print $(NF - 1) }' printed
}

libraries() {
  local mpi name calls
  echo "8 nodes at $LAB_NODE_MBIT Mbit/s, 1 MiB, never calibrated: the median of a job's calls"
  prepare
  for mpi in $MPIS; do (
    enter "$mpi"
    # Nothing is known of these two's defaults, so a job must first time its calls.
    calls=$([[ $mpi == impi || $mpi == mvapich ]] && echo 120 || echo 7)
    for name in bcast allgather; do
      compare "${mpi_release[$mpi]}, $name, $calls calls" "$(call_ms -w 'n[01-08]' --advise=off ./collective $name $mebibyte 7)" \
        "$(call_ms -w 'n[01-08]' ./collective $name $mebibyte "$calls")" ms
    done
  ); done
}

calibrated() {
  local probe name
  local -A plain=()
  echo "Open MPI 4.1, 8 nodes, 1 MiB: before probe --collectives, and after each of five on a new database"
  for probe in 0 1 2 3 4 5; do
    stop_daemon
    rm -f "$LAB"/sadvise/sadvise.db*
    prepare
    sleep_when_idle
    ((probe == 0)) || sadvise probe --collectives --mpi openmpi-4.1 --nodelist 'n[01-08]' --budget "${BUDGET:-30}" &>/dev/null
    for name in bcast allgather; do
      : "${plain[$name]:=$(call_ms -w 'n[01-08]' --advise=off collective $name $mebibyte 7)}"
      compare "$name, probe $probe" "${plain[$name]}" "$(call_ms -w 'n[01-08]' collective $name $mebibyte 11)" ms
    done
  done
}

autotuner() {
  local name plain job
  echo "Intel MPI, 8 nodes, 1 MiB: the median of 120 calls in a first run"
  prepare
  enter impi
  for name in bcast allgather; do
    job=(-w 'n[01-08]' ./collective "$name" "$mebibyte")
    plain=$(call_ms --advise=off "${job[@]}" 7)
    compare "$name, its own autotuner" "$plain" "$(I_MPI_TUNING_MODE=auto call_ms --advise=off "${job[@]}" 120)" ms
    compare "$name, sadvise" "$plain" "$(call_ms "${job[@]}" 120)" ms
  done
}

# best_of_library NAME SRUN_ARGUMENT...: the least time of Open MPI 5's algorithms for large messages, with han and
# without it, and which it was.
best_of_library() {
  local choice
  local -A choices=([bcast]="pipeline:8192 pipeline:65536 split_binary_tree:32768 scatter_allgather_ring:0"
    [allgather]="ring:0 neighbor:0 bruck:0" [allreduce]="ring:0 segmented_ring:16384 rabenseifner:0")
  {
    echo "$(env "OMPI_MCA_coll_han_use_simple_$1=1" srun --advise=off "${@:2}" | awk '{ print $(NF - 1) }') simple_han"
    for choice in ${choices[$1]}; do
      env OMPI_MCA_coll=^han OMPI_MCA_coll_tuned_use_dynamic_rules=1 "OMPI_MCA_coll_tuned_$1_algorithm=${choice%:*}" \
        "OMPI_MCA_coll_tuned_$1_algorithm_segmentsize=${choice#*:}" srun --advise=off "${@:2}" |
        awk -v choice="$choice" '{ print $(NF - 1), choice }'
    done
  } 2>/dev/null | sort -g | sed -n 1p
}

shared_nodes() {
  local name job
  echo "Open MPI 5.0, 3 nodes of 4 ranks, 1 MiB"
  prepare
  enter ompi5
  for name in bcast allgather allreduce; do
    job=(-w 'n[01-03]' -n12 ./collective "$name" "$mebibyte" 7)
    echo "$name $(call_ms --advise=off "${job[@]}") $(call_ms "${job[@]}") $(best_of_library "$name" "${job[@]}")" |
      awk '{ printf "  %-10s default %5.1f ms, advised %5.1f ms, its best %5.1f ms (%s): %+.0f%%\n", $1, $2, $3, $4, $5,
        100 * ($3 / ($4 < $2 ? $4 : $2) - 1) }'
  done
}

small_calls() {
  local name
  echo "Open MPI 4.1, 8 nodes: the mean of 2,400 calls, trials included, beside the library's in the same job"
  prepare
  sleep_when_idle
  for name in bcast reduce allreduce allgather alltoall reduce_scatter gather scatter; do
    srun -w 'n[01-08]' paired_calls $name 2400 8 4096 |
      awk '{ printf "  %-15s %5d B: %7.1f us plain, %7.1f us advised: %.2fx\n", $1, $2, $3, $4, $3 / $4 }'
  done
}

start() {
  local mpi
  echo "8 nodes: what the preload adds to MPI_Init"
  prepare
  for mpi in $MPIS; do (
    enter "$mpi"
    sleep_when_idle
    mpi_cc "$mpi" -D_GNU_SOURCE -shared -fPIC "$tests/plugin/mpi/programs/hollow.c" -o "$PWD/hollow.so"
    mpi_cc "$mpi" "$tests/plugin/mpi/programs/call_cost.c" "$PWD/hollow.so" -o call_cost
    echo "  ${mpi_release[$mpi]}: $(for _ in 1 2 3; do
      call_ms -w 'n[01-08]' ./call_cost start && cat printed
    done | median) ms"
  ); done
}

learned_order() {
  local trial plain first
  echo "With the word mpi: two hidden rings on 8 nodes, on two switches with uplinks at $LAB_UPLINK_MBIT Mbit/s"
  prepare
  # run NAME WORDS
  run() { salloc --quiet -N8 -J "$1" srun --advise="$2" neighbours 1000000 10 | awk '{ print $(NF - 1) }'; }
  for trial in 1 2 3; do
    plain=$(run "plain$trial" off)
    first=$(run "learner$trial" mpi)
    expect_record "$(newest_job)" '.state == "COMPLETED" and .steps[0].profile != null'
    sleep 2
    awk -v plain="$plain" -v first="$first" -v second="$(run "learner$trial" mpi)" 'BEGIN {
      printf "  no advice %.0f ms, first run %.0f ms, second run %.0f ms: %.2fx\n", plain, first, second, first / second }'
    expect_record "$(newest_job)" '.hints | all(test("preload"))'
  done
}

# same_results NAME FUNCTION: FUNCTION runs a job, and leaves what it computed in the file `results`.
same_results() {
  local plain_ms
  plain_ms=$(SADVISE=off wall_ms "$2")
  mv results plain
  compare "$1" "$plain_ms" "$(wall_ms "$2")" ms
  expect_record "$(newest_job)" '.steps[0].profile != null'
  [[ -s plain ]]
  diff plain results
  sadvise job "$(newest_job)" --json | jq --raw-output --arg lines "$(wc -l <plain)" '.steps[0].profile |
    "    \($lines) lines of results are the same; \(100 * ([.collectives[].seconds] | add) / .run_seconds | round)% of the"
    + " advised run is in collectives; the preload carried \([.own_schedules[].calls] | add // 0 | round) calls"'
}

# Its checks and residuals. The random access tests stop by the clock, so their counts vary by themselves.
hpcc_results() {
  rm -f hpccoutf.txt
  srun -N4 hpcc
  grep -E '^(Success|HPL_(Anorm|Rnorm|Xnorm|Bnorm).*|PTRANS_residual|MPIFFT_maxErr)=' hpccoutf.txt >results
}

# The thermodynamic output, and every hundredth atom's place and speed to the last bit.
lammps_results() {
  srun -N8 lmp -in melt.in -log none | sed -n '/^ *Step/,/^Loop/{/^Loop/!p}' >results
  sha256sum <atoms >>results
}

hpcc() {
  prepare
  sleep_when_idle
  sed 's/^1000 *Ns/400 Ns/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
  same_results "HPCC on 4 nodes" hpcc_results
}

lammps() {
  prepare
  sleep_when_idle
  # LAMMPS broadcasts a restart file, which takes most of a short run.
  printf '%s\n' "lattice fcc 0.8442" "region box block 0 28 0 28 0 28" "create_box 1 box" "create_atoms 1 box" \
    "mass 1 1.0" "velocity all create 3.0 87287" "write_restart melt.restart" | srun -N1 lmp -log none -screen none
  printf '%s\n' "read_restart melt.restart" "pair_style lj/cut 2.5" "pair_coeff 1 1 1.0 1.0" "fix 1 all nve" "thermo 10" \
    "thermo_modify format float %.17g" "run 10" \
    "group some id 1:87808:100" "write_dump some custom atoms id x y z vx vy vz modify sort id format float %.17g" >melt.in
  same_results "LAMMPS on 8 nodes, 10 steps from a restart" lammps_results
}

main() {
  local part mpi options
  (($# > 0)) || set -- libraries calibrated autotuner shared_nodes small_calls start learned_order lammps hpcc
  for mpi in ${MPIS:=${all_mpis[*]}}; do fetch_mpi "$mpi"; done
  for part; do
    options=(--leaves 2)
    [[ $part != learned_order ]] || options+=(--uplink-mbit 200)
    in_lab "MPIS=${MPIS@Q} BUDGET=${BUDGET:-30} mpi_cache=${mpi_cache@Q}; $part" "${options[@]}"
  done
}
start_benchmark "$@"
