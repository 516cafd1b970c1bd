#!/usr/bin/env bats
# lab: --leaves 2
# Whatever fails around the daemon, no job is harmed and no acknowledged outcome is lost. Every fault is planted.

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

expect_plain_job() {
  wait_until 20 all_nodes_idle
  [[ $(nodes_of -N4 2>&1) == "n01 n02 n03 n04" ]]
}

expect_steered_job() {
  wait_until 20 all_nodes_idle
  [[ $(nodes_of -N4 2>&1) == "n05 n06 n07 n08" ]]
}

# Starts a job that stays, on which to report steps, and sets `held` to its id.
hold_job() {
  held=$(sbatch --parsable --nodelist=n08 --output=/dev/null --wrap 'sleep 100')
  expect_record "$held" '.state == "RUNNING"'
}

# report_step NUMBER: prints the HTTP status.
report_step() { post /v1/finish "{\"job\": $held, \"number\": $1, \"elapsed_seconds\": $1}"; }

@test "the daemon killed at random moments under load" {
  start_with_slow_node
  hold_job
  touch go_on
  (for ((step = 1; ; ++step)); do
    [[ -e go_on ]] || break
    [[ $(report_step "$step") != 200 ]] || echo "$step"
  done >acknowledged) 3>&- &
  reporter=$!
  (while [[ -e go_on ]]; do srun -N2 printenv SLURM_JOB_ID || echo failed; done >job_ids 2>job_errors) 3>&- &
  submitter=$!
  RANDOM=1
  for _ in {1..12}; do
    sleep "0.$((RANDOM % 10))$((RANDOM % 10))"
    kill -KILL "$(daemon_pid)"
    stop_daemon
    start_daemon
  done
  rm go_on
  wait "$reporter" "$submitter"

  (($(wc -l <acknowledged) > 12 && $(wc -l <job_ids) > 4))
  run -1 grep failed job_ids
  run -1 grep sadvise job_errors
  expect_record "$held" "$(jq --slurp . acknowledged) - [.steps[].elapsed_seconds] == []
    and (.steps | length) == (.steps | unique_by(.id) | length)"
  # Jobs overlap while their nodes clean up, so the last one need not be the last to be recorded.
  while read -r id; do expect_record "$id" '.state == "COMPLETED"'; done < <(uniq job_ids | tail -n 4)
  sadvise jobs --json --state COMPLETED | holds "[.jobs[].id | tonumber] | sort == $(jq --slurp unique job_ids)"
  wait_until 7 weights_are 1
  [[ $(query_database 'PRAGMA integrity_check') == ok ]]
}

@test "a full disk" {
  mount --mkdir -t tmpfs -o size=2m,uid=sadvise full "$LAB/sadvise"
  start_with_slow_node
  hold_job
  run -1 dd if=/dev/zero of="$LAB/sadvise/ballast"
  # The spool's last block still has room for a few.
  for ((step = 1; $(report_step "$step") == 200; ++step)); do ((step < 100)); done
  grep -q 'No space left' reply
  [[ $(nodes_of -N4 2>&1 | wc -w) == 4 ]]
  job=$(newest_job)
  wait_until 5 metric_is "sadvise_database_failing 1"
  run -0 sadvise pause --reason "full disk"
  [[ $output == *"or a restart"*"No space left"* ]]

  rm "$LAB/sadvise/ballast"
  expect_record "$job" '.state == "COMPLETED" and .steps[0].elapsed_seconds > 0'
  expect_record "$held" "(.steps | length) == $step"
  wait_until 5 metric_is "sadvise_database_failing 0"
  stop_daemon
  weights_are 1
  umount --lazy "$LAB/sadvise"
}

@test "a full disk and then a restart: what fits the reserve is kept, and the rest is counted" {
  mount --mkdir -t tmpfs -o size=2m,uid=sadvise full "$LAB/sadvise"
  start_with_slow_node
  hold_job
  run -1 dd if=/dev/zero of="$LAB/sadvise/ballast"
  for index in {1..6}; do
    srun -N2 --advise=tag=kept true
    ids[index]=$(newest_job)
  done
  kill -KILL "$(daemon_pid)"
  stop_daemon
  start_daemon
  large=$(printf '%1500s' '' | tr ' ' x)
  for _ in {1..80}; do post /v1/submit "{\"options\": {\"$large\": \"\", \"hold\": \"\"}}" >/dev/null; done
  stop_daemon

  rm "$LAB/sadvise/ballast"
  start_daemon
  for id in "${ids[@]}"; do
    expect_record "$id" '.decision.words == "exact,tag=kept" and .steps[0].elapsed_seconds > 0'
  done
  sadvise status --json | holds '.lost > 0 and .lost < 80'
  stop_daemon
  umount --lazy "$LAB/sadvise"
}

@test "a damaged database, and its backup put back" {
  start_with_slow_node
  sadvise db backup backup.db
  expect_steered_job
  before=$(newest_job)
  expect_record "$before" '.state == "COMPLETED"'
  dd if=/dev/urandom of="$database" bs=4096 count=8 conv=notrunc status=none
  expect_steered_job
  during=$(newest_job)
  run -1 sadvise doctor --no-job
  [[ $output == *"database "*"failed"*"db restore"* ]]
  run -1 sadvise db restore backup.db
  [[ $output == *"sadvised is using it, as process $(daemon_pid)"* ]]
  stop_daemon
  run -1 sadvised --config "$SADVISE_CONF"
  [[ $output == *"cannot open the database $database"* ]]
  expect_plain_job

  sadvise db restore backup.db
  start_daemon
  for job in "$before" "$during"; do expect_record "$job" '.steered and .steps[0].elapsed_seconds > 0'; done
}

@test "a database of a newer release, or on a network file system, is refused and left as it is" {
  start_with_slow_node
  stop_daemon
  cc -shared -x c -o nfs.so - <<<'int statfs(const char* path, long* type) { *type = 0x6969; return 0; }'
  LD_PRELOAD=$PWD/nfs.so ASAN_OPTIONS=verify_asan_link_order=0 run -1 sadvised --config "$SADVISE_CONF"
  [[ $output == *"it is on NFS, a network file system"* ]]
  sqlite3 "$database" 'PRAGMA user_version = 999'
  cp "$database" newer.db
  run -1 sadvised --config "$SADVISE_CONF"
  [[ $output == *"it has schema 999"* ]]
  cmp newer.db "$database"
}

start_own_munged() {
  munged --force --key-file "$LAB/munge.key" --socket "$LAB/munge/munge.socket.2" --pid-file "$LAB/munge/pid" \
    --log-file "$LAB/munge/log" --seed-file "$LAB/munge/seed" 3>&-
}

@test "munged down on the daemon's host" {
  mkdir -p "$LAB/munge" host
  start_own_munged
  printf '#!/bin/sh\nexec unshare --mount sh -c "mount --bind %s /run/munge && exec %s $*"\n' \
    "$LAB/munge" "$(command -v sadvised)" >host/sadvised
  chmod +x host/sadvised
  PATH=$PWD/host:$PATH start_with_slow_node
  expect_steered_job
  before=$(newest_job)
  pid=$(cat "$LAB/munge/pid")
  kill "$pid"
  wait_until 10 is_gone "$pid"
  expect_plain_job
  during=$(newest_job)

  start_own_munged
  wait_until 30 job_has "$during" '.state == "COMPLETED"'
  expect_record "$before" '.steps[0].elapsed_seconds > 0'
  stop_daemon
  weights_are 1
  kill "$(cat "$LAB/munge/pid")"
}

@test "slurmctld down and restarted, during a lease and a job" {
  start_with_slow_node
  srun --nodelist='n[07-08]' sh -c 'touch started; until [ -e controller_is_down ]; do sleep 0.1; done; touch ended' 3>&- &
  client=$!
  wait_until 10 test -e started
  job=$(newest_job)
  expect_record "$job" '.state == "RUNNING"'
  open_lease
  pid=$(cat "$LAB/state/slurmctld.pid")
  kill "$pid"
  wait_until 20 is_gone "$pid"
  touch controller_is_down
  wait_until 10 test -e ended
  wait_until 10 metric_is "sadvise_slurm_reachable 0"

  slurmctld 3>&-
  wait "$client"
  wait_until 40 job_has "$job" '.state == "COMPLETED" and .steps[0].elapsed_seconds > 0'
  wait_until 20 weights_are 1
}

@test "a name look-up that stalls" {
  printf 'nameserver 127.0.0.1\noptions timeout:30\n' >resolv.conf
  printf '%s: files\n' passwd group >nsswitch.conf
  echo "hosts: files dns" >>nsswitch.conf
  nc -d -k -u -l 127.0.0.1 53 >questions 3>&- &
  name_server=$!
  wait_until 10 is_listening --udp 53
  configure_sadvise "server: advisor.test:6830" "deadline_ms: 1000"
  run -0 unshare --mount sh -c 'mount --bind resolv.conf /etc/resolv.conf &&
    mount --bind nsswitch.conf /etc/nsswitch.conf && timeout 20 srun -N4 --advise=verbose true'
  kill "$name_server"
  [[ $output == "srun: sadvise: no advice: there was no answer within 1000 ms" ]]
  grep -qa advisor questions
}

@test "slow clients are cut off, and keep no job waiting" {
  start_with_slow_node
  sockets=()
  for _ in {1..200}; do
    exec {socket}<>/dev/tcp/head/6830
    printf 'POST /v1/status HTTP/1.1\r\nPadding: ' >&"$socket"
    sockets+=("$socket")
  done
  expect_steered_job
  # A byte every half second is never idle. Writing fails once the daemon has closed the connection.
  run ! bash -c "for _ in {1..18}; do printf x >&$socket || exit; sleep 0.5; done"
  for socket in "${sockets[@]}"; do exec {socket}>&-; done
}

@test "requests of an older and of a newer release" {
  start_with_slow_node
  hold_job
  [[ $(post /v1/submit '{"options": {"nodes": "2"}, "words": [], "host": "head", "session": 1, "schema": 1}') == 200 ]]
  holds '.token | length == 32' <reply
  [[ $(post /v1/launch "{\"step\": {\"job\": $held, \"allocation\": \"n[07-08]\", \"program\": \"old\",
    \"libraries\": [\"openmpi-4.1\"], \"later_key\": [1]}, \"number\": 0, \"nodes\": 2, \"tasks\": 2}") == 200 ]]
  [[ $(post /v1/finish "{\"job\": $held, \"number\": 0, \"elapsed_seconds\": 3, \"later_key\": {}}") == 200 ]]
  expect_record "$held" '.steps[0] | .program == "old" and .elapsed_seconds == 3'
  [[ $(post /v1/later-request '{}') == 404 ]]
}

@test "a plugin and a daemon of different releases" {
  [[ -d $LAB/other ]] || skip "it takes another release, installed into $LAB/other"
  PATH=$LAB/other/bin:$LAB/other/sbin:$PATH start_with_slow_node
  expect_steered_job
  expect_record "$(newest_job)" '.steered and .steps[0].elapsed_seconds > 0'

  restart_daemon "deadline_ms: 3000"
  sed -i.own "s|$LAB/prefix|$LAB/other|" "$LAB/etc/plugstack.conf"
  expect_steered_job
  mv "$LAB/etc/plugstack.conf.own" "$LAB/etc/plugstack.conf"
  expect_record "$(newest_job)" '.steered and .steps[0].elapsed_seconds > 0'
  sadvise jobs --json | holds '[.jobs[] | select(.steered)] | length >= 2'
}
