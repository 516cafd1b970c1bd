#!/usr/bin/env bats
# Looking after a database and a configuration, with no daemon. CTest sets BUILD.

bats_require_minimum_version 1.5.0
load ../support/json

setup() {
  source=$BATS_TEST_DIRNAME/../..
  cd "$BATS_TEST_TMPDIR" || return
  unset SADVISE_CONF
  sqlite3 test.db <"$source/tests/db/schema_1.sql"
}

advise() { "$BUILD/sadvise" --db test.db "$@"; }
job_ids() { advise jobs --json | jq -r '[.jobs[].id] | sort | join(" ")'; }

# rows_of FILE: all that released.db holds, by its own columns.
rows_of() {
  local table
  for table in $(sqlite3 released.db .tables); do
    sqlite3 -quote "$1" "SELECT '$table', $(sqlite3 released.db "SELECT group_concat(name) FROM pragma_table_info('$table')")
      FROM $table" | sort
  done
}

@test "a released database opens whole, after a backup" {
  cp test.db released.db
  advise job 3 --json | holds '.steered and .user == "member" and (.steps[0].hint_summary | length) > 0'
  advise nodes --json | holds '[.nodes[] | select(.verdict == "suspect").name] == ["n02"]'
  (($(sqlite3 test.db 'PRAGMA user_version') > 1))
  [[ $(rows_of test.db) == "$(rows_of released.db)" && $(rows_of test.db.schema-1) == "$(rows_of released.db)" ]]
  [[ $(sqlite3 test.db.schema-1 'PRAGMA user_version') == 1 ]]
  [[ $(sqlite3 test.db "SELECT hinted_collectives FROM steps JOIN jobs USING (job) WHERE jobs.id = '3'" | tr , '\n' | sort) == \
    "$(advise job 3 --json | jq -r '.steps[].hint_summary[] | split(":")[0]' | sort)" ]]
}

@test "a database of schema 4 opens with every row of every table" {
  rm test.db
  sqlite3 test.db <"$source/tests/db/schema_4.sql"
  cp test.db released.db
  [[ $(rows_of released.db | grep -oE "^'[a-z_]+'," | sort -u | wc -l) == $(sqlite3 released.db .tables | wc -w) ]]
  advise job 3 --json | holds '.steered and .steps[0].profile.ranks == 4'
  advise nodes --json | holds '[.nodes[] | select(.verdict == "suspect").name] == ["n02"]'
  advise node n07 --json | holds '.reset_at > 0'
  advise status --json | holds '.jobs == 5 and .lost == 3'
  advise audit --json | holds '[.entries[].action] == ["import topology", "import routes", "node reset"]'
  [[ $(job_ids) == "1 2 3 4 900" ]]
  [[ $(rows_of test.db) == "$(rows_of released.db)" && $(rows_of test.db.schema-4) == "$(rows_of released.db)" ]]
  [[ $(sqlite3 test.db 'PRAGMA integrity_check; PRAGMA foreign_key_check') == ok ]]
}

@test "a released database that may only be read stays as it is" {
  cp test.db released.db
  chmod 444 test.db
  as_anyone=()
  ((EUID != 0)) || as_anyone=(setpriv --bounding-set -dac_override)
  "${as_anyone[@]}" "$BUILD/sadvise" --db test.db jobs --json | holds '.jobs | length == 5'
  run -1 "${as_anyone[@]}" "$BUILD/sadvise" --db test.db db forget member
  cmp test.db released.db
}

@test "an upgrade names the old file, which later commands only read" {
  run -0 --separate-stderr advise jobs
  # shellcheck disable=SC2154 # run sets it
  [[ $stderr == *"upgraded test.db; the old file is test.db.schema-1" && $output != *upgrad* ]]
  cp test.db.schema-1 released.db
  ln -s test.db.schema-1 link.db
  for name in test.db.schema-1 link.db; do
    "$BUILD/sadvise" --db "$name" jobs --json 2>&1 | holds '.jobs | length == 5'
    run -1 "$BUILD/sadvise" --db "$name" db forget member
    [[ $output == *"it is the copy from before an upgrade"* ]]
  done
  cmp test.db.schema-1 released.db
  advise db restore test.db.schema-1
  [[ $(sqlite3 test.db 'PRAGMA user_version') == 1 ]]
}

@test "an upgrade removes the partial backup of a killed one, and not that of a living process" {
  # The file size limit kills it during the backup.
  run ! prlimit --fsize=8192 --core=0 "$BUILD/sadvise" --db test.db jobs
  compgen -G 'test.db.schema-1.*'
  touch "test.db.schema-1.partial-$$-abcdef"
  advise jobs
  [[ $(echo test.db.schema-1.*) == "test.db.schema-1.partial-$$-abcdef" ]]
}

@test "a migration that cannot make its backup does not begin" {
  cp test.db released.db
  echo "somebody's notes" >test.db.schema-1
  run -1 advise jobs
  [[ $output == *"test.db.schema-1: it exists, and is not an older backup" ]]
  cmp test.db released.db
}

@test "a backup is whole and private, and replaces only an older one" {
  advise db backup copy.db
  advise db backup copy.db
  [[ $(stat --format=%a copy.db) == 600 ]]
  [[ $("$BUILD/sadvise" --db copy.db jobs --json) == "$(advise jobs --json)" ]]
  advise audit --json | holds '[.entries[].action] == ["db backup", "db backup"]'

  echo precious >notes
  cp test.db other.db
  touch test.db.lease empty
  advise db backup empty
  run -2 advise report html other.db
  for target in notes test.db other.db test.db.lease . missing/copy.db; do run -1 advise db backup "$target"; done
  [[ $(cat notes) == precious ]]
  dd if=/dev/zero of=test.db bs=4096 seek=3 count=20 conv=notrunc status=none
  cp copy.db good.db
  run -1 advise db backup copy.db
  cmp copy.db good.db
  run -1 advise doctor
  [[ $(echo copy.db*) == copy.db ]]
}

@test "restore sets a damaged database aside with its journal, and takes only a sound backup" {
  advise db backup copy.db
  echo junk | tee test.db-journal notes >test.db
  touch empty
  for backup in notes empty absent.db; do run -1 advise db restore "$backup"; done
  [[ $(<test.db) == junk ]]
  advise db restore copy.db
  [[ $(job_ids) == "1 2 3 4 900" && $(cat test.db.replaced{,-journal}) == $'junk\njunk' ]]
  advise db restore copy.db
  [[ $(<test.db.replaced) == junk && -s test.db.replaced-2 ]]
}

@test "a long list of jobs comes whole and in order" {
  { echo 'JobID|User|Start|Elapsed|State|NodeList|JobName'
    awk 'BEGIN { for (id = 9000; id > 1000; --id) print id "|ann|" 1700000000 + id "|00:01:00|COMPLETED|n01|x" }'
  } | advise import jobs -
  [[ $(advise jobs -a -n -P --user ann | cut -d '|' -f 1) == "$(seq 1001 9000)" ]]
}

@test "a dump in the wrong zone is not stored twice, and brings a warning" {
  dump_at() {
    echo 'JobID|User|Start|Elapsed|State|NodeList|JobName'
    for start in "${@:2}"; do echo "$1|ann|$start|00:01:00|COMPLETED|n01|x"; done
  }
  TZ=UTC0 advise import jobs <(dump_at 10 2024-03-01T10:00:00)
  TZ=IST-5:30 run -0 advise import jobs <(dump_at 10 2024-03-01T10:00:00)
  [[ $output == *"1 run stored already with shifted times"*"set TZ"*"0 new jobs, 1 known already"* ]]

  # A job that runs every hour.
  run -0 advise import jobs <(dump_at 11 2024-03-01T{10,11}:00:00)
  [[ $output == *"2 new jobs"* && $output != *warning* ]]
  run -0 advise import jobs <(dump_at 11 2024-03-01T12:00:00)
  [[ $output == *"1 new job"* && $output != *warning* ]]

  # A job that runs every day, and is imported every day.
  advise import jobs <(dump_at 13 2024-03-01T10:00:00)
  run -0 advise import jobs <(dump_at 13 2024-03-02T10:00:00)
  [[ $output == *"1 new job"* && $output != *warning* ]]

  TZ=PST8 run -0 advise import jobs <(dump_at 12 "$(date --utc --date='1 hour ago' +%FT%T)")
  [[ $output == *"1 run with an end in the future"*"set TZ"* ]]
}

@test "an import that names too many different nodes is refused, and changes nothing" {
  wide_jobs() {
    echo 'JobID|User|Start|Elapsed|State|NodeList|JobName'
    for id in "$@"; do echo "$id|ann|1700000000|00:01:00|COMPLETED|r${id}n[1-60000]|x"; done
  }
  run -1 advise import jobs <(wide_jobs {10..29})
  [[ $output == *"cannot import job 13: with its NodeList the history would have over 200000 different nodes" ]]
  [[ $(job_ids) == "1 2 3 4 900" ]]
  advise import jobs <(wide_jobs 10)
  run -1 advise import jobs <(wide_jobs 11 12 13)
  [[ $(job_ids) == "1 10 2 3 4 900" ]]
}

@test "narrow jobs that name too many different nodes are not all learned from" {
  { echo 'JobID|User|Start|Elapsed|State|NodeList|JobName'
    awk 'BEGIN { for (id = 1001; id <= 5000; ++id) print id "|ann|1700000000|00:01:00|COMPLETED|r" id "n[1-64]|x" }'
  } | advise import jobs - --json | holds '.added == 4000 and .history.runs == 5 + 3124'
}

@test "a node that only jobs before the fitted ones used is not said to have had none" {
  { echo 'JobID|User|Start|Elapsed|State|NodeList|JobName'
    awk 'BEGIN { for (id = 1001; id <= 202000; ++id) print id "|ann|" 1700000000 + id "|00:01|COMPLETED|" (id == 1001 ? "old" : "n01") "|x" }'
  } | advise import jobs -
  run -1 advise node old
  [[ $output == *"no known job ran on it since 2023-11-1"*"\`sadvise faults\` judges the older jobs)" ]]
}

@test "prune deletes the old jobs with all that belongs to them, and no measurement" {
  run -2 advise db prune
  run -1 advise db prune --before 2099-01-01
  sqlite3 test.db "UPDATE jobs SET started_at = 1, submitted_at = 1 WHERE id = '900'"
  run -2 advise db prune --before now-6m
  [[ $output == *"'now-6m' could mean minutes or months; write now-6minutes"* ]]
  [[ $(advise db prune --before 2020-01-01) == "Deleted 1 job that had ended by 2020-01-01T00:00:00." ]]
  [[ $(job_ids) == "1 2 3 4" ]]
  sqlite3 test.db "UPDATE jobs SET started_at = 1, submitted_at = 1; UPDATE decisions SET decided_at = 1;
    UPDATE jobs SET state = 'RUNNING', elapsed_seconds = NULL WHERE id = '4'"
  advise db prune --before 2020-01-01
  [[ $(job_ids) == 4 && $(sqlite3 test.db 'SELECT count(*) FROM steps, decisions') == 1 ]]
  advise nodes --json | holds 'any(.nodes[]; .verdict == "suspect")'
}

@test "forget leaves no byte of the user's in the file" {
  grep -qa -e member test.db
  advise db forget member
  [[ $(job_ids) == "1 2 4" ]]
  run -1 grep -a -e member -e tag=melt test.db
  run -1 advise db forget no-such-user
  run -1 "$BUILD/sadvise" --db absent.db db forget member
  [[ ! -e absent.db ]]
}

@test "config check names the file and the line" {
  "$BUILD/sadvise" config check "$source/etc/sadvise.yaml"
  printf 'mode: apply\npartitions:\n  debug:\n    hint: false\n' >site.yaml
  run -1 "$BUILD/sadvise" config check site.yaml
  [[ $output == "sadvise: site.yaml:4: hint: unknown key"* ]]
  printf -- '---\nmode: apply\n---\nexclude_users: [ann]\n' >site.yaml
  run -1 "$BUILD/sadvise" config check site.yaml
  [[ $output == "sadvise: site.yaml:4: a second YAML document"* ]]
  echo "routine_probing: {node_minutes_per_day: 5}" >site.yaml
  run -1 "$BUILD/sadvise" --config site.yaml config check
  [[ $output == *"at least the 8 that one job may take" ]]
}

@test "config show tells what applies in a partition" {
  printf '%s\n' "exclude_users: [member]" "partitions: {debug: {mode: apply, hints: false}}" >site.yaml
  export SADVISE_CONF=site.yaml
  "$BUILD/sadvise" config show --json | holds '.mode == "shadow" and .hints and (.excluded | not)'
  "$BUILD/sadvise" config show -r debug -u member --json | holds '.mode == "apply" and (.hints | not) and .excluded'
}

@test "the alert rules and the dashboard's queries are valid, and a silent plugin is noticed" {
  promtool test rules "$BATS_TEST_DIRNAME/alerts.yaml"
  jq '{groups: [{name: "panels", rules: [.panels[].targets[] | {record: "panel", expr}]}]}' \
    "$source/etc/monitoring/dashboard.json" >panels.yaml
  promtool check rules --lint=none panels.yaml | grep -E 'SUCCESS: [1-9]'
}
