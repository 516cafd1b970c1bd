#!/usr/bin/env bats
# The standing tier for suspect nodes, and a site with weight classes of its own. The daemon is told that n02 is slow.

bats_require_minimum_version 1.5.0
load suite

setup() {
  cd "$LAB/work" || return
  scontrol update NodeName='n[01-12]' Weight=1
}
teardown() {
  stop_daemon
  clear_cluster
}

weight_of() { sinfo --noheader --Node --nodes "$1" --format=%w; }
weight_is() { [[ $(weight_of "$1") == "$2" ]]; }

start_with_tier() {
  start_with_slow_node "suspect_tier: true" "$@"
  wait_until 5 weight_is n02 2
}

@test "a suspect goes to the tier, again after a reconfigure, and comes back when cleared" {
  start_with_tier
  weights_are "1 2"
  scontrol reconfigure
  wait_until 10 weight_is n02 2
  tell_rates
  wait_until 5 weights_are 1
}

@test "a job that waited avoids the suspect, and one that needs it starts at once" {
  start_with_tier "placement: false"
  blocker=$(sbatch --parsable -N12 --exclusive --output=/dev/null --wrap 'sleep 100')
  waiting=$(sbatch --parsable -N4 --exclusive --output=/dev/null --wrap true)
  wait_until 10 job_has "$blocker" '.state == "RUNNING"'
  scontrol hold "$waiting"
  scancel "$blocker"
  wait_until 10 all_nodes_idle
  scontrol release "$waiting"
  expect_record "$waiting" '.state == "COMPLETED" and (.nodes | index("n02") == null)'
  clear_cluster
  [[ $(nodes_of -N12 --immediate) == *n02* ]]
}

@test "a --switches job and a node range get what they would get without the tier" {
  start_with_tier
  [[ $(nodes_of -N4 --switches=1 --immediate -x n05,n09) == "n01 n02 n03 n04" ]]
  clear_cluster
  wait_until 10 weight_is n02 2
  [[ $(nodes_of -N2-12 | wc -w) == 12 ]]
}

@test "the tier leaves with the daemon, and an admin's own weight stays" {
  start_with_tier
  scontrol update NodeName=n02 Weight=40
  wait_until 5 weight_is n02 41
  stop_daemon
  wait_until 5 weights_are "1 40"
}

@test "with three site classes, no job lands in a heavier one because of us" {
  scontrol update NodeName='n[01-05]' Weight=10
  scontrol update NodeName='n[06-09]' Weight=20
  scontrol update NodeName='n[10-12]' Weight=30
  start_with_slow_node "suspect_tier: true"
  wait_until 5 weight_is n02 11
  [[ $(nodes_of -N4) == "n01 n03 n04 n05" ]]
  clear_cluster
  [[ $(nodes_of -N5) == "n01 n02 n03 n04 n05" ]]
  clear_cluster
  start_with_slow_node
  [[ $(nodes_of -N4) == "n01 n03 n04 n05" ]]
  clear_cluster
  [[ $(nodes_of -N8) == "n01 n02 n03 n04 n05 n06 n07 n08" ]]
  weights_are "10 20 30"
}
