#!/usr/bin/env bash
# In the lab, with a standing queue: how often jobs that had a choice get the suspect node, with and without the tier.
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"
readonly job_count=120

# From slurmctld's own log. A job had a choice if n02 and enough other nodes were free when it started.
count_choices() {
  sed -nE 's/.*(Allocate|Started) JobId=([0-9]+) (NodeList=|in main on )([^ ]+).*/start \2 \4/p
    s/.*_job_complete: JobId=([0-9]+) done.*/end \1/p' "$LAB/log/slurmctld.log" |
    while read -r event id nodes; do echo "$event $id $(scontrol show hostnames "${nodes:-none}" | xargs)"; done |
    awk '$1 == "start" {
        size[$2] = NF - 2; has[$2] = / n02/; all += has[$2]
        if (!taken && 11 - busy >= size[$2]) { ++choices; used += has[$2] }
        busy += size[$2]; taken += has[$2]
      }
      $1 == "end" { busy -= size[$2]; taken -= has[$2] }
      END { printf "%d of the %d jobs that had a choice got it (%.0f%%), and %d of all\n", used, choices, 100 * used / choices, all }'
}

# run_queue true|false
run_queue() {
  start_with_slow_node "suspect_tier: $1"
  RANDOM=1
  scontrol update PartitionName=main State=DOWN
  for ((job = 0; job < job_count; ++job)); do
    sbatch --quiet --output=/dev/null --exclusive --time=1 -N $((2 + RANDOM % 5)) \
      --wrap "sleep $((RANDOM % 2)).$((RANDOM % 10))"
  done
  scontrol update PartitionName=main State=UP
  wait_until 600 queue_is_empty
  echo "  suspect_tier: $1: $(count_choices)"
}

main() {
  echo "$job_count queued jobs of 2 to 6 nodes on 12; planted: n02 is suspect"
  in_lab "run_queue false"
  in_lab "run_queue true"
}
start_benchmark "$@"
