#!/usr/bin/env bats
# lab: --leaves 2
# What an admin does with a running sadvise, and what others may not.

bats_require_minimum_version 1.5.0
load suite

# A routine probe is a plain user's MPI job, and so must start late for the reason that programs/collective.c gives.
setup_file() {
  local probe=$LAB/prefix/libexec/sadvise/sadvise-probe
  mv "$probe" "$probe.real"
  printf '#!/bin/sh\n/bin/sleep 0.5\nexec %s "$@"\n' "$probe.real" | install /dev/stdin "$probe"
}

setup() {
  cd "$LAB/work" || return
  source=$BATS_TEST_DIRNAME/../..
}
teardown() {
  stop_daemon
  clear_cluster
  rm -rf "$LAB"/sadvise/*
}

next_nodes() { wait_until 20 all_nodes_idle && nodes_of -N4; }

# restart_node NODE [COMMAND]: as start_node.
restart_node() {
  wait_until 20 all_nodes_idle
  kill "$(cat "$LAB/spool/$1.pid")"
  wait_until 10 test ! -e "$LAB/spool/$1.pid"
  start_node "$@" 3>&-
  wait_until 10 test -s "$LAB/spool/$1.pid"
}

# finding CHECK [DOCTOR_OPTION...]: "RESULT: TEXT"
finding() {
  sadvise doctor --json "${@:2}" 2>/dev/null | jq -r ".checks[] | select(.subject == \"$1\") | \"\(.result): \(.text)\""
}

@test "a pause lifts the tier, outlives a restart, and is audited" {
  start_with_slow_node "suspect_tier: true"
  wait_until 10 weights_are "1 2"
  run -2 sadvise pause
  run -1 as_member sadvise pause --reason mischief
  sadvise pause --reason "ticket 17"
  weights_are 1
  restart_daemon "suspect_tier: true" "deadline_ms: 3000"
  [[ $(next_nodes) == "n01 n02 n03 n04" ]]
  expect_record "$(newest_job)" '.reason_code == "paused" and (.reason | contains("ticket 17"))'
  sadvise status | grep -q 'Paused.*ticket 17'
  weights_are 1

  sadvise resume
  [[ $(next_nodes) != *n02* ]]
  sadvise audit --json | holds '[.entries[] | "\(.user) \(.action)"]
    == ["sadvise start", "root import links", "root pause", "sadvise start", "root resume"]'
  run -1 as_member sadvise audit
}

@test "a reload takes effect, and a wrong one changes nothing" {
  start_with_slow_node "mode: shadow"
  configure_sadvise "mode: apply" "deadline_ms: 3000"
  [[ $(finding daemon --no-job) == "warning: "*"sadvise reload"* ]]
  kill -HUP "$(daemon_pid)"
  wait_until 5 metric_is "sadvise_info{version=\"$(sadvise status --json | jq -r .version)\",mode=\"apply\"} 1"
  [[ $(next_nodes) != *n02* ]]

  configure_sadvise "mode: off" "colour: blue"
  run -1 sadvise reload
  [[ $output == *"old configuration stays: $SADVISE_CONF:2: colour: unknown key"* ]]
  echo "[not even YAML" >>"$SADVISE_CONF"
  sadvise pause --reason "the switch still works"
  sadvise resume
  [[ $(sadvise release) == *"sadvised still runs"* ]]
  configure_sadvise "mode: off" "database: /elsewhere.db"
  run -1 sadvise reload
  [[ $output == *"database"*"takes a restart"* ]]
  sadvise status --json | holds '.mode == "apply"'
  metric_is "sadvise_reload_failed 1"

  configure_sadvise "mode: shadow" "partitions: {main: {mode: apply}}"
  [[ $(sadvise reload) == *"in mode shadow, and partition main in apply." ]]
}

# Under `./run sanitize`, this fails if the daemon leaks the comments, as libslurm would have it do.
@test "jobs and nodes with comments are read like any others" {
  start_with_slow_node
  scontrol update NodeName=n01 Comment=noted Extra=noted
  job=$(sbatch --parsable -N2 --output=/dev/null --wrap 'srun sleep 100')
  scontrol update JobId="$job" AdminComment=noted
  expect_record "$job" '.state == "RUNNING"'
  scancel "$job"
  expect_record "$job" '.state == "CANCELLED"'
}

@test "users see their own jobs, readers all, and only admins change anything" {
  start_with_slow_node
  srun -N2 true
  others=$(newest_job)
  as_member srun -N2 true
  own=$(newest_job)
  expect_record "$own" '.state == "COMPLETED"'
  as_member sadvise jobs --json | holds "[.jobs[].id] == [\"$own\"]"
  run -1 as_member sadvise job "$others"
  [[ $(signer=as_member post /v1/finish "{\"job\": $others, \"number\": 9, \"elapsed_seconds\": 1}") == 200 ]]

  restart_daemon "reader_group: member"
  as_member sadvise job "$others" --json | holds '[.steps[].id] == ["0"]'
  as_member sadvise audit
  for change in "db forget root" "db prune --before now" "node reset n02" "reload" "resume"; do
    # shellcheck disable=SC2086  # a command's words
    run -1 as_member sadvise $change
    [[ $output == *"only root and sadvise may change"* ]]
  done

  restart_daemon "admin_group: member"
  as_member sadvise db forget member
  sadvise jobs --json | holds 'all(.jobs[]; .user == "root")'
  run -1 grep -r '"user":"member"' "$LAB/sadvise"
}

@test "requests that are unsigned, replayed, altered or past a limit are refused" {
  start_with_slow_node
  for path in status jobs submit pause no/such/request; do
    for method in GET POST; do
      [[ $(curl --silent --noproxy '*' -o /dev/null -w '%{http_code}' -X $method head:6830/v1/$path) == 401 ]]
    done
  done
  credential=$(credential_for /v1/status '{}')
  [[ $(post /v1/status '{}' "$credential") == 200 && $(post /v1/status '{}' "$credential") == 401 ]]
  grep -q -i replayed reply
  [[ $(post /v1/resume '{}' "$(credential_for /v1/status '{}')") == 401 ]]
  [[ $(post /v1/status '{ }' "$(credential_for /v1/status '{}')") == 401 ]]

  [[ $(signer=as_member post /v1/status "$(printf '%1048577s' '{}')") == 413 ]]
  [[ $(post /v1/status "{\"version\": $(printf '[%.0s' {1..32})") == 400 ]]
  grep -q 'nested more than 32' reply
  for _ in {1..300}; do exec {socket}<>/dev/tcp/head/6830; done
  exec {socket}<>/dev/tcp/head/6830
  run -1 read -r -t 2 -u "$socket"  # closed at once; a timeout would be above 128
}

@test "the metrics are valid, and hold all that the dashboard and the alerts use" {
  start_with_slow_node
  next_nodes
  wait_until 10 metric_is 'sadvise_decisions_total{mechanism="nodes",action="offered",reason="avoids_suspect"} 1'
  metric_is 'sadvise_nodes{verdict="suspect"} 1'
  metrics | promtool check metrics
  metrics >page
  cat "$source"/etc/monitoring/* | grep -o 'sadvise_[a-z_]*' | sed -E 's/_(bucket|count)$//' | sort -u >used
  [[ -s used && -z $(awk '$2 == "TYPE" { print $3 }' page | sort | comm -13 - used) ]]
  restart_daemon "metrics: false"
  run ! metrics
}

@test "doctor passes a sound installation, and names each planted fault" {
  start_with_slow_node "mpi: [openmpi-4.1, mpich-4.0]"
  sadvise db backup backup.db
  srun -N2 true
  wait_until 20 all_nodes_idle
  sadvise doctor --json >found.json
  holds '[.checks[] | select(.result != "ok" and .subject != "slurm")] == [] and (.checks | length) == 15' <found.json

  scontrol update NodeName=n05 Weight=2
  [[ $(finding weights --no-job) == "warning: "*"1 and 2 are too close"* ]]
  scontrol update NodeName=n05 Weight=1

  restart_node n04 "mount --bind -o noexec $LAB/hints $LAB/hints"
  [[ $(finding hints) == "warning: $LAB/hints is mounted noexec on n04"* ]]
  restart_node n03 "mount -t tmpfs empty $LAB/hints"
  [[ $(finding hints) == "failed: n03 cannot read $LAB/hints while other nodes can"* ]]
  wait_until 20 all_nodes_idle
  [[ $(finding hints --nodelist n03 -- --export=NONE) == "warning: none of n03"* ]]
  restart_node n03
  restart_node n04

  printf '#include <stdint.h>\nconst char plugin_name[] = "sadvise", plugin_type[] = "spank";
    const uint32_t plugin_version = 0x150800;' | cc -shared -x c -o "$LAB/work/sadvise.so" -
  mv "$LAB/etc/plugstack.conf" plugstack.own
  echo "optional $LAB/work/sadvise.so" >old.conf
  echo "include $LAB/work/ol*.conf" >"$LAB/etc/plugstack.conf"
  plugin=$(finding plugin --no-job)
  mv plugstack.own "$LAB/etc/plugstack.conf"
  [[ $plugin == "failed: Slurm "*" does not load $LAB/work/sadvise.so"* ]]

  scontrol create PartitionName=debug Nodes='n[01-02]'
  restart_daemon "mode: shadow" "partitions: {debug: {mode: apply}}"
  wait_until 20 all_nodes_idle
  sadvise doctor --json >found.json
  holds 'any(.checks[]; .text | startswith("n[01-02] can read")) and
    any(.checks[]; .text | startswith("no job in debug can be steered"))' <found.json
  wait_until 20 all_nodes_idle
  scontrol delete PartitionName=debug
  restart_daemon "partitions: {debug: {mode: apply}}"
  [[ $(finding partitions --no-job) == "warning: Slurm has no partition 'debug'" ]]

  restart_daemon "routing: updown" "routing_root: nowhere"
  [[ $(finding routing --no-job) == "warning: routing_root nowhere is no switch"* ]]

  configure_sadvise "mpi: openmpi-5.0"
  [[ $(finding openmpi-5.0 --no-job) == "warning: release 4.1"* ]]
  stop_daemon
  run -1 sadvise doctor
  [[ $output == *"cannot ask sadvised"* ]]
}

@test "the node check needs no network, and keeps its verdict through an outage" {
  start_with_slow_node
  check() { unshare --net sadvise node check "$@"; }
  wait_until 5 grep -q "n02 suspect" "$LAB/hints/verdicts"
  stop_daemon
  run -0 check n02
  [[ $output == "n02 is suspect: 4."* ]]
  run -0 check n01 --strict
  [[ $output == "n01 is healthy"* ]]
  run -1 check n02 --strict
  ((${#lines[@]} == 1))

  # Opening a pipe blocks as a dead file server does.
  rm "$LAB/hints/verdicts"
  mkfifo "$LAB/hints/verdicts"
  run -1 timeout 5 sadvise node check n02 --strict
  rm "$LAB/hints/verdicts"
  run -0 check n01 --strict
  run -0 check n04 --strict
  [[ $output == "n04 is unknown: cannot "* ]]
}

@test "a dump with full host names gives advice for Slurm's nodes, and doctor names hosts that do not match" {
  restart_daemon "deadline_ms: 3000"
  sadvise generate fat-tree 2x2 nodes=4 | sed -E 's/"n0*([1-8]) HCA/"n0\1.hpc.example.org HCA/' >dump.txt
  wait_until 10 sadvise nodes -N n01
  sadvise import topology dump.txt
  tell_rates n02=6
  [[ $(next_nodes) != *n02* && -z $(finding names --no-job) ]]
  wait_until 5 grep -E "^n02 suspect .* rates 12500 12500$" "$LAB/hints/verdicts"
  [[ $(sadvise node check n02.hpc.example.org) == *" is suspect: "* ]]
  sed 's/"n0\([78]\)\./"ib\1./' dump.txt | sadvise import topology -
  [[ $(finding names --no-job) == "warning: "*"lacks 2 of Slurm's 8 nodes (n[07-08])"*"ib[7-8]"* ]]
}

measured_nodes_are() { [[ $(sadvise nodes --json | jq -r '.nodes[] | select(.source == "probed").name' | xargs) == "$1" ]]; }

@test "routine probing covers idle nodes in small jobs, and stops at its budget" {
  allocate --exclusive --nodelist='n[01-02]'
  restart_daemon "routine_probing: {node_minutes_per_day: 6, nodes_per_job: 3}"
  wait_until 60 measured_nodes_are "n03 n04 n05"
  sleep 4
  sadvise jobs --json --user sadvise | holds '[.jobs[] | select(.state == "COMPLETED")] | length == 1'
  [[ $(squeue --noheader --states=all --user=sadvise --format=%y | sort -u) == 2147483645 ]]

  configure_sadvise "routine_probing: {node_minutes_per_day: 60, nodes_per_job: 3}"
  sadvise reload
  wait_until 60 measured_nodes_are "n03 n04 n05 n06 n07 n08"
}

has_planned_nodes() { [[ $(scontrol show node n08) == *PLANNED* ]]; }

@test "routine probing uses nodes that are kept for a waiting job, and does not delay it" {
  sbatch --quiet --exclusive --nodelist='n[01-02]' --time=30 --output=/dev/null --wrap 'sleep 100'
  waiting=$(sbatch --parsable --exclusive --nodes=8 --time=30 --output=/dev/null --wrap true)
  wait_until 60 has_planned_nodes
  start=$(squeue --noheader --jobs="$waiting" --format=%S)
  restart_daemon "routine_probing: {node_minutes_per_day: 60, nodes_per_job: 6}"
  wait_until 60 measured_nodes_are "n03 n04 n05 n06 n07 n08"
  [[ $start != N/A && $(squeue --noheader --jobs="$waiting" --format=%S) == "$start" ]]
}
