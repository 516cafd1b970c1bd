#!/usr/bin/env bats
# Output for scripts and spreadsheets, from every command. CTest sets BUILD.

bats_require_minimum_version 1.5.0
load ../support/generated_site
load ../support/json

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  unset SADVISE_CONF
  generate_site 4 10 300
  import_site "$BUILD/sadvise" site.db
  mark_as_advised site.db
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

advise() { "$BUILD/sadvise" --db site.db "$@"; }

# The commands that print a table or fields, with what they need.
with_tables=(status nodes "node n0003" links "links --all" faults routes "routes --paths" jobs "job 7" "job 7 --compare 8"
  "model broadcast --ranks 5 --segments 2" "model hypercube --dimensions 4 --flits 8 --channels 2 --rate 0.001"
  "place --nodes 4" "collectives --nodelist n[0005-0012] --collective bcast --bytes 1M --preload" replay doctor
  "config show" audit)
# The rest print a sentence or a file of another format, or need a cluster.
without_tables=(import probe verify generate env "report html" sensitivity "node reset" "node check" "config check" reload
  pause resume db release)

# subcommands [COMMAND]
subcommands() { advise "$@" --help | awk -v group="${1:+$1 }" 'listed && /^  [a-z]/ { print group $1 } /^Subcommands/ { listed = 1 }'; }
calls() { printf '%s\n' "${with_tables[@]}" && subcommands report | grep -v html; }

# is_one_table FILE: sqlite3 complains of a row with too few or too many cells, and of a stray quote.
is_one_table() { [[ -z $(sqlite3 :memory: ".import --csv $1 cells" 2>&1) ]] && head -n 1 "$1" | grep -qE '^Path$|,'; }

@test "every command is known to have a table or to have none" {
  local known name
  known=$(calls && printf '%s\n' "${without_tables[@]}")
  while read -r name; do
    grep -qE "^$name( |$)" <<<"$known" || { echo "add '$name' to a list" && false; }
  done < <(subcommands && for group in node model config; do subcommands $group; done)
}

@test "--csv gives one table, and with --raw no cell has a unit" {
  local -a words
  while read -ra words; do
    echo "${words[*]}"
    advise "${words[@]}" --csv >plain.csv
    advise "${words[@]}" --csv --raw >raw.csv
    is_one_table plain.csv
    is_one_table raw.csv
    # The value of a field is a phrase, and keeps its units.
    [[ $(head -n 1 raw.csv) == Field,Value ]] && continue
    run -1 grep -E '(^|,)-?[0-9][0-9.:e-]*( ?(s|ms|us|min|h|d|B|[KMG]iB|x|%))( \(| ±|,|$)' raw.csv
  done < <(calls)
}

@test "--raw puts the unit in the heading, and neither scales nor rounds" {
  seconds=$(advise jobs -j 7 --json | jq '.jobs[0].elapsed_seconds')
  run -0 advise jobs -j 7 --csv --raw
  [[ $(cut -d , -f 1-5 <<<"${lines[0]}") == JobID,* && ${lines[0]} == *,Elapsed/s,* && ${lines[1]} == *",$seconds,"* ]]
  run -0 advise place --nodes 4 -P --raw
  [[ ${lines[0]} == "Choice|Predicted/s|PredictedError/%|"* ]]
  advise place --nodes 4 --json | holds "(.predicted_seconds / $(cut -d '|' -f 2 <<<"${lines[1]}") - 1 | fabs) < 1e-5"
  [[ $(advise status --csv) == Field,Value*$'\nMode,shadow\n'* && $(advise status -P) == *$'\nMode|shadow\n'* ]]
}

@test "JSON escapes what a terminal would obey" {
  printf 'JobID|Start|Elapsed|State|NodeList|JobName\n1|9|00:01|FAILED|n1|\xC3\xA9\x1B\x7F\xC2\x9B\xE2\x80\xAE\xE2\x81\xA6\n' >odd.txt
  "$BUILD/sadvise" --db odd.db import jobs odd.txt
  for command in jobs "job 1"; do
    # shellcheck disable=SC2086  # a command and its argument
    "$BUILD/sadvise" --db odd.db $command --json | grep -F '"é\u001b\u007f\u009b\u202e\u2066"'
  done
}

@test "jobs come in the order of their submission, also over several pages" {
  awk 'BEGIN { print "JobID|Start|Elapsed|State|NodeList|JobName"
    for (id = 1; id <= 600; ++id) print id "|" 1000 + id * 7 % 300 "|00:01|FAILED|n[1-900]|md" }' >many.txt
  "$BUILD/sadvise" --db many.db import jobs many.txt
  "$BUILD/sadvise" --db many.db jobs --json |
    holds '.schema == 1 and ([.jobs[] | [.submitted_at, (.id | tonumber)]] | length == 600 and . == unique)'
  "$BUILD/sadvise" --db many.db jobs --json -u nobody | holds '.jobs == []'
  TMPDIR=/absent run -1 "$BUILD/sadvise" --db many.db jobs --json
  [[ $output == *"temporary file /absent/"* ]]
}
