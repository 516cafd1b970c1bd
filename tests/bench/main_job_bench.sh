#!/usr/bin/env bash
# In the lab: what a job gains from its nodes and their order, and what the plugin costs it.
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"

slow_adapter() {
  echo "12 nodes at 200 Mbit/s; planted: n02 at 50"
  shape_node n02 50
  restart_daemon "hints: false"
  echo "  the probe takes $(wall_ms sadvise probe) ms"
  compare "srun -N4, allreduce of 1 MiB" "$(collective_ms srun -N4 --advise=off collective allreduce 1048576)" \
    "$(collective_ms srun -N4 collective allreduce 1048576)" ms
  srun -N4 true
  echo "  the outcome shows $(wall_ms expect_record "$(newest_job)" '.state == "COMPLETED"') ms after the job's end"
}

rank_order() {
  echo "Node names alternate between two switches; every link at 200 Mbit/s"
  restart_daemon "hints: false"
  sadvise probe >/dev/null 2>&1
  local job=(collective allreduce 1048576)
  compare "srun inside salloc -N8, allreduce of 1 MiB" \
    "$(collective_ms salloc -w 'n[01-08]' srun --advise=off "${job[@]}")" \
    "$(collective_ms salloc -w 'n[01-08]' srun --advise=pattern=allreduce "${job[@]}")" ms
}

lammps() {
  echo "12 nodes at 20 Mbit/s; planted: n02 at 5"
  shape_node n02 5
  restart_daemon "hints: false"
  sadvise probe >/dev/null 2>&1
  printf '%s\n' "units lj" "lattice fcc 0.8442" "region box block 0 12 0 12 0 12" "create_box 1 box" \
    "create_atoms 1 box" "mass 1 1.0" "velocity all create 3.0 87287" "pair_style lj/cut 2.5" \
    "pair_coeff 1 1 1.0 1.0 2.5" "neighbor 0.3 bin" "neigh_modify every 20 delay 0 check no" "fix 1 all nve" \
    "run 100" >melt.in
  loop_seconds() {
    wait_until 20 all_nodes_idle
    srun -N8 "$@" lmp -in melt.in -log none | awk '/^Loop time/ { print $4 }'
  }
  compare "srun -N8, LAMMPS melt of 6,912 atoms" "$(loop_seconds --advise=off)" "$(loop_seconds)" s
}

main() {
  echo "The demo takes $(wall_ms "$(dirname "$0")/../lab/demo") ms"
  in_lab slow_adapter
  in_lab rank_order --leaves 2 --alternate --uplink-mbit 200
  in_lab lammps --node-mbit 20 --uplink-mbit 80
}
start_benchmark "$@"
