#!/usr/bin/env bats
# What people read, and that scripts still get plain rows. CTest sets BUILD.
# In the saved database, job 3 was steered by decision 1, and job 4 was left alone by decision 2.

bats_require_minimum_version 1.5.0
load ../support/json

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  unset SADVISE_CONF
  sqlite3 test.db <"$BATS_TEST_DIRNAME/../db/schema_1.sql"
}

advise() { "$BUILD/sadvise" --db test.db "$@"; }
change_decision() { sqlite3 test.db "UPDATE decisions SET $1 WHERE decision = 1"; }

@test "jobs says what held back a job that would have been steered, but not to scripts" {
  [[ $(advise jobs -j 3) == *" yes "* && $(advise jobs -j 4) != *"no ("* ]]
  for action in shadow control; do
    change_decision "action = '$action'"
    [[ $(advise jobs -j 3) == *" no ($action) "* ]]
    for style in -P -p; do [[ $(advise jobs -j 3 -n $style | cut -d '|' -f 8) == no ]]; done
    [[ $(advise jobs -j 3 -n --csv | cut -d , -f 8) == no ]]
  done
  sqlite3 test.db "UPDATE jobs SET restarts = 1 WHERE id = '3'"
  [[ $(advise jobs -j 3) == *" no "*requeued && $(advise jobs -j 3) != *"no ("* ]]
}

@test "a job's request shows only the options that bear on the decision" {
  request="--account=lab --hold --job-name --nodes=4 --output --quiet --time"
  change_decision "request = '$request'"
  [[ $(advise job 3) == *"Request:     --account=lab --hold --nodes=4 ("* ]]
  advise job 3 --json | holds ".decision.request == \"$request\""
  change_decision "request = '--job-name'"
  [[ $(advise job 3) == *"Request:     no option that affects the choice of nodes ("* ]]
}

@test "one of anything is in the singular" {
  printf '%s\n' "JobID|JobName|Start|Elapsed|State|NodeList" "7|md|2024-01-01T00:00:00|00:10:00|COMPLETED|n01" >one.txt
  run -0 "$BUILD/sadvise" --db new.db import jobs one.txt
  [[ $output == *"Read 1 row: 1 new job,"*"holds 1 run, with 0 repeated workloads"* ]]
  echo "SwitchName=leaf Nodes=n[01-02]" >topology.conf
  [[ $("$BUILD/sadvise" --db new.db import topology topology.conf) == "Imported 2 nodes and 1 switch."* ]]
  [[ $(advise report coverage) == *"for 1 imported job;"* ]]
}

@test "coverage explains its terms and its reasons, and scripts get neither" {
  run -0 advise report coverage
  [[ $output == *"not: no_clear_gain "*" no free nodes clearly beat Slurm's own choice"* ]]
  for term in lease "suspect tier" reached "would reach" "control group"; do
    [[ $output == *Terms:*$'\n'"  $term  "* ]]
  done
  run -0 advise report coverage -P
  [[ ${lines[0]} == "Mechanism|Outcome|Jobs|OfJobs|NodeHours|OfNodeHours" ]]
  [[ $(awk -F '|' '{ print NF }' <<<"$output" | sort -u) == 6 ]]
}

@test "benefit explains its terms" {
  run -0 advise report benefit
  for term in "control group" compared "suspect tier"; do
    [[ $output == *Terms:*$'\n'"  $term  "* ]]
  done
  [[ $(advise report benefit -P) != *Terms:* ]]
}
