#!/usr/bin/env bash
# usage: preload_lab_bench.sh [broadcast] [learned_order] [applications]
#
# In the lab: what unchanged programs get from --advise=mpi.
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"

prepare() {
  start_with_slow_node "placement: false"
  tell_rates
}

# best_of_library SRUN_ARGUMENT...: the least time of Open MPI's algorithms for large messages, each forced, and
# which it was.
best_of_library() {
  local choice
  for choice in pipeline:{8192,32768} split_binary_tree:32768 scatter_allgather_ring:0; do
    OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=${choice%:*} \
      OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=${choice#*:} srun --advise=off "$@" 3 2>/dev/null |
      awk -v choice="$choice" '/ ms$/ { print $(NF - 1), choice }' || true
  done | sort -g | sed -n 1p
}

broadcast() {
  local nodes bytes job
  echo "Open MPI 4.1 at $LAB_NODE_MBIT Mbit/s, with four nodes a switch and uplinks at $LAB_UPLINK_MBIT"
  prepare
  for nodes in 05 08 11; do
    for bytes in 1048576 2097152; do
      job=(-w "n[01-$nodes]" collective bcast "$bytes")
      echo "$nodes $bytes $(collective_ms srun --advise=off "${job[@]}" 3)" \
        "$(collective_ms srun --advise=mpi "${job[@]}") $(best_of_library "${job[@]}")" | tee --append rows |
        awk '{ printf "  %2d nodes, %d B: default %5.1f ms, preload %5.1f ms: %.2fx; best of its own %5.1f ms (%s)\n",
          $1, $2, $3, $4, $3 / $4, $5, $6 }'
    done
  done
  awk '{ ours += log($3 / $4); theirs += log($3 / $5) } END {
    printf "  geometric mean over the default: preload %.2fx, best of its own %.2fx\n", exp(ours / NR), exp(theirs / NR) }' rows
}

learned_order() {
  local trial plain first
  echo "Two hidden rings on 8 nodes, on two switches with uplinks at $LAB_UPLINK_MBIT Mbit/s"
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

# same_results NAME COMMAND...: COMMAND prints the results of a job that it runs with $SADVISE.
same_results() {
  local plain preloaded
  plain=$(SADVISE=off "${@:2}")
  preloaded=$(SADVISE=mpi "${@:2}")
  expect_record "$(newest_job)" '.steps[0].profile != null'
  [[ -n $plain ]]
  diff <(echo "$plain") <(echo "$preloaded")
  echo "  $1: $(wc -l <<<"$plain") lines of results are the same;" \
    "$(sadvise job "$(newest_job)" --json | jq .steps[0].profile.replaced_broadcasts) broadcasts were the preload's"
}

# Its checks and residuals. The random access tests stop by the clock, so their counts vary by themselves.
hpcc_results() {
  rm -f hpccoutf.txt
  srun -N4 hpcc
  grep -E '^(Success|HPL_(Anorm|Rnorm|Xnorm|Bnorm).*|PTRANS_residual|MPIFFT_maxErr)=' hpccoutf.txt
}

# The thermodynamic output, and every atom's place and speed to the last bit.
lammps_results() {
  srun -N5 lmp -in melt.in -log none | sed -n '/^ *Step/,/^Loop/{/^Loop/!p}'
  sha256sum <atoms
}

applications() {
  echo "Results with and without the preload"
  prepare
  sed 's/^1000 *Ns/400 Ns/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
  same_results HPCC hpcc_results
  # LAMMPS broadcasts a restart file, which gives the preload a large call.
  printf '%s\n' "lattice fcc 0.8442" "region box block 0 10 0 10 0 10" "create_box 1 box" "create_atoms 1 box" \
    "mass 1 1.0" "velocity all create 3.0 87287" "write_restart melt.restart" | srun -N1 lmp -log none -screen none
  printf '%s\n' "read_restart melt.restart" "pair_style lj/cut 2.5" "pair_coeff 1 1 1.0 1.0" "fix 1 all nve" "thermo 10" \
    "thermo_modify format float %.17g" "run 50" \
    "write_dump all custom atoms id x y z vx vy vz modify sort id format float %.17g" >melt.in
  same_results LAMMPS lammps_results
}

main() {
  local part
  (($# > 0)) || set -- broadcast learned_order applications
  for part; do
    if [[ $part == learned_order ]]; then in_lab "$part" --leaves 2 --uplink-mbit 200; else in_lab "$part"; fi
  done
}
start_benchmark "$@"
