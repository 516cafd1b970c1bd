#!/usr/bin/env bats
# Every job is a probe: faults are planted, and found from five profiled runs whose lengths vary threefold.
# lab: --leaves 2

bats_require_minimum_version 1.5.0
load suite

setup_file() { restart_daemon "deadline_ms: 3000"; }
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() { clear_cluster; }

# five_runs LEAST_ROUNDS ARGUMENT...: n02 and n03 hold changing ranks.
five_runs() {
  local run lists=('n[01-04]' 'n[02-03,05-06]' 'n[01-03,07]' 'n[02-04,08]' 'n[01-03,05]')
  local lengths=(2 6 3 2 4)
  for run in {0..4}; do
    srun --quiet --advise=mpi --nodelist="${lists[run]}" bulk_synchronous $(($1 * lengths[run] / 2)) "${@:2}"
  done
}

# Only runs that have been learned from can be compared.
has_learned() { sadvise job "$1" --compare "$1"; }
faults_are() { sadvise faults --json | holds "[.faults[] | .name + \" \" + .symptom] | sort == $1"; }

@test "a rank that always has more work accuses nobody" {
  five_runs 4 none 1
  wait_until 20 has_learned "$(newest_job)"
  job_has "$(newest_job)" '.cause.waited_for == "n02" and .cause.faults == []'
  faults_are '[]'
}

@test "a slow processor and a slow adapter are found, named and avoided" {
  stop_daemon
  rm "$LAB"/sadvise/sadvise.db*
  start_daemon
  shape_node n03 25
  five_runs 10 n02
  wait_until 20 has_learned "$(newest_job)"
  wait_until 20 faults_are '["n02 slow_runs", "n03 bandwidth"]' || {
    sadvise faults
    sqlite3 "$LAB/sadvise/sadvise.db" 'SELECT * FROM node_times'
    false
  }
  sadvise faults
  sadvise nodes --verdict suspect --json | holds '[.nodes[].name] == ["n02", "n03"]'
  [[ $(sadvise status) == *"node n03 (low bandwidth"* ]]
  [[ $(sadvise job "$(newest_job)") == *"node n02 (slow runs"*"Waited for:"*"n02"*"very likely the fault of node"* ]]
  metrics | grep -qF 'sadvise_fault_since_time_seconds{kind="node",name="n03",symptom="bandwidth"}'
  clear_cluster
  [[ $(nodes_of -N3) != *n0[23]* ]]
}
