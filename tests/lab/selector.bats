#!/usr/bin/env bats
# The selector inside a real slurmctld. The daemon is told that n02's adapter is slow.
# lab: --selector --slurm-conf "NodeName=n[01-12] CPUs=4 RealMemory=4000 Gres=gpu:2 Features=a,b" --slurm-conf GresTypes=gpu --slurm-conf SelectTypeParameters=CR_Core_Memory --slurm-conf DefMemPerCPU=100 --slurm-conf "PartitionName=short Nodes=n[01-08]" --slurm-conf SchedulerParameters=batch_sched_delay=0,bf_interval=1
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load suite

setup_file() { start_with_selector; }
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() {
  clear_cluster
  scontrol update NodeName='n[01-12]' Weight=1
}

resources_of() { scontrol --details show job "$1" | grep -oE '(NumNodes|NumCPUs|JOB_GRES)=\S*|mem=[0-9]+\w' | xargs; }

# moves SALLOC_OPTION...: plain Slurm gives the job n02, and the selector the same resources elsewhere.
moves() {
  local plain
  echo "$*"
  [[ $(allocate --advise=off "$@") == *n02* ]]
  plain=$(resources_of "$(newest_job)")
  clear_cluster
  [[ $(allocate "$@") != *n02* && $(resources_of "$(newest_job)") == "$plain" ]]
  clear_cluster
}

# stays REASON_CODE SALLOC_OPTION...
stays() {
  [[ $(allocate "${@:2}") == *n02* ]]
  expect_record "$(newest_job)" ".reason_code == \"$1\" and (.steered | not)"
  scancel "$(newest_job)"
}

@test "a job is moved off the slow node, with no weight changed, and its record has Slurm's own answer" {
  run --separate-stderr srun -N4 sh -c 'echo $SLURMD_NODENAME $(sinfo --noheader --Node --format=%w | sort -u)'
  [[ $status == 0 && $(cut -d ' ' -f 2- <<<"$output" | sort -u) == 1 && $output != *n02* && -z ${stderr:-} ]]
  expect_record "$(newest_job)" '.state == "COMPLETED" and .steered and .reason_code == "avoids_suspect"
    and .decision.request != "" and .decision.baseline.nodes == ["n01", "n02", "n03", "n04"]'
  selector_has '.starts == 1 and .decided == 1 and .moved == 1 and .missed == 0'
  metric_is "sadvise_selector_moved_total 1"
  sadvise report coverage --json | holds '.mechanisms[] | select(.name == "selector") | .reached.jobs == 1'
  [[ $(sadvise doctor) == *"selector"*"connected; of"*"1 moved"* ]]
}

@test "every kind of request is moved, and gets the same resources" {
  moves -n 10
  moves -N 2-5
  moves -N3 -n7 --mem-per-cpu=300
  moves -N4 --exclusive --mem=0
  moves -N3 --gres=gpu:1
  moves --gpus=5
  moves -N4 --contiguous
  moves -N4 --switches=1
  moves -N3 -w n01
  moves -N3 -C 'a|b' --ntasks-per-core=1 --tmp=0
  moves -N4 -p short,main
}

@test "a job in a reservation is moved within it" {
  scontrol create reservation ReservationName=own Users=root StartTime=now Duration=5 Nodes='n[01-03]'
  [[ $(allocate -N2 --reservation=own) == "n01 n03" ]]
  scancel "$(newest_job)"
  wait_until 20 scontrol delete ReservationName=own
}

@test "a queued job, a backfilled one and a requeued one are moved when they start" {
  allocate -N12 --exclusive
  blocker=$(newest_job)
  queued=$(sbatch --parsable -N4 --exclusive --time=10 --requeue --output=/dev/null --wrap 'sleep 100')
  sbatch --quiet -N12 --exclusive --time=10 --output=/dev/null --wrap true
  whole=$(newest_job)
  backfilled=$(sbatch --parsable -N3 --exclusive --time=1 --output=/dev/null --wrap 'sleep 100')
  # Nodes come free one by one, and a scheduler's pass in between could leave a job no choice.
  scontrol update PartitionName=main State=DOWN
  scancel "$blocker"
  wait_until 30 all_nodes_idle
  scontrol update PartitionName=main State=UP
  wait_until 30 is_running "$backfilled"
  [[ $(scontrol show job "$backfilled") == *Scheduler=Backfill* ]]
  [[ "$(hosts_of "$queued") $(hosts_of "$backfilled")" != *n02* ]]
  expect_record "$backfilled" .steered

  scancel "$whole" "$backfilled"
  scontrol requeue "$queued"
  wait_until 30 all_nodes_idle
  scontrol update JobId="$queued" StartTime=now
  wait_until 30 is_running "$queued"
  [[ $(hosts_of "$queued") != *n02* ]]
  wait_until 10 sh -c "sadvise jobs --json | jq -e '[.jobs[] | select(.id == \"$queued\" and .steered)] | length == 2'"
}

@test "each task of an array, and each component of a heterogeneous job, has its own decision" {
  array=$(sbatch --parsable --array=0-2 -N3 --exclusive --output=/dev/null --wrap 'sleep 100')
  wait_until 30 is_running "$array"
  [[ $(squeue --noheader --format=%N | xargs -n1 scontrol show hostnames) != *n02* ]]
  for task in 0 1 2; do expect_record "${array}_$task" '.decision.baseline.nodes | length == 3'; done
  clear_cluster

  # Held until the daemon has seen all components, which it must to know what they need.
  job=$(sbatch --parsable --hold --output=/dev/null --wrap 'sleep 100' -N3 : -N2)
  expect_record "$job+1" '.state == "PENDING"'
  sleep 0.5 # the daemon prepares a new snapshot for the selector four times a second
  scontrol release "$job"
  wait_until 60 is_running "$job"
  expect_record "$job+0" '.steered and (.nodes | index("n02") | not)'
  clear_cluster

  job=$(sbatch --parsable --output=/dev/null --wrap 'sleep 100' -N4 : -w 'n[05-12]')
  wait_until 60 is_running "$job"
  expect_record "$job+0" '.state == "RUNNING" and .reason_code == "heterogeneous"'
}

@test "a job from a client without the plugin is moved" {
  sed 's|^ClusterName|PlugStackConfig=/dev/null\n&|' "$LAB/etc/slurm.conf" >"$LAB/etc/bare.conf"
  before=$(requests)
  [[ $(SLURM_CONF=$LAB/etc/bare.conf allocate -N4) != *n02* && $(requests) == "$before" ]]
  expect_record "$(newest_job)" .steered
}

@test "on shared nodes a job moves to one that has room, and never shares more than it would have" {
  allocate -w 'n[01-04]' -N4 -n4
  allocate -w 'n[05-12]' --exclusive
  [[ $(allocate -N2 -n2 -x n01) == "n03 n04" ]]
  clear_cluster

  allocate -w 'n01,n[04-12]' -N10 -n10
  stays no_choice -N2 --exclusive
}

@test "the user's nodes, the site's weights and a waiting job's nodes are respected" {
  stays own_node_list -w 'n[01-02]'
  clear_cluster
  stays time_min -N4 --time=10 --time-min=5
  clear_cluster
  stays move_refused -N2 --contiguous -x 'n[04,06,08,10,12]'
  clear_cluster
  stays feature_counts -N4 -C '[a*2&b*2]'
  clear_cluster

  scontrol update NodeName='n[05-12]' Weight=5
  sbatch --quiet --hold -w n04 --wrap true
  expect_record "$(newest_job)" '.state == "PENDING"'
  sleep 0.5 # the daemon prepares a new snapshot for the selector four times a second
  stays no_choice -N3
}

@test "off, exclusions, a partition's mode and a pause hold for a job that starts as it is submitted" {
  start_with_selector "exclude_users: [member]" "partitions: {short: {mode: shadow}}"
  stays off -N4 --advise=off
  clear_cluster
  SADVISE=off stays off -N4
  clear_cluster
  printf '#!/bin/sh\nexport SADVISE=off\nsleep 100\n' >script
  expect_record "$(sbatch --parsable -N4 --output=/dev/null script)" '.state == "RUNNING" and .reason_code == "off" and .nodes[1] == "n02"'
  clear_cluster
  as_member salloc --quiet --no-shell -N4
  expect_record "$(newest_job)" '.reason_code == "excluded_user" and .nodes[1] == "n02"'
  clear_cluster

  stays avoids_suspect -N4 -p short
  expect_record "$(newest_job)" '.decision.action == "shadow" and .decision.advised.nodes[0] == "n05"'
  clear_cluster
  moves -N4
  sadvise pause --reason testing
  stays paused -N4
  sadvise resume
}

@test "the control group keeps Slurm's nodes" {
  start_with_selector "control_percent: 100"
  stays avoids_suspect -N4
  expect_record "$(newest_job)" '.decision.action == "control"'
}

@test "a one-node job costs no question, unless it lands on a node that computes slowly" {
  tell_slow_processor n01
  start_with_selector
  decided=$(sadvise status --json | jq .selector.decided)
  allocate -w n03 --exclusive
  [[ $(allocate -x n01 --exclusive) == n02 ]]
  [[ $(allocate --exclusive) != n01 ]]
  expect_record "$(newest_job)" '.steered and .decision.baseline.nodes == ["n01"]'
  selector_has ".decided == $decided + 1"
  clear_cluster

  # Small jobs fill one node after another, as they would have from n01 on.
  for _ in $(seq 8); do allocate -n1; done >taken
  [[ $(sort taken | uniq -c | xargs) == "4 n02 4 n03" ]]
}

# use_topology PLUGIN [LINE...]: the lines are those of topology.conf.
use_topology() {
  stop_slurmctld
  sed -i '/^TopologyPlugin=/d' "$LAB/etc/slurm.conf"
  [[ -z $1 ]] || echo "TopologyPlugin=$1" >>"$LAB/etc/slurm.conf"
  printf '%s\n' "${@:2}" >"$LAB/etc/topology.conf"
  start_slurmctld
  start_with_selector
}

@test "a job that both names and excludes nodes is never moved to an excluded one" {
  [[ $(allocate -N2 -w n01 -x 'n[03-12]') == "n01 n02" ]]
}

# These two come last, since they change the cluster.
@test "with no topology plugin" {
  use_topology ""
  [[ $(allocate -N4 -x n01) != *n02* ]]
  expect_record "$(newest_job)" .steered
}

@test "under topology/block a job moves within its blocks, and breaks no other" {
  [[ $(sinfo --version) != *" 2"[23].* ]] || skip "topology/block needs a later Slurm"
  use_topology topology/block BlockName=b{"1 Nodes=n[01-04]","2 Nodes=n[05-08]","3 Nodes=n[09-12]"} BlockSizes=4,8
  [[ $(allocate -N2 -x n01,'n[05-12]') == "n03 n04" ]]
  clear_cluster
  [[ $(allocate -N4 -w n01 -x 'n[09-12]') == "n01 n02 n03 n04" ]]
  clear_cluster
  # The first block has no spare nodes left, and the second is whole.
  allocate -w n01 --exclusive
  [[ $(allocate -N3 --exclusive) == "n02 n03 n04" ]]
}
