#!/usr/bin/env bash
# In the lab: the probe beside busy processors. n02 runs at half its rate, so that a probe which accuses nobody does
# not pass for a good one.
# usage: probe_load_bench.sh [PROBES [BUSY_PROCESSES]]
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"

# probe_under_load PROBES BUSY_PROCESSES
probe_under_load() {
  local count advise
  echo "6 nodes at $((LAB_NODE_MBIT / 8)) MB/s; planted: n02 at half of that, and $2 busy processes on $(nproc) cores"
  shape_node n02 $((LAB_NODE_MBIT / 2))
  # They end with the lab. Each has a session of its own, since the kernel may share out the processors by session.
  for ((count = 0; count < $2; ++count)); do setsid sh -c 'while :; do :; done' & done
  for ((count = 1; count <= $1; ++count)); do
    advise=(sadvise --db "$count.db")
    "${advise[@]}" import topology "$LAB/etc/topology.conf" >/dev/null
    "${advise[@]}" probe --nodelist 'n[01-06]' >/dev/null 2>progress
    printf '  slow in the first job: %-24s suspect in the end: %-12s fastest adapter: %s MB/s\n' \
      "$(sed -n 's/^Measuring \(.*\) again.*/\1/p' progress | head -n 1)" \
      "$("${advise[@]}" faults --json | jq -r '[.faults[].name] | join(",")')" \
      "$("${advise[@]}" links --all --json | jq '[.links[] | select(.from | startswith("n")).bandwidth_mb_s] | max | round')"
  done
}

main() { in_lab "probe_under_load ${1:-5} ${2:-$((2 * $(nproc)))}" --leaves 2 --nodes-per-leaf 3; }

start_benchmark "$@"
