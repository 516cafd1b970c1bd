#!/usr/bin/env bats
# The selector on a cluster that always has a queue.
# lab: --selector --slurm-conf "PartitionName=short Nodes=n[01-08]" --slurm-conf SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1

bats_require_minimum_version 1.5.0
load suite
load standing_queue

# shellcheck disable=SC2034
BATS_TEST_TIMEOUT=500

@test "of 200 mixed jobs, none that had a choice and a decision gets the slow node, the control group aside" {
  cd "$LAB/work"
  start_with_selector "control_percent: 20"
  run_standing_queue
  wait_until 20 sh -c "sadvise jobs --json | jq -e '[.jobs[] | select(.state == \"COMPLETED\")] | length >= 200'"
  (($(jobs_with_a_choice | wc -l) >= 5))
  choices_that_got_slow_node >got
  run -1 grep -vE 'control|start_not_decided' got
  selector_has ".starts >= 200 and .moved >= 5"
  run -1 grep -q _update_node_weight "$LAB/log/slurmctld.log"
  stop_daemon
}
