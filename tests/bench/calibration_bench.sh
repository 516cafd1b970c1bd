#!/usr/bin/env bash
# usage: [PROBES=5] [BUDGET=20] calibration_bench.sh
#
# In the lab: what unchanged programs gain with no timings, and after each of several independent runs of
# `probe --collectives`. No run may leave a gain more than 5% below the first, and all should give much the same rules.
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"

readonly nodes='n[01-08]'
# The level, the collective and its size, which lies between those that the probe times.
readonly cases=("exact allgather 1200000" "exact bcast 900000" "exact allreduce 600000")

# case_ms WORD COLLECTIVE BYTES
case_ms() {
  wait_until 20 all_nodes_idle
  srun --advise="$1" -w "$nodes" collective "$2" "$3" 5 2>/dev/null | awk '/ ms$/ { print $(NF - 1) }'
}

print_rules() {
  sadvise collectives --nodelist "$nodes" --level fast --json | jq --raw-output '.choices | group_by(.collective)[]
    | select(length > 1) | "      \(.[0].collective): " + (.[1:] | map(select(.min_bytes <= 4194304)
      | "\(.algorithm)\(if .segment_bytes > 0 then "/\(.segment_bytes / 1024)K" else "" end) from \(.min_bytes)")
      | join(", "))'
}

forget_timings() {
  stop_daemon
  sqlite3 "$LAB/sadvise/sadvise.db" 'DELETE FROM timings'
  restart_daemon "placement: false" "deadline_ms: 3000"
}

measure() {
  local -A plain
  local each level collective bytes probe
  echo "Open MPI 4.1, 8 nodes at 200 Mbit/s on two switches"
  restart_daemon "placement: false" "deadline_ms: 3000"
  sadvise probe >/dev/null 2>&1
  for each in "${cases[@]}"; do
    read -r level collective bytes <<<"$each"
    plain[$each]=$(case_ms off "$collective" "$bytes")
  done
  for ((probe = 0; probe <= ${PROBES:-5}; ++probe)); do
    if ((probe == 0)); then
      echo "With no timings"
    else
      forget_timings
      sadvise probe --collectives --nodelist "$nodes" --budget "${BUDGET:-20}" 2>&1 | tail -1
    fi
    print_rules
    for each in "${cases[@]}"; do
      read -r level collective bytes <<<"$each"
      compare "$collective of $bytes bytes, $level" "${plain[$each]}" "$(case_ms "$level" "$collective" "$bytes")" ms
    done
  done
}

main() { in_lab measure; }
start_benchmark "$@"
