#!/usr/bin/env bats
# Fabrics as a user meets them, with --db. CTest sets BUILD.

bats_require_minimum_version 1.5.0
load ../support/json
load opensm

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  unset SADVISE_CONF
}

advise() { "$BUILD/sadvise" --db test.db "$@"; }
json_of() { advise "${@:2}" --json | holds ".schema == 1 and ($1)"; }
import_fabric() { "$BUILD/sadvise" generate "$@" | advise import topology -; }
# table_of SWITCH LID:PORT..., for a generated fabric.
table_of() {
  local entry
  echo "Unicast lids of switch guid 0x0002c9000010000$1"
  for entry in "${@:2}"; do echo "0x${entry%:*} ${entry#*:}"; done
  echo "$(($# - 1)) valid lids dumped"
}
# Two switches of one description, with a host each, and a cable of each speed between them.
twins_joined_by() {
  local one other port speed
  for one in 1 2; do
    other=$((3 - one)) port=1
    echo "SW $one 1 0x$one 4x EDR - CA 1$one 1 0x1$one ( 'A' - 'n$one' )"
    echo "CA 1$one 1 0x1$one 4x EDR - SW $one 1 0x$one ( 'n$one' - 'A' )"
    for speed in "$@"; do
      port=$((port + 1))
      echo "SW $one $port 0x$one 4x $speed - SW $other $port 0x$other ( 'A' - 'A' )"
    done
  done | advise import topology -
}

@test "routes gives the paths of a ring, with their relays" {
  import_fabric torus 6
  json_of '(.mean_hops * 30 | round) == 58 and .deadlock_free and (.paths | length) == 30
    and all(.paths[]; .in_transit == [])' routes --routing updown --root s0 --paths
  json_of '(.mean_hops * 30 | round) == 54 and any(.notes[]; contains("what-if"))
    and [.paths[] | select(.in_transit != [])] == [{switches: ["s2", "s3", "s4"], in_transit: [1]},
      {switches: ["s4", "s3", "s2"], in_transit: [1]}]' routes --routing in-transit --root s0 --paths
  run -0 advise routes --routing dimension-order
  [[ $output == *"possible on one virtual channel"* ]]
  run -1 advise routes --routing updown --root s9
  [[ $output == *"root s9: the fabric has no such switch"* ]]
}

@test "routes works on topology.conf, and tells what a better root would gain" {
  printf 'SwitchName=%s\n' 'a Nodes=n[1-8]' 'b Nodes=n[9-16]' 'x Switches=a,b' 'y Switches=a,b' >topology.conf
  advise import topology topology.conf
  json_of '.routing == "tree" and .throughput_bound == 1' routes
  json_of '.throughput_bound < 1 and any(.alternatives[]; .routing == "updown" and .root == "a" and .gain > 1)' \
    routes --routing updown --root x
}

@test "routes reports the nodes that are joined, if topology.conf has islands" {
  printf 'SwitchName=%s\n' 'a Nodes=n[1-8]' 'b Nodes=n[9-16]' 'top Switches=a,b' 'apart Nodes=e[1-8]' >topology.conf
  advise import topology topology.conf
  # Eight nodes send 8/15 of their traffic over an uplink as fast as four.
  json_of '(.throughput_bound * 1600 | round) == 1500 and (.covered_share * 300 | round) == 100
    and (.mean_hops * 3 | round) == 4 and any(.notes[]; contains("66.7%"))' routes
  run -1 advise routes --routing updown
  [[ $output == *"it is split"* ]]
}

@test "a root that is not found is never passed over in silence" {
  twins_joined_by EDR
  run -1 advise routes --routing updown --root A
  [[ $output == *"go by their GUIDs, such as 0x0000000000000001"* ]]
  for routing in adaptive updown; do
    echo "{routing: $routing, routing_root: nope}" >root.yaml
    json_of '[.notes[] | select(contains("routing_root nope is no switch"))] | length == 1' \
      --config root.yaml routes --routing updown
  done
}

@test "tables are imported switch by switch, and shortest paths stand in for the rest" {
  import_fabric mesh 2 nodes=2
  table_of 0 a:1 b:2 c:3 d:3 >first.txt
  table_of 1 a:3 b:3 c:1 d:2 >second.txt
  run -0 advise import routes first.txt
  [[ $output == *"1 of 2 switches"*"no route for 100% of"* ]]
  json_of '.routing == "imported" and .covered_share == 0 and .mean_hops == 1
    and (.throughput_bound * 100 | round) == 75 and all(.alternatives[]; (.gain * 100 | round) == 100)' routes
  run -0 advise import routes second.txt
  [[ $output == *"2 have tables now"*"between every pair"* ]]
  json_of '.covered_share == 1' routes
}

@test "only the tables' own routes can deadlock, and not those that stand in for the rest" {
  import_fabric torus 5
  table_of 0 6:1 | advise import routes -
  json_of '.covered_share == 0 and .deadlock_free and any(.notes[]; contains("deadlock check"))' routes
  # All traffic goes the same way round.
  {
    table_of 0 6:1 {7,8,9,a}:2 && table_of 1 7:1 {6,8,9,a}:3 && table_of 2 8:1 {6,7,9,a}:3
    table_of 3 9:1 {6,7,8,a}:3 && table_of 4 a:1 {6,7,8,9}:3
  } | advise import routes -
  json_of '.covered_share == 1 and (.deadlock_cycle | unique | length) == 5' routes
}

@test "tables that loop with earlier ones are refused, and a whole file replaces them" {
  import_fabric mesh 2
  { table_of 0 a:1 b:2 && table_of 1 a:2 b:1; } | advise import routes -
  table_of 0 a:2 b:1 >first.txt
  run -1 advise import routes first.txt
  [[ $output == *"imported earlier"*"routing loop"*"dump_fts | sadvise import routes -"* ]]
  json_of '.covered_share == 1' routes
  table_of 1 a:1 b:2 | cat first.txt - | advise import routes -
  json_of '.covered_share == 1' routes
  table_of 0 b:1 >first.txt
  run -0 advise import routes first.txt
  [[ $output == *"The routes have changed"* ]]
}

@test "links tells parallel cables apart, and compares them with the faster" {
  twins_joined_by EDR SDR
  json_of '[.links[].slowdown * 10 | round] == [10, 125]' links
  run -0 advise links --slow --csv
  [[ ${#lines[@]} == 2 && ${lines[0]} == From,To,*,Slowdown,FromPort,ToPort,* && ${lines[1]} == *,3,3,1000,yes* ]]
  [[ $(advise links --slow | wc -l) == 2 ]]
  twins_joined_by EDR '???'
  json_of '[.links[] | [.slowdown, (.bandwidth_mb_s | round)]] == [[1, 12500], [null, 12500]]' links
  twins_joined_by EDR SDR '???' '???' '???'
  json_of '[.links[].from_port] == [3]' links --slow
}

@test "a link that came up slow is listed, and jobs keep off it" {
  "$BUILD/sadvise" generate fat-tree 3x1 nodes=2 | sed -E '/"(n1 HCA-1|leaf0)" lid [15] /{/H-|lid 5 lmc/s/4xEDR/1xSDR/}' |
    advise import topology -
  json_of '[.links[] | select(.below_peers) | [.from, .to, .to_port, .nominal_mb_s]] == [["n1", "leaf0", 1, 250]]' links
  json_of '.links | length == 1' links --slow
  json_of '(.baseline.nodes | index("n1")) and (.nodes | index("n1") == null)' place --nodes 2
}

@test "the site's routing changes predictions, and one that no longer fits gives way" {
  echo '{routing: updown, routing_root: s0}' >updown.yaml
  echo 'routing: dimension-order' >grid.yaml
  import_fabric torus 6
  # Under up*/down*, these two are four hops apart and not two.
  seconds() { advise --config "$1" place --nodes 2 --among n3,n5 --pattern ring --bytes 8 --json | jq .predicted_seconds; }
  holds --null-input "$(seconds updown.yaml) > 1.3 * $(seconds grid.yaml)"

  export SADVISE_CONF=grid.yaml
  run -0 import_fabric irregular 8
  [[ $output == *"Warning: adaptive routing stands in for dimension-order"* ]]
  json_of '.nodes | length == 4' place --nodes 4
  json_of '.routing == "adaptive" and any(.notes[]; contains("stands in"))' routes
}

@test "a refused dump or table loses nothing" {
  import_fabric torus 3
  "$BUILD/sadvise" generate torus 8x8 | head -n 300 >cut.txt
  run -1 advise import topology cut.txt
  [[ $output == *"cut.txt:"*truncated* ]]
  printf 'Unicast lids of switch guid 0x0002c9000010000%d\n0x0009 002\n1 valid lids dumped\n' 0 1 >loop.txt
  run -1 advise import routes loop.txt
  [[ $output == *"routing loop: packets for LID 9 go round s0 > s1 > s0"* ]]
  json_of '.routing == "adaptive" and .mean_hops == 1 and .notes[0][:10] == "In-transit"' routes
}

@test "model hypercube needs no database, and gives no number past saturation" {
  cube() { "$BUILD/sadvise" model hypercube --dimensions 6 --flits 32 --broadcast-share 0.01 "$@"; }
  cube --channels 3 --rate 0 --json | holds '.broadcast_cycles == 198 and (.unicast_cycles | round) == 35 and .saturated == false'
  cube --channels 3 --rate 0.05 --json | holds '.saturated and .unicast_cycles == null and .broadcast_cycles == null'
  run -2 cube --channels 1 --rate 0.01
  [[ $output == *"virtual channels must be from 2"* ]]
}

@test "our up*/down* is no longer and no busier than OpenSM's" {
  for fabric in 's0 torus 4x4 nodes=3' 's0 irregular 16 nodes=4' 'leaf0 fat-tree 8x4 nodes=8 failed=4'; do
    # shellcheck disable=SC2086  # the words are the arguments
    beside_opensm $fabric | holds --slurp 'length == 2 and .[0].covered_share == 1
      and .[1].mean_traffic_hops <= .[0].mean_traffic_hops + 1e-9
      and .[1].busiest_links[0].load <= .[0].busiest_links[0].load + 1e-9'
  done
}
