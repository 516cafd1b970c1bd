#!/usr/bin/env bash
# In the lab: what the selector gains on a standing queue, and what it costs slurmctld.
# usage: selector_bench.sh [queue|starts] [LAB_OPTION...]
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"
# shellcheck source=tests/lab/standing_queue.bash
source "$(dirname "$0")/../lab/standing_queue.bash"

# queue SETTING...
queue() {
  start_with_slow_node "$@"
  run_standing_queue
  wait_until 20 sh -c "sadvise jobs --json --state=running,pending | jq -e '.jobs == []'"
  echo "  $*: $queue_seconds s in all, at $(queue_load_percent)% load while jobs waited"
  sadvise jobs --json | jq -r '.jobs | map(select(.nodes | length > 1)) |
    "    \(map(select(.nodes | index("n02"))) | length) of \(length) jobs of several nodes ran on n02"'
  jobs_with_a_choice | awk '{ slow += $2 } END { printf "    %d of the %d jobs that had a choice got n02\n", slow, NR }'
  [[ $1 != "mode: off" ]] || return 0
  choices_that_got_slow_node | awk '{ ++count[$2 == "control" ? $2 : $3] } END { for (why in count) print "      " count[why], why }'
  sadvise status | sed -n 's/^Selector: */    selector: /p'
  sadvise report benefit | sed -n '2,5s/^/    /p'
}

# starts plain|healthy|frozen: prints the starts a second.
starts() {
  if [[ $1 != plain ]]; then
    restart_daemon
    wait_until 20 selector_has .connected
  fi
  [[ $1 != frozen ]] || kill -STOP "$(daemon_pid)"
  start_jobs 20 4
}

# One slurmd answers for 1,000 further nodes, which is enough for jobs that run nothing.
compare_starts() {
  local state selector
  local options=(--leaves 1 --nodes-per-leaf 1 --slurm-conf "NodeName=n01 CPUs=4" --slurm-conf TopologyPlugin=topology/none
    --slurm-conf TreeWidth=65533 --slurm-conf MaxJobCount=100000 --slurm-conf SlurmctldDebug=error
    --slurm-conf "NodeName=x[0001-1000] CPUs=128 NodeAddr=$(yes n01 | head -n 1000 | paste -s -d ,)")
  echo "Jobs of 4 nodes started a second, by one client, on 1,001 configured nodes; the median of 3 runs of 20 s"
  for _ in 1 2 3; do
    for state in plain healthy frozen; do
      selector=(--selector)
      [[ $state != plain ]] || selector=()
      echo "$state $(in_lab "starts $state" "${options[@]}" "${selector[@]}" "$@")"
    done
  done | sort -k 1,1 -k 2g | awk '
    { rates[$1] = rates[$1] " " $2; if (++count[$1] == 2) middle[$1] = $2 }
    END { for (state in middle) printf "  %-8s %6.0f, %.2f of plain; runs:%s\n", state, middle[state], middle[state] / middle["plain"], rates[state] }'
}

compare_queues() {
  local setting
  echo "$queue_jobs queued MPI jobs on 12 nodes in two overlapping partitions; planted: n02 at a quarter of the rate"
  for setting in "'mode: off'" "'control_percent: 0'" "'control_percent: 40'"; do
    in_lab "queue $setting" --selector --slurm-conf "PartitionName=short Nodes=n[01-08]" \
      --slurm-conf SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1 "$@"
  done
}

main() {
  [[ ${1:-queue} != queue ]] || compare_queues "${@:2}"
  [[ ${1:-starts} != starts ]] || compare_starts "${@:2}"
}
start_benchmark "$@"
