#!/usr/bin/env bats
# The first day: sacct's output alone, with --db. The history is generated, and n05 is planted 40% slow.

bats_require_minimum_version 1.5.0
load ../support/json

# 240 runs, an hour apart, of ann's md and bob's cfd on three of twelve nodes.
write_dump() {
  awk 'function draw() { return seed = seed * 16807 % 2147483647 }
  BEGIN {
    seed = 1
    print "JobID|Cluster|User|Partition|Submit|Start|Elapsed|State|NCPUS|NodeList|JobName"
    for (id = 1; id <= 240; ++id) {
      split("", taken)
      for (nodes = ""; length(nodes) < 12;) {
        node = draw() % 12 + 1
        if (!taken[node]++) nodes = nodes sprintf(",n%02d", node)
      }
      seconds = (id % 2 ? 1000 : 2000) * (1 + draw() % 40 / 1000) * (5 in taken ? 1.4 : 1)
      hour = sprintf("2024-01-%02dT%02d", id / 24 + 1, id % 24)
      printf "%d|alps|%s|main|%s:00:00|%s:05:00|00:%02d:%02d|COMPLETED|12|%s|%s\n", id, id % 2 ? "ann" : "bob",
        hour, hour, seconds / 60, seconds % 60, substr(nodes, 2), id % 2 ? "md" : "cfd"
    }
  }'
}

setup() {
  source=$BATS_TEST_DIRNAME/../..
  cd "$BATS_TEST_TMPDIR" || return
  unset SADVISE_CONF
  write_dump >jobs.txt
  advise import jobs jobs.txt >import.out 2>&1
}

advise() { "$BUILD/sadvise" --db test.db "$@"; }
json_of() { advise "${@:2}" --json | holds ".schema == 1 and ($1)"; }

@test "sacct alone names the slow node, with no topology" {
  [[ $(<import.out) == *"] 100%"*"240 new jobs"*"Suspect: n05."* ]]
  json_of '.nodes == 12 and .jobs == 240 and .suspect_nodes == 1 and .topology == null' status
  json_of '[.nodes[] | select(.verdict != "healthy") | [.name, .switch, .bandwidth_mb_s, (.slowdown * 10 | round)]]
    == [["n05", null, null, 14]]' nodes
  json_of '.verdict == "suspect" and .history.spells[0].cleared_at == null and .history.slowdown.low > 1.3' node n05
  [[ $(advise node n05) == *"sadvise verify n05"* ]]
  run -1 advise node n99
  run -2 advise node
}

@test "an import names a slow switch" {
  printf 'SwitchName=leaf%d Nodes=m%d[1-8]\n' 1 1 2 2 3 3 4 4 5 5 6 6 >topology.conf
  echo 'SwitchName=spine Switches=leaf[1-6]' >>topology.conf
  "$BUILD/sadvise" --db switch.db import topology topology.conf
  awk 'function draw() { return seed = seed * 16807 % 2147483647 }
  BEGIN {
    seed = 1
    print "JobID|JobName|Start|ElapsedRaw|State|NodeList"
    for (id = 1; id <= 600; ++id) {
      one = draw() % 6 + 1; other = (one + draw() % 5) % 6 + 1
      printf "%d|md|%d|%d|COMPLETED|m%d%d,m%d%d\n", id, 1700000000 + 3600 * id,
        (1000 + draw() % 40) * (one == 3 || other == 3 ? 1.4 : 1), one, draw() % 8 + 1, other, draw() % 8 + 1
    }
  }' >switch.txt
  [[ $("$BUILD/sadvise" --db switch.db import jobs switch.txt) == *"workload. Suspect switch: leaf3." ]]
  "$BUILD/sadvise" --db switch.db import jobs switch.txt --json | holds '.history | .suspect_switches == ["leaf3"] and .suspects == []'
}

@test "an endless line or endless empty rows end every import" {
  for kind in topology routes links timings jobs; do
    run -1 advise import $kind - < <(yes , | tr -d '\n')
    [[ $output == *":1: the line is "* ]]
    run -1 advise import $kind - < <(yes ';;;;;;;;;')
    [[ $output == *"rows without a letter or a digit"* || ($kind == jobs && $output == *"no header"*) ]]
  done
}

@test "a file of another kind is refused before it is sent" {
  for kind in routes links timings; do
    run -1 "$BUILD/sadvise" --db other.db import $kind jobs.txt
    [[ $output == *"jobs.txt:1: the"* && ! -e other.db ]]
  done
}

@test "a node's history is told in plain words" {
  run -0 advise node n05
  [[ $output == *" runs on it took 1."*" as long as on similar nodes"* ]]
  [[ $output == *"Slow period: runs took 1."*" until now"* ]]
  [[ $output == *"a range in brackets holds the true value with a probability of 90%"* ]]
}

@test "a node is said to make run times vary only if the range leaves out zero" {
  [[ $(advise node n05) != *"vary by an extra"* ]]
  # Each of n05's runs is now slowed by another amount.
  write_dump | awk -F'|' -v OFS='|' '$10 ~ /n05/ {
    split($7, time, ":")
    seconds = (60 * time[2] + time[3]) * (0.75 + $1 * 7 % 11 / 16)
    $7 = sprintf("%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60)
  } 1' | "$BUILD/sadvise" --db erratic.db import jobs -
  [[ $("$BUILD/sadvise" --db erratic.db node n05) == *"it makes run times vary by an extra "[1-9]* ]]
}

@test "a dump saved another way gives the same findings" {
  advise nodes --json >clean.json
  rm test.db
  {
    printf '\xEF\xBB\xBFJanuary\r\n\r\n'
    awk -F'|' '{ sub(/T0/, " 0", $6); print $11 ";" $10 ";" $8 ";" $7 ";" $6 ";" $3 ";" $1 ";\r" }' jobs.txt
    printf '7.batch;\r\n' | sed 's/^/batch;n01;COMPLETED;00:00:05;2024-01-01 07:05:00;;/'
  } >saved.txt
  json_of '.added == 240 and .skipped == {not_data: 2, step: 1} and .rows == 243' import jobs - <saved.txt
  advise nodes --json | diff - clean.json
}

@test "importing again adds nothing, whichever columns the dump has, but a requeued run is new" {
  json_of '.added == 0 and .known == 240' import jobs jobs.txt
  cut -d'|' -f1,3,6-8,10,11 jobs.txt >few.txt
  cat few.txt jobs.txt >joined.txt
  json_of '.added == 0 and .known == 480' import jobs joined.txt
  sed -n '1p; 2s/2024-01-01T01:05/2024-02-01T01:05/p' jobs.txt >requeued.txt
  json_of '.added == 1' import jobs requeued.txt
  rm test.db
  json_of '.added == 240 and .known == 240' import jobs joined.txt
  json_of '[.workloads[].workload.cpus] == [12, 12]' report variability
}

@test "a bad row names its line and cause, and a missing column the command that gives it" {
  rm test.db
  sed '4s/|00:[0-9:]*|COMPLETED/|soon|COMPLETED/' jobs.txt >bad.txt
  run -0 advise import jobs bad.txt
  [[ $output == *"239 new jobs"*"Skipped 1: rows that could not be read"*"bad.txt:4: Elapsed is 'soon'"* ]]
  sed -n '1p; 4p' bad.txt >all_bad.txt
  run -1 advise import jobs all_bad.txt
  rm test.db
  cut -d'|' -f1-9,11 jobs.txt >short.txt
  run -1 advise import jobs short.txt
  [[ $output == "sadvise: short.txt:1: the header lacks NodeList; "*"sacct -a"* && ! -e test.db ]]
  run -1 advise import jobs absent.txt
}

@test "a job's name stays text" {
  name=$'\'); DROP TABLE jobs; --|{}\t$(touch ran) %s \e[31m'
  head -n 1 jobs.txt >named.txt
  for id in {1..5}; do
    echo "90$id|alps|eve|main|Unknown|2024-03-0${id}T00:00:00|00:10:00|COMPLETED|1|n01|$name"
  done >>named.txt
  advise import jobs named.txt
  [[ $(advise job 901 --json | jq -r .name) == "$name" && ! -e ran ]]
  for call in jobs "job 901" "report variability"; do
    # shellcheck disable=SC2086
    run -0 advise $call
    [[ $output == *"DROP TABLE jobs; --|{}"* && $output != *$'\e'* ]]
  done
}

@test "the reports explain the variability, and claim nothing without data" {
  json_of '[.workloads[] | [.workload.name, .variability.runs, .variability.hardware_share > 0.9]] | sort
    == [["cfd", 120, true], ["md", 120, true]]' report variability
  json_of '[.workloads[].workload.user] == ["ann"]' report variability --user ann
  json_of '[.workloads[].variability | [.runs, .hardware_share > 0.9]] == [[24, true], [24, true]]' \
    report variability -S 2024-01-03 -E 2024-01-05
  json_of '.backtest and .predicted_runs == 238 and .coverage > 0.85 and .coverage < 0.95 and .error < 0.03
    and .baseline.error <= .baseline.baseline_error' report accuracy
  json_of '.predicted_runs == 0 and .coverage == null' report accuracy --starttime 2025-01-01
  json_of '.regressions == []' report regressions
  json_of '.measured.finding == "not_enough_data" and .suspect_tier.run_time_ratio == null' report benefit
  json_of '.jobs == 0 and .imported_jobs == 240' report coverage
  [[ $(advise report benefit) == *"not enough data"* ]]
}

@test "imported jobs are predicted from the runs before them, with or without node lists" {
  predicted='[.jobs[] | select(.predicted_low_seconds < .predicted_seconds and .predicted_seconds < .predicted_high_seconds)]'
  json_of "(.jobs[0].predicted_seconds == null) and ($predicted | length == 238)" jobs
  advise jobs --json | jq '[.jobs[].predicted_seconds]' >whole.json
  rm test.db
  sed '2,101d' jobs.txt | advise import jobs -
  head -n 101 jobs.txt | advise import jobs -
  advise jobs --json | jq '[.jobs[].predicted_seconds]' | diff - whole.json
  [[ $(advise report accuracy) == *"Baseline:"*"median of the last five like runs"* ]]

  rm test.db
  awk -F'|' -v OFS='|' '{ $10 = NR == 1 ? "NNodes" : 3 } 1' jobs.txt | advise import jobs -
  json_of "$predicted | length == 238" jobs
  json_of '.predicted_runs == 238' report accuracy
}

@test "a node that fails jobs is suspect, and one whose jobs time out too" {
  rm test.db
  awk -F'|' -v OFS='|' '$10 ~ /n05/ { $8 = "TIMEOUT" } $10 ~ /n09/ && $1 % 3 { $8 = "FAILED" } 1' jobs.txt | advise import jobs -
  json_of '[.faults[] | [.name, .symptom]] | sort == [["n05", "timeouts"], ["n09", "failures"]]' faults
  json_of '[.nodes[] | select(.verdict == "suspect") | .name] == ["n05", "n09"]' nodes
}

@test "a comparison tells slow hardware from noise" {
  mapfile -t slow < <(grep 'n05.*md$' jobs.txt | cut -d'|' -f1)
  mapfile -t sound < <(grep -v n05 jobs.txt | grep 'md$' | sort -t'|' -k7,7 | cut -d'|' -f1)
  json_of '.comparison | .cause == "hardware" and .slow_nodes == ["n05"] and .hardware_factor > 1.3' \
    job "${slow[0]}" --compare "${sound[0]}"
  json_of '.comparison.cause == "within_noise"' job "${sound[1]}" --compare "${sound[0]}"
  run -1 advise job 1 --compare 999
}

@test "place avoids what history found, and a reset forgets jobs and measurements" {
  advise import topology "$source/etc/example/topology.conf"
  advise import links "$source/etc/example/links.csv"
  json_of '[.nodes[] | select(.verdict == "suspect") | .name] == ["n02", "n05"]' nodes
  json_of '(.baseline.nodes | index("n05")) and (.nodes | index("n05") | not)' place --nodes 4 --among 'n[05-12]'
  json_of '.switches | length > 0 and all(.verdict != "suspect")' links
  run -1 advise node reset n05,n99
  advise node reset 'n[02,05]'
  json_of '[.nodes[] | select(.verdict == "suspect")] == []' nodes
  json_of '.verdict == "unknown" and .reset_at != null and .avoided == false' node n05
  advise import links "$source/etc/example/links.csv"
  json_of '[.nodes[] | select(.verdict != "healthy") | .name] == ["n02"]' nodes
}

@test "a replay is marked as simulated, and the advice meets the slow node less" {
  json_of '.simulated and .advised.jobs == 240 and .advised.exposed_jobs < .best_fit.exposed_jobs
    and .advised.useful_utilisation > 0' replay --load 60 --suspect-tier
  [[ $(advise replay) == Simulated*"Utilisation"*"Useful utilisation"* ]]
  run -2 advise replay --load none
}

@test "a replay with the selector keeps jobs off the slow node, and takes no suspect tier" {
  json_of '.advised.jobs == 240 and .advised.exposed_jobs == 0 and .best_fit.exposed_jobs > 0' replay --load 60 --selector
  run -2 advise replay --selector --suspect-tier
  [[ $output == *"not both"* ]]
}

@test "a wrong call of the experiment is refused before Slurm is asked" {
  advise import topology "$source/etc/example/topology.conf"
  run -2 advise sensitivity
  run -2 advise sensitivity --loads 150 -- true
  run -1 advise sensitivity --nodelist 'n[01-04]' -- true
  [[ $output == *"two or more leaf switches"* ]]
}

@test "XDMoD's records import with every row accounted for, and blame no node" {
  file=$source/../shared/data/slurm/xdmod-phillips.sacct
  [[ -f $file ]] || skip "the public data is not beside the checkout"
  rm test.db
  json_of '.rows == 4285 and .added + .known == 4046 and .skipped == {never_started: 239}
    and .history.suspects == []' import jobs "$file"
  json_of '.added == 0' import jobs "$file"
}

@test "awkward dumps: a fuller one, one glued to the next, a row that looks like a header, and the repeated hour" {
  cd "$BATS_TEST_TMPDIR"
  import() { TZ=Europe/Berlin "$BUILD/sadvise" --db awkward.db import jobs - --json 2>/dev/null; }
  short='JobID|Start|Elapsed|State|NodeList|JobName'
  full='JobID|JobName|User|Constraints|Start|Elapsed|State|NodeList'
  printf '%s\n' "$short" '9|2026-01-05T10:00:00|00:10|COMPLETED|n1|winter' \
    "1|2026-10-25T02:30:00|00:10|COMPLETED|n1|a|b$short" '2|2026-10-25T09:00:00|never|COMPLETED|n1|start|end' |
    import | holds '.added == 2 and .skipped.bad == 1'
  printf '%s\n' "$full" '8|summer|ann||2026-07-05T10:00:00|00:10|COMPLETED|n1' \
    '1|a|b|ann||2026-10-25T02:30:00|00:10|COMPLETED|n1' | import | holds '.added == 1 and .known == 1'
  "$BUILD/sadvise" --db awkward.db job 1 --json | holds '.name == "a|b" and .user == "ann"'
}
