# shellcheck shell=bash
# Leads the daemon, through its own commands alone, to hand out all the advice that its level permits.

# shellcheck source=tests/lab/suite.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lab/suite.bash"
# shellcheck source=tests/support/mpi.bash
source "$(dirname "${BASH_SOURCE[0]}")/../support/mpi.bash"

readonly collectives=(bcast reduce allreduce allgather alltoall reduce_scatter gather scatter barrier)

# With an empty database, so that earlier timings and outcomes have no say. It is told that the uplinks are thin,
# which makes it reorder, as odd and even nodes are on different switches. The real links stay fast.
start_afresh() {
  stop_daemon
  rm -f "$LAB"/sadvise/sadvise.db*
  restart_daemon "deadline_ms: 5000" "placement: false" "mpi: [${mpi_release[openmpi]}, ${mpi_release[mpich]}]" \
    "network: {uplink_mb_s: 5}"
  sinfo --noheader --Node --format=%N | awk '
    { name[NR] = $1 }
    END {
      print "source,destination,latency_us,bandwidth_mb_s"
      for (i = 1; i <= NR; ++i) for (j = i + 1; j <= NR; ++j) print name[i] "," name[j] ",50," ((i + j) % 2 ? 5 : 25)
    }' | sadvise import links - >/dev/null
}

# list_algorithms LIBRARY NODES TASKS_PER_NODE: prints "COLLECTIVE ALGORITHM..." for each. Those that only `fast`
# allows come last. They are tried too, since the default level must not hand them out however good they look.
list_algorithms() {
  local collective level
  for collective in "${collectives[@]}"; do
    for level in exact fast; do
      sadvise collectives --mpi "${mpi_release[$1]}" --nodelist "n[01-0$2]" --tasks-per-node "$3" --level "$level" \
        --collective "$collective" --bytes 1M --json
    done | jq -r '.choices[0] | [.algorithm, .runners_up[].algorithm] - ["default"] | sort[]' |
      awk '!seen[$0]++' | xargs echo "$collective"
  done
}

# plant_timings LIBRARY NODES TASKS_PER_NODE INDEX: reads that list, and makes each collective's INDEXth algorithm
# look fastest by far at all sizes. With 0 all look slow, which favours the preload's own broadcast.
plant_timings() {
  awk -v nodes="$2" -v tasks="$3" -v favoured="$4" '
    BEGIN { print "collective,algorithm,nodes,tasks_per_node,bytes,seconds" }
    {
      for (field = 1; field <= NF; ++field) for (bytes = 64; bytes <= ($1 == "barrier" ? 64 : 2^26); bytes *= 16) {
        seconds = (0.01 + bytes / 1e5) / (favoured > 0 && field == favoured + 1 ? 100 : 1)
        printf "%s,%s,%d,%d,%d,%g\n", $1, field == 1 ? "default" : $field, nodes, tasks, bytes, seconds
      }
    }' | sadvise import timings - --mpi "${mpi_release[$1]}" >/dev/null
}

# advice_given JOB: by the job's record, as {recorded: BOOLEAN, is_preloaded: BOOLEAN, hints: [TEXT...],
# variables: [TEXT...], order: NODES or null}.
advice_given() {
  wait_until 10 job_has "$1" '.steps[0].elapsed_seconds != null' || true
  { sadvise job "$1" --json || echo '{}'; } | jq --compact-output '.steps[0] | {
    recorded: (. != null),
    is_preloaded: (.profile != null),
    hints: (if .hints.action == "offered" then .hint_summary else [] end),
    variables: (.variables // []),
    order: (if .order.action == "offered" then .ordered_nodes else null end)}'
}

# hide_hints_from NODE: as if the shared file system were not mounted there.
hide_hints_from() {
  local pid
  pid=$(<"$LAB/spool/$1.pid")
  kill "$pid"
  wait_until 20 is_gone "$pid"
  start_node "$1" "mount -t tmpfs hidden $LAB/hints"
  wait_until 20 srun --advise=off --nodelist "$1" true
}
