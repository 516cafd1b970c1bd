#!/usr/bin/env bats
# The probe against faults planted in the lab's shaped links.

load suite

setup() {
  cd "$LAB/work" || return
  rm -rf "$LAB/sadvise"
  restart_daemon
}
teardown() { stop_daemon; }

near='def near(planted_mbit): (.bandwidth_mb_s * 8 / planted_mbit - 1 | fabs) < 0.1;'

@test "it marks the slow nodes and no others, blames a slow uplink, and gets every rate within 10%" {
  shape_node n02 50
  shape_node n07 100
  shape_uplink leaf3 80
  run sadvise probe -- --mpi=pmix
  [[ $status == 0 && $output == *"] 100%"*"Measuring "*" again"*"Suspect: n[02,07]. Suspect link: leaf3-spine."* ]]
  sadvise nodes
  sadvise links

  sadvise nodes --json | holds '[.nodes[] | select(.verdict != "healthy") | .name] == ["n02", "n07"]'
  sadvise nodes --json | holds "$near"'.nodes | length == 12 and all(
    near({n02: 50, n07: 100}[.name] // 200) and .source == "probed" and .bandwidth_uncertainty_mb_s > 0
    and .measured_at != null and .fixed_delay_seconds.source == "probed")'
  # No single pair can fill the two sound uplinks.
  sadvise links --json | holds "$near"'.links | length == 3 and all(near({leaf3: 80}[.from] // 400))'
}

@test "a disturbance that passes does not condemn a sound node" {
  shape_node n10 20
  sadvise probe --nodelist 'n[09-11]' >summary 2>progress &
  # A third of the bar is most of the first pass, which has then timed n10 with both of its partners.
  wait_until 60 grep -qF '##########' progress
  shape_node n10 "$LAB_NODE_MBIT"
  wait $!
  sadvise nodes --nodelist 'n[09-11]'
  grep -F 'Suspect: none.' summary
  sadvise nodes --nodelist 'n[09-11]' --json | holds "$near"'.nodes | all(near(200) and .verdict == "healthy")'
}

# Open MPI crashes where the fence at the end of MPI_Init lets a rank through early. MPI_Finalize has the same
# fence, and there a rank can be made late.
@test "PMIx's fence waits for every node, in the lab and in the probe's job at any site" {
  cat >late_rank <<'EOF'
#!/usr/bin/python3
import os, time
from mpi4py import MPI
mark = "arrived." + os.environ["SLURM_JOB_ID"]
if MPI.COMM_WORLD.rank == 1:
    time.sleep(0.5)
    open(mark, "w").close()
MPI.Finalize()
os.stat(mark)
print("observed round_trip:n09,n10 1048576 0.04 0")
EOF
  chmod +x late_rank
  srun --nodelist 'n[09-10]' late_rank
  # "mixed" is Slurm's default, which the lab's mpi.conf replaces.
  SLURM_PMIX_FENCE=mixed sadvise probe --nodelist 'n[09-10]' --program "$PWD/late_rank"
}
