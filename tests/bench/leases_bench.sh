#!/usr/bin/env bash
# Whether many leases slow slurmctld down: 22.05 splits its node configuration records at each change of weight,
# and never merges them. The lab's 12 nodes run the jobs; 288 more are configured, down, and leased like the rest.
set -euo pipefail
[[ -n ${LAB:-} ]] || exec tests/lab/lab -- "$0"
# shellcheck source=tests/lab/lab.bash
source tests/lab/lab.bash
export SADVISE=off
RANDOM=1
readonly runs=101

controller_pid() { cat "$LAB/state/slurmctld.pid"; }
lab_nodes_idle() { [[ $(sinfo --noheader --nodes 'n[01-12]' --format=%t | sort -u) == idle ]]; }
microseconds() { echo "${EPOCHREALTIME/./}"; }

pid=$(controller_pid)
kill "$pid"
wait_until 20 is_gone "$pid"
echo "NodeName=x[001-288] CPUs=4 RealMemory=4000 State=DOWN" >>"$LAB/etc/slurm.conf"
printf '127.0.0.1 x%03d\n' {1..288} >>"$LAB/hosts"
slurmctld -c
wait_until 30 lab_nodes_idle
mapfile -t nodes < <(sinfo --noheader --Node --format=%N)

lease() {
  local count list=''
  for ((count = 0; count < 16; ++count)); do list+=,${nodes[RANDOM % ${#nodes[@]}]}; done
  scontrol update NodeName="${list#,}" Weight=0
  scontrol update NodeName="${list#,}" Weight=1
}

allocate() { salloc --quiet --nodes 4 true; }

# median_ms COMMAND
median_ms() {
  local run start
  for ((run = 0; run < runs; ++run)); do
    wait_until 10 lab_nodes_idle
    start=$(microseconds)
    "$1"
    echo $(($(microseconds) - start))
  done | sort -n | awk -v middle=$((runs / 2 + 1)) 'NR == middle { printf "%.1f", $1 / 1000 }'
}

controller_ticks() { awk '{ print $14 + $15 }' "/proc/$(controller_pid)/stat"; }

report() {
  local ticks
  ticks=$(controller_ticks)
  printf '%-20s salloc -N4 %s ms, ' "$1" "$(median_ms allocate)"
  printf "slurmctld's processor time %d ms a job, " $((($(controller_ticks) - ticks) * 1000 / $(getconf CLK_TCK) / runs))
  printf 'its memory %d MB; ' $(($(ps -o rss= -p "$(controller_pid)") / 1000))
  printf 'a lease through scontrol %s ms\n' "$(median_ms lease)"
}

report "at first:"
for ((leases = 0; leases < 1000; ++leases)); do lease; done
report "after 1,000 leases:"
