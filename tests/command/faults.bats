#!/usr/bin/env bats
# The list of faults, and what is built on it. All data is generated, and all faults are planted.

bats_require_minimum_version 1.5.0
load ../support/json

advise() { "$BUILD/sadvise" --db test.db "$@"; }
json_of() { advise "${@:2}" --json | holds "$1"; }

# import_history AWK_STATEMENT: 360 jobs of three users on 12 nodes. The statement may change node, seconds and state.
import_history() {
  awk 'BEGIN {
    print "JobID|User|Start|ElapsedRaw|State|NodeList|JobName"
    for (id = 1; id <= 360; ++id) {
      node = id % 12 + 1; seconds = 1000 + id % 7 * 10; state = "COMPLETED"
      '"$1"'
      printf "%d|user%d|%d|%d|%s|%s|work\n", id, (id + int(id / 12)) % 3, 1767225600 + 4000 * id, seconds, state,
        width == 2 ? sprintf("n%02d,n%02d", node, (node + int(id / 12) % 11) % 12 + 1) : sprintf("n%02d", node)
    }
  }' | advise import jobs -
}

# pairs AWK_STATEMENT: all pairs of nodes. The statement may change the rate between from and to.
pairs() {
  awk 'BEGIN {
    print "source,destination,latency_us,bandwidth_mb_s"
    for (from = 1; from <= 12; ++from) for (to = from + 1; to <= 12; ++to) {
      rate = 12000
      '"$1"'
      printf "n%02d,n%02d,2,%d\n", from, to, rate
    }
  }' | advise import links -
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  unset SADVISE_CONF
  export TZ=UTC
  printf '%s\n' 'SwitchName=leaf1 Nodes=n[01-04]' 'SwitchName=leaf2 Nodes=n[05-08]' 'SwitchName=leaf3 Nodes=n[09-12]' \
    'SwitchName=spine Switches=leaf[1-3]' | advise import topology -
}

@test "a slow node explains its jobs, also once a measurement has found it too" {
  import_history 'if (node == 7 && id > 120) seconds *= 2'
  for evidence in 1 2; do
    json_of ".faults | length == 1 and (.[0] | .name == \"n07\" and .jobs == 20 and (.evidence | length) == $evidence
      and .node_hours_lost > 5 and .node_hours_lost < 6.5)" faults
    json_of '.cause | .certainty == "likely" and .faults[0].name == "n07" and .slowdown > 1.9' job 342
    json_of '.cause | .faults == [] and .is_unusual == false' job 343
    pairs 'if (from == 7 || to == 7) rate = 3000'
  done
  json_of '.jobs == 360 and .faults_found[0].name == "n07" and .open_faults == 1' report summary
  advise node reset n07
  json_of '.faults == []' faults
  json_of '.faults_cleared[0].name == "n07" and .open_faults == 0' report summary -S now-1day
  run -2 advise report summary -S now -E now-1day
}

@test "a fault that is measured later is a possible cause only of slow runs" {
  import_history 'width = 2; if (id == 342) seconds *= 2'
  pairs 'if (from == 7 || to == 7) rate = 3000'
  json_of '.cause | .certainty == "possible" and .faults[0].is_found_later' job 342
  json_of '.cause.certainty == "unlikely"' job 330
  json_of '.comparison | .cause == "hardware" and .slow_nodes == ["n07"]' job 342 --compare 336
}

@test "a node that takes and fails every job is found" {
  import_history 'if (id > 330) { node = 7; seconds = 2; state = "FAILED" }'
  json_of '[.faults[] | [.name, .symptom]] == [["n07", "failures"]]' faults
}

@test "placement keeps clear of a dead uplink" {
  pairs 'if ((from > 4 && from < 9) != (to > 4 && to < 9)) rate = 0'
  json_of '[.faults[].name] == ["leaf2-spine"]' faults
  json_of '.nodes | all(test("n0[5-8]") | not)' place --nodes 8
  json_of '[.links[].bandwidth_mb_s] == [0]' links --slow
  [[ $(advise links) != *nan* ]]
}

@test "nodes can be filtered and sorted, and show no rate that was not measured" {
  [[ $(advise nodes --noheader -P --nodelist n01) == 'n01|leaf1|-|-|-|configured|'* ]]
  pairs 'if (from == 7 || to == 7) rate = 3000; else if (from == 2 || to == 2) rate = 6000'
  json_of '[.nodes[].name] == ["n07", "n02"]' nodes --verdict suspect --sort slowdown
  json_of '[.nodes[].name] == ["n08", "n07", "n06", "n05"]' nodes --switch leaf2 --reverse
  json_of '.nodes == []' nodes --switch leaf2 --nodelist n01
  run ! advise nodes --switch leaf2,lef1
  [[ $output == *"cannot list the nodes on switch lef1: the switches that have nodes are leaf["* ]]
}
