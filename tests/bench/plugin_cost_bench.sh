#!/usr/bin/env bash
# In the lab: what the plugin adds to a job that does nothing. Jobs with and without it take turns, since the
# machine's own drift is larger than the effect.
set -euo pipefail
# shellcheck source=tests/bench/in_lab.bash
source "$(dirname "$0")/in_lab.bash"

# timed PLUGSTACK COMMAND...
timed() {
  cp "$1" "$LAB/etc/plugstack.conf"
  [[ -n ${SLURM_JOB_ID:-} ]] || wait_until 20 all_nodes_idle
  sleep "${pause:-0.02}"
  wall_ms "${@:2}"
}

# added LABEL PAIRS COMMAND...: the median difference within a pair, with its 95% interval by the sign test.
added() {
  local pair with without
  for ((pair = 0; pair < $2; ++pair)); do
    if ((pair % 2)); then
      with=$(timed with.conf "${@:3}") without=$(timed /dev/null "${@:3}")
    else
      without=$(timed /dev/null "${@:3}") with=$(timed with.conf "${@:3}")
    fi
    echo "$without $with"
  done >pairs
  awk '{ print $2 - $1 }' pairs | sort -g | awk -v label="$1" -v plain="$(cut -d ' ' -f 1 pairs | median)" '
    { value[NR] = $1 }
    END {
      middle = int((NR + 1) / 2); reach = int(sqrt(NR))
      printf "  %-38s %6.1f ms plain, %+6.1f ms (%+.1f to %+.1f) with the plugin: %.2fx\n", label, plain,
        value[middle], value[middle - reach], value[middle + reach], 1 + value[middle] / plain
    }'
}

costs() {
  cp "$LAB/etc/plugstack.conf" with.conf
  restart_daemon
  tell_rates n02=6
  added "srun -N1" 301 srun -N1 true
  # Slowly enough to stay under the cap on leases, so that every job is steered.
  pause=0.4 added "srun -N4, steered" 41 srun -N4 true
  sadvise jobs --json | jq -r '"  of its 41 jobs, \([.jobs[] | select(.steered)] | length) were steered"'
  salloc --quiet -N4 "$0" --inside 'added "srun inside an allocation of 4" 61 srun true'
  kill -STOP "$(daemon_pid)"
  added "srun -N4, with the daemon frozen" 11 srun -N4 true
}

main() { in_lab costs; }
start_benchmark "$@"
