#!/usr/bin/env bash
# In the lab: the daemon's answers, and the load that it adds to a real slurmctld with 5,000 configured nodes.
# usage: daemon_load_bench.sh [SECONDS [plain|leases|selector...]]
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"

readonly leaves=250 nodes_per_leaf=20 held_jobs=5000
readonly nodes=$((leaves * nodes_per_leaf))

# One slurmd answers for them all, which is enough for jobs that run nothing.
add_nodes() {
  local leaf
  stop_slurmctld
  sed -i '/^PartitionName=/d' "$LAB/etc/slurm.conf"
  cat >>"$LAB/etc/slurm.conf" <<END
NodeName=x[0001-$nodes] CPUs=64 RealMemory=4000 NodeAddr=$(yes n01 | head -n $nodes | paste -s -d ,)
PartitionName=main Nodes=x[0001-$nodes] Default=YES
END
  {
    for ((leaf = 1; leaf <= leaves; ++leaf)); do
      printf 'SwitchName=leaf%d Nodes=x[%04d-%04d]\n' $leaf $(((leaf - 1) * nodes_per_leaf + 1)) $((leaf * nodes_per_leaf))
    done
    echo "SwitchName=leaf0 Nodes=n01"
    echo "SwitchName=spine Switches=leaf[0-$leaves]"
  } >"$LAB/etc/topology.conf"
  start_slurmctld -c
}

# Each node is measured against the next four on its switch, and every fiftieth is planted at a quarter of the rate.
tell_slow_nodes() {
  awk -v nodes=$nodes -v width=$nodes_per_leaf 'BEGIN {
    print "source,destination,latency_us,bandwidth_mb_s"
    for (from = 0; from < nodes; ++from) for (step = 1; step <= 4; ++step) {
      to = from - from % width + (from + step) % width
      printf "x%04d,x%04d,2,%d\n", from + 1, to + 1, from % 50 == 7 || to % 50 == 7 ? 3000 : 12000
    }
  }' | sadvise import links - >/dev/null
}

processor_seconds() { awk -v ticks="$(getconf CLK_TCK)" '{ print ($14 + $15) / ticks }' "/proc/$1/stat"; }

# print_use LABEL PID PROCESSOR_SECONDS_BEFORE SECONDS
print_use() {
  awk -v label="$1" -v before="$3" -v after="$(processor_seconds "$2")" -v seconds="$4" '/^VmRSS/ {
    printf "    %-28s %5.1f%% of a processor, %d MB\n", label, 100 * (after - before) / seconds, $2 / 1000 }' "/proc/$2/status"
}

# print_sdiag SECONDS. A call's time is from its arrival to its answer, with any wait for a lock.
print_sdiag() {
  sdiag | sed 's/([ 0-9]*)//' | awk -v seconds="$1" '
    /by message type/ { part = "type" }
    /by user/ { part = "user" }
    /^Pending RPC/ { part = "" }
    part && /count:/ && $1 != "REQUEST_STATS_INFO" {
      for (field = 2; field <= NF; ++field) { split($field, pair, ":"); value[pair[1]] = pair[2] }
      printf "    sdiag %-4s %-30s %6.1f calls/s of %6.2f ms: %5.1f ms/s\n", part, $1, value["count"] / seconds,
        value["ave_time"] / 1000, value["total_time"] / 1000 / seconds
    }'
}

# measure plain|leases|selector SECONDS
measure() {
  local users=$BUILD/tests/bench/daemon_load_bench controller controller_before daemon_before
  add_nodes
  "$users" fill $nodes $held_jobs
  if [[ $1 != plain ]]; then
    restart_daemon
    wait_until 20 sadvise node x0001
    tell_slow_nodes
    [[ $1 != selector ]] || wait_until 20 selector_has .connected
    sleep 3
    daemon_before=$(processor_seconds "$(daemon_pid)")
  fi
  echo "  $1, with $(sinfo --noheader --states=allocated --format=%D) nodes busy"
  controller=$(<"$LAB/state/slurmctld.pid")
  controller_before=$(processor_seconds "$controller")
  sdiag --reset >/dev/null
  "$users" "$([[ $1 == plain ]] && echo plain || echo asking)" "$2"
  print_sdiag "$2"
  print_use slurmctld "$controller" "$controller_before" "$2"
  [[ $1 != plain ]] || return 0
  print_use sadvised "$(daemon_pid)" "$daemon_before" "$2"
  sleep 3
  sadvise jobs --json | jq -r '.jobs | map(select(.decision) | .reason_code) | group_by(.)[] | "    \(length) jobs: \(.[0])"'
  [[ $1 != selector ]] || sadvise status | sed -n 's/^Selector: */    selector: /p'
}

main() {
  local seconds=${1:-120} case selector cases=("${@:2}")
  ((${#cases[@]} > 0)) || cases=(plain leases selector)
  echo "$nodes nodes, $held_jobs held jobs, and five starts and ends a second for $seconds s; planted: 2% slow nodes"
  for case in "${cases[@]}"; do
    selector=()
    [[ $case != selector ]] || selector=(--selector)
    in_lab "measure $case $seconds" --leaves 1 --nodes-per-leaf 1 "${selector[@]}" --slurm-conf TreeWidth=65533 \
      --slurm-conf MaxJobCount=100000 --slurm-conf SlurmctldDebug=error --slurm-conf DebugFlags=NO_CONF_HASH \
      --slurm-conf SlurmdTimeout=0 --slurm-conf SchedulerParameters=bf_interval=30
  done
}
start_benchmark "$@"
