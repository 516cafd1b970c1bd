#!/usr/bin/env bats
# The command with --db, as a user types it: no daemon, no Slurm, no privileges. CTest sets BUILD.

bats_require_minimum_version 1.5.0
load ../support/json

setup() {
  source=$BATS_TEST_DIRNAME/../..
  cd "$BATS_TEST_TMPDIR" || return
  unset SADVISE_CONF
  advise import topology "$source/etc/example/topology.conf"
  advise import links "$source/etc/example/links.csv"
}

advise() { "$BUILD/sadvise" --db test.db "$@"; }
json_of() { advise "${@:2}" --json | holds ".schema == 1 and ($1)"; }

@test "imported links name the slow node, and place avoids it" {
  json_of '[.nodes[] | select(.verdict == "suspect") | [.name, .switch, (.bandwidth_mb_s | round)]]
    == [["n02", "leaf1", 3020]]' nodes
  json_of '.baseline.nodes == ["n01", "n02", "n03", "n04"] and (.nodes | index("n02") == null)
    and .predicted_seconds * 2 < .baseline.predicted_seconds' place --nodes 4
  json_of '.nodes | length == 6 and (unique - ["n01", "n03", "n04"] == [])' \
    place --nodes 3 --tasks-per-node 2 --among 'n[01-04]' --pattern ring --bytes 64K
  json_of '.mode == "shadow" and .nodes == 12 and .jobs == 0' status
}

@test "links saved another way give the same figures" {
  advise nodes --json | jq 'del(.. | .measured_at?)' >clean.json
  {
    printf '\xEF\xBB\xBFOur links\r\n\r\nNote;Bandwidth MB s;"Destination";SOURCE;latency_us\r\n'
    awk -F, 'NR > 2 { sub(/\./, ",", $3); printf "x; %s;\"%s\";%s;%s\r\n;;;;\r\n", $4, $2, $1, $3 }' \
      "$source/etc/example/links.csv"
  } >saved.csv
  rm test.db
  advise import topology "$source/etc/example/topology.conf"
  advise import links saved.csv
  advise nodes --json | jq 'del(.. | .measured_at?)' | diff - clean.json
}

@test "a bad file gives its name, the line and the cause, and leaves the database as it was" {
  cp test.db before.db
  printf 'SwitchName=a Nodes=n1\nSwitchName=top Switches=a,ghost\n' >bad.conf
  run -1 advise import topology bad.conf
  [[ $output == "sadvise: bad.conf:2: switch ghost is not declared" ]]
  for row in "n01,n99,2,100:node n99 is not in the topology" "n01,n03,2,fast:bandwidth_mb_s 'fast' is not a number" \
    "n01,n03,-2,100:latency_us must be from 0" "n01,n01,2,100:n01 is paired with itself"; do
    printf 'source,destination,latency_us,bandwidth_mb_s\nn01,n02,2,100\n%s\n' "${row%%:*}" >bad.csv
    run -1 advise import links bad.csv
    [[ $output == "sadvise: bad.csv:3: ${row#*:}"* ]]
  done
  printf 'source;destination;latency_us;bandwidth_mb_s\nn01;n02;1,9;3.020\n' >bad.csv
  run -1 advise import links bad.csv
  [[ $output == *"bad.csv:2: bandwidth_mb_s '3.020' could be thousands"* ]]
  cmp test.db before.db
}

@test "a wrong call exits with 2, and a request that cannot be met with 1" {
  run -2 advise place
  run -2 advise place --nodes -4
  run -2 advise place --nodes 4 --pattern spiral
  run -2 advise palce
  [[ $output == *"'palce' was not expected"* ]]
  run -1 advise place --nodes 13
  [[ $output == *13*12* || $output == *12*13* ]]
  run -1 advise place --nodes 2 --among 'n[1-99999999999]'
  [[ $output == *"over a million names"* ]]
  run -1 advise job 5
  run -1 "$BUILD/sadvise" --db mistyped.db jobs
  [[ ! -e mistyped.db ]]
}

@test "real topologies import, and place advises on them" {
  data=$source/../shared/data
  [[ -d $data ]] || skip "the public data is not beside the checkout"
  for file in leonardo/topology.conf:4992 slurm/topograph-tree.conf:96 slurm/topograph-block.conf:96; do
    advise import topology "$data/${file%:*}"
    json_of ".nodes == ${file#*:}" status
    json_of '(.nodes | unique | length == 24) and .predicted_seconds <= .baseline.predicted_seconds' place --nodes 24
  done
}

@test "at the level exact, collectives names the level fast and the algorithms that it would permit" {
  local question=(collectives --nodelist 'n[05-12]' --collective reduce --bytes 1M) fast
  run -0 advise "${question[@]}"
  [[ $output == *" default "*"see --level fast"*"With --level fast"*pipeline* ]]
  fast=$(advise "${question[@]}" --level fast --json | jq -c '.choices[0].runners_up')
  json_of ".choices[0] | .algorithm == \"default\" and .reason.code == \"no_safe_algorithm\"
    and .runners_up != [] and $fast - .runners_up == []" "${question[@]}"
}

@test "the sample configuration is valid" {
  json_of '.mode == "shadow"' status --config "$source/etc/sadvise.yaml"
}

@test "the installed example builds against the installed library" {
  cmake --install "$BUILD" --prefix prefix >/dev/null
  [[ $(find prefix/include -type f) == prefix/include/sadvise/advisor.hpp ]]
  cmake -S prefix/share/sadvise/example/library -B example -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix"
  ninja -C example
  run -0 example/advise test.db
  [[ ${lines[0]} == "nodes: n05,n06,n07,n08" && ${lines[1]} == "algorithm: $(advise collectives --level fast \
    --nodelist 'n[05-08]' --collective allreduce --bytes 1M --json | jq -r '.choices[0].algorithm')" ]]
  run -1 example/advise mistyped.db
  [[ $output == advise:*mistyped.db* ]]
}
