#!/usr/bin/env bats
# The probe against faults planted in the lab's shaped links.

load suite

setup_file() {
  shape_node n02 50
  shape_node n07 100
  shape_uplink leaf3 80
  restart_daemon
  sadvise probe -- --mpi=pmix >"$LAB/work/probe.out" 2>&1 || { cat "$LAB/work/probe.out" && false; }
}
teardown_file() { stop_daemon; }

near='def near(planted_mbit): (.bandwidth_mb_s * 8 / planted_mbit - 1 | fabs) < 0.1;'

@test "it shows its progress, and marks the slow nodes and no others" {
  [[ $(<"$LAB/work/probe.out") == *"] 100%"*"Suspect: n[02,07]."* ]]
  sadvise nodes --json | holds '[.nodes[] | select(.verdict != "healthy") | .name] == ["n02", "n07"]'
}

@test "every node's rate is within 10% of the planted one, with its evidence" {
  sadvise nodes
  sadvise nodes --json | holds "$near"'.nodes | length == 12 and all(
    near({n02: 50, n07: 100}[.name] // 200) and .source == "probed" and .bandwidth_uncertainty_mb_s > 0
    and .measured_at != null and .fixed_delay_seconds.source == "probed")'
}

@test "the slow uplink is blamed, and an uplink that no single pair can fill is measured too" {
  sadvise links
  sadvise links --json | holds "$near"'.links | length == 3 and all(near({leaf3: 80}[.from] // 400))'
}
