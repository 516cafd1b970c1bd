#!/usr/bin/env bats
# lab: --leaves 2
# The daemon keeps running, recovers and says so, and keeps its weights from jobs that cannot ask.

bats_require_minimum_version 1.5.0
load suite

setup() {
  cd "$LAB/work" || return
  database=$LAB/sadvise/sadvise.db
}
teardown() {
  stop_daemon
  clear_cluster
  rm -rf "$LAB"/sadvise/*
}

# finds CHECK PATTERN: doctor has such a line "RESULT: TEXT".
finds() {
  sadvise doctor --no-job --json 2>/dev/null |
    jq -r ".checks[] | select(.subject == \"$1\") | \"\(.result): \(.text)\"" | tee /dev/stderr | grep -E "$2"
}

start_with_tier() {
  start_with_slow_node "suspect_tier: true"
  wait_until 10 weights_are "1 2"
}

weight_updates() { grep -c _update_node_weight "$LAB/log/slurmctld.log"; }
shows_job() { job_has "$1" true; }

# submit SBATCH_OPTION...: prints the id, once the daemon has seen the job.
submit() {
  local id
  id=$(sbatch --parsable --output=/dev/null "$@" --wrap 'sleep 100')
  wait_until 10 shows_job "$id"
  echo "$id"
}

# next_reason: the daemon's reason on a job that it would steer.
next_reason() {
  salloc --quiet -N4 true
  wait_until 10 job_has "$(newest_job)" '.decision != null'
  sadvise job "$(newest_job)" --json | jq -r .reason_code
  wait_until 20 all_nodes_idle
}

@test "--test-only leaves the tier standing, and a frozen child holds up neither requests nor records" {
  start_with_tier
  updates=$(weight_updates)
  sbatch --test-only -N2-4 --wrap true
  [[ $(weight_updates) == "$updates" ]]

  child=$(pgrep --parent "$(pgrep --parent "$(daemon_pid)")")
  kill -STOP "$child"
  srun -N2-4 true
  wait_until 20 job_has "$(newest_job)" '.state == "COMPLETED"' && is_recorded=true
  kill -CONT "$child"
  [[ ${is_recorded:-} ]]
  stop_daemon
  wait_until 10 weights_are 1
}

@test "a hints directory that cannot be made, is read-only or is removed" {
  touch blocker
  hints=$PWD/blocker/hints
  start_with_slow_node "hints_directory: $hints"
  wait_until 10 finds hints "^failed: .*$hints"
  metric_is "sadvise_hints_directory_failing 1"
  rm blocker
  install -d -o sadvise blocker
  wait_until 10 grep "n02 suspect" "$hints/verdicts"

  chmod a-w "$hints"
  wait_until 10 finds hints "^failed: .*Permission denied"
  [[ $(sadvise node reset n02) == *"keeps the old verdict"* ]]
  sadvise status | grep "^Hints.*Permission denied"
  rm -r "$hints"
  wait_until 10 metric_is "sadvise_hints_directory_failing 0"
  sadvise node check n02 --strict
}

@test "during an upgrade the daemon keeps no job waiting, keeps a second one out, and stops at a signal" {
  configure_sadvise
  install -d -o sadvise "$LAB/sadvise"
  sqlite3 "$database" <"$BATS_TEST_DIRNAME/../db/schema_4.sql"
  chown sadvise "$database"
  # Another writer holds the upgrade up, after its backup.
  exec 5> >(sqlite3 "$database" 3>&-)
  printf 'BEGIN IMMEDIATE;\n.shell touch locked\n' >&5
  wait_until 10 test -e locked
  sadvised --config "$SADVISE_CONF" >start.log 2>&1 3>&- 5>&- &
  starting=$!
  wait_until 10 test -e "$database.schema-4"

  run ! is_listening --tcp 6830
  [[ -S /run/sadvise/select.sock && $(ss --unix state listening) != *select.sock* ]]
  run -1 sadvised --config "$SADVISE_CONF"
  [[ $output == *"another sadvised has it, as process $starting" ]]
  kill "$starting"
  wait "$starting"
  grep "upgrading $database from schema 4" start.log
  exec 5>&-
  [[ $(query_database 'PRAGMA user_version') == 4 ]]

  start_daemon
  grep "upgraded $database; the old file is $database.schema-4" "$LAB/log/sadvised.log"
}

@test "a database deleted under the daemon is written again, and one missing at a start is told" {
  start_with_slow_node
  sadvise db backup backup.db
  rm "$database"
  wait_until 10 finds database "^warning: it was deleted while in use"
  restart_daemon
  sadvise status --json | holds '.suspect_nodes == 1'
  finds database "^ok"

  stop_daemon
  rm "$database"
  start_daemon
  finds database "^warning: it was missing at a start.*db restore"
  stop_daemon
  sadvise db restore backup.db
  start_daemon
  finds database "^ok"
}

@test "no lease opens while a held or deferred job that it would harm could start" {
  start_with_slow_node
  # Slurm 26.05 shows a job that gives only its tasks as one with a range of nodes.
  by_tasks="--hold -n8 --ntasks-per-node=4"
  if since_slurm 26.05; then by_tasks+=" -N2"; fi
  for request in "--hold -N4" "--hold -N1 -n4" "$by_tasks" "--begin=now+1hour -N2-8"; do
    read -ra options <<<"$request"
    harmless+=("$(submit "${options[@]}")")
  done
  wait_until 10 sh -c "squeue --noheader --jobs=${harmless[-1]} --format=%r | grep BeginTime"
  [[ $(next_reason) == avoids_suspect ]]
  for request in "-N2-8" "-n8" "-N3 --switches=1"; do
    read -ra options <<<"$request"
    held=$(submit --hold "${options[@]}")
    [[ $(next_reason) == job_may_start ]]
    scancel "$held"
  done
}

@test "jobs that do not ask are counted, and one that a lease would harm stops leases" {
  start_with_slow_node
  cp "$LAB/etc/slurm.conf" slurm.conf  # with no plugstack.conf beside it
  # Each job stays until the daemon has seen it: while one is completing, Slurm shows only the nodes that are left.
  array=$(sbatch --parsable -N2 --array=1-3 --output=/dev/null --wrap 'sleep 100')
  for task in 1 2 3; do expect_record "${array}_$task" '.state == "RUNNING"'; done
  clear_cluster
  finds requests "of the last 1 job on"
  for _ in 1 2 3; do SLURM_CONF=$PWD/slurm.conf allocate -N2; done
  SLURM_CONF=$PWD/slurm.conf allocate -N1 -n4
  wait_until 10 shows_job "$(newest_job)"
  finds requests "^warning: 3 of the last 4 jobs .* most from head"
  metric_is "sadvise_unasked_jobs_total 3"
  clear_cluster
  [[ $(next_reason) == avoids_suspect ]]

  SLURM_CONF=$PWD/slurm.conf allocate -N2-8
  wait_until 10 metric_is "sadvise_unasked_jobs_total 4"
  clear_cluster
  [[ $(next_reason) == unasked_job ]]
}

@test "with slurmctld down the daemon stops soon, and a node that is then hidden gets its weight back" {
  start_with_tier
  controller=$(<"$LAB/state/slurmctld.pid")
  guard=$(pgrep --parent "$(daemon_pid)")
  child=$(pgrep --parent "$guard")
  kill -STOP "$controller"
  kill "$guard" "$child"  # as systemd does
  stop_daemon && wait_until 15 is_gone "$guard" && has_stopped=true
  kill -CONT "$controller"
  [[ ${has_stopped:-} ]]
  weights_are "1 2"

  scontrol update NodeName=n02 State=FUTURE
  run -0 sadvise release
  scontrol update NodeName=n02 State=RESUME
  [[ $output == "Put back the weights of n02." ]]
  weights_are 1
}
