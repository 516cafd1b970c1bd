#!/usr/bin/env bats
# lab: --leaves 1 --nodes-per-leaf 2
# A request that takes long shows its progress, ends with its client, and holds up neither a job nor a stop.

bats_require_minimum_version 1.5.0
load suite

# On a torus, the search for a job's nodes takes milliseconds. So this history takes long to replay.
setup_file() {
  cd "$LAB/work" || return
  sadvise generate torus 8x8 nodes=12 | sadvise --db torus.db import topology -
  sadvise --db torus.db nodes --json | jq -r '.nodes[].name' | awk '{ name[NR - 1] = $1 } END {
    print "JobID|User|Partition|Submit|Start|ElapsedRaw|State|NodeList|JobName"
    for (job = 1; job <= 8000; ++job) {
      nodes = name[job * 64 % NR]
      for (place = 1; place < 64; ++place) nodes = nodes "," name[(job * 64 + place) % NR]
      print 900000 + job "|ann|main|" 1e9 + 100 * job "|" 1e9 + 100 * job "|500|COMPLETED|" nodes "|past"
    }
  }' | sadvise --db torus.db import jobs -
}

setup() {
  cd "$LAB/work" || return
  rm -rf "$LAB/sadvise" "$LAB/log/sadvised.log"
  install -d -o sadvise "$LAB/sadvise"
  install -o sadvise torus.db "$LAB/sadvise/sadvise.db"
}
teardown() { stop_daemon; }

# start_replay [OPTION...]: returns once its bar shows, and leaves its process in $replay.
start_replay() {
  : >errors
  env --default-signal=INT sadvise "$@" replay >table 2>errors 3>&- &
  replay=$!
  wait_until 60 grep -q '^Replaying \[#' errors
}

# ends_with STATUS: the replay does, with no result.
ends_with() {
  local status=0
  wait_until 10 is_gone "$replay"
  wait "$replay" || status=$?
  [[ $status == "$1" && ! -s table ]]
}

# Whether the daemon works on a request that `post` has sent.
is_being_answered() { post /v1/progress '{"nonce": "nonce"}' && holds '.share != null' <reply; }

low_priority_threads() { ps -L -o nice= -p "$(daemon_pid)" | grep -cw 15; }
has_low_priority_threads() { (($(low_priority_threads) == $1)); }

@test "a replay in the daemon gives way to jobs, and ends at Ctrl-C" {
  restart_daemon "deadline_ms: 3000"
  start_replay
  wait_until 10 has_low_priority_threads 1
  srun -N2 true
  expect_record "$(newest_job)" '.decision != null'
  has_low_priority_threads 1

  kill -INT "$replay"
  ends_with 130
  wait_until 10 has_low_priority_threads 0
}

@test "a replay of a file shows its progress, and ends at Ctrl-C" {
  start_replay --db torus.db
  kill -INT "$replay"
  ends_with 130
}

@test "a stop of the daemon ends a replay, whose user is told" {
  restart_daemon
  start_replay
  stop_daemon
  ends_with 1
  grep -Eq 'is stopping|is stopped' errors
  run ! grep 'a long request' "$LAB/log/sadvised.log"
}

@test "a stop does not wait for a change that cannot be broken off, and loses no job" {
  restart_daemon "deadline_ms: 3000"
  coproc holder { exec sqlite3 "$LAB/sadvise/sadvise.db" 3>&-; }
  printf '%s\n' ".timeout 20000" "BEGIN IMMEDIATE;" ".print held" >&"${holder[1]}"
  read -r -t 30 <&"${holder[0]}"
  srun -N2 true
  post /v1/db/prune '{"before": 1}' >/dev/null 3>&- &
  wait_until 10 is_being_answered
  stop_daemon
  grep 'stopping without waiting for a long request' "$LAB/log/sadvised.log"
  echo .quit >&"${holder[1]}"

  start_daemon
  expect_record "$(newest_job)" '.decision != null and .state == "COMPLETED"'
}
