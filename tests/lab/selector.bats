#!/usr/bin/env bats
# The selector inside a real slurmctld. The daemon is told that n02's adapter is slow.
# lab: --selector --slurm-conf "PartitionName=short Nodes=n[01-08]" --slurm-conf SchedulerParameters=batch_sched_delay=0,bf_interval=1

bats_require_minimum_version 1.5.0
load suite

setup_file() { start_with_selector; }
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() { clear_cluster; }

@test "a job is moved off the slow node, with no weight changed, and its record has Slurm's own answer" {
  [[ $(nodes_of -N4 --advise=off) == "n01 n02 n03 n04" ]]
  expect_record "$(newest_job)" '.reason_code == "off" and (.steered | not)'
  clear_cluster
  run --separate-stderr srun -N4 sh -c 'echo $SLURMD_NODENAME $(sinfo --noheader --Node --format=%w | sort -u)'
  [[ $status == 0 && $(cut -d ' ' -f 2- <<<"$output" | sort -u) == 1 && $output != *n02* && -z ${stderr:-} ]]
  expect_record "$(newest_job)" '.steered and .reason_code == "avoids_suspect" and .decision.request != ""
    and .decision.baseline.nodes == ["n01", "n02", "n03", "n04"] and .steps[0].elapsed_seconds > 0'
}
