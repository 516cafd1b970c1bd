#!/usr/bin/env bats
# The probe against faults planted in the lab's shaped links.

load suite

# Twelve nodes share two processors, so other work on the machine can spoil a measurement.
export BATS_TEST_RETRIES=2

teardown() { stop_daemon; }

near='def near(planted_mbit): (.bandwidth_mb_s * 8 / planted_mbit - 1 | fabs) < 0.1;'

@test "it marks the slow nodes and no others, blames a slow uplink, and gets every rate within 10%" {
  shape_node n02 50
  shape_node n07 100
  shape_uplink leaf3 80
  rm -rf "$LAB/sadvise"
  restart_daemon
  run sadvise probe -- --mpi=pmix
  [[ $status == 0 && $output == *"] 100%"*"Suspect: n[02,07]."* ]]
  sadvise nodes
  sadvise links

  sadvise nodes --json | holds '[.nodes[] | select(.verdict != "healthy") | .name] == ["n02", "n07"]'
  sadvise nodes --json | holds "$near"'.nodes | length == 12 and all(
    near({n02: 50, n07: 100}[.name] // 200) and .source == "probed" and .bandwidth_uncertainty_mb_s > 0
    and .measured_at != null and .fixed_delay_seconds.source == "probed")'
  # No single pair can fill the two sound uplinks.
  sadvise links --json | holds "$near"'.links | length == 3 and all(near({leaf3: 80}[.from] // 400))'
}
