#!/usr/bin/env bats
# From a fault to its repair, under Slurm's own rules for drained nodes.

bats_require_minimum_version 1.5.0
load suite

setup() {
  cd "$LAB/work" || return
  rm -rf "$LAB/sadvise"
  restart_daemon
}
teardown() {
  stop_daemon
  scontrol update NodeName=n02 State=RESUME 2>/dev/null || true
  clear_cluster
}

# What a shell may hold for its user's own jobs. Each would break a job of ours that took it.
with_job_settings() {
  SLURM_LABELIO=1 SLURM_STDOUTMODE=/dev/null SRUN_OUTPUT=/dev/null SLURM_STDINMODE=none SLURM_NTASKS=40 \
    SLURM_JOB_ID=4242 SLURM_EXPORT_ENV=NONE SLURM_HOSTFILE=/none SLURM_PARTITION=none SRUN_CPUS_PER_TASK=99 \
    SALLOC_GRES=none:9 SALLOC_RESERVATION=none SINFO_PARTITION=none "$@"
}

state_of() { sinfo --noheader --nodes="$1" --format=%T; }

@test "a drained node keeps its fault until it passes, and no job gets it meanwhile" {
  shape_node n02 100
  tell_rates n02=12
  scontrol update NodeName=n02 State=DRAIN Reason=repair
  waiting=$(sbatch --parsable --nodelist=n02 --output=/dev/null --wrap true)

  run -1 sadvise verify n02
  [[ $output == *"n02 did not pass: it fails in bandwidth"* && $output != *RESUME* ]]
  sadvise faults --json | holds '[.faults[].name] == ["n02"]'

  shape_node n02 "$LAB_NODE_MBIT"
  with_job_settings sadvise verify n02 --json -- --mpi=pmix | tee result
  holds '.passed and (.parts[0] | .cleared and .resume_command == "scontrol update NodeName=n02 State=RESUME"
    and [.tests[].test] == ["bandwidth", "latency", "arithmetic", "memory"])' <result
  sadvise faults --json | holds '.faults == []'
  [[ $(state_of n02) == drained && $(squeue --noheader --jobs="$waiting" --format=%T) == PENDING ]]
}

@test "a node that still has a job is left alone" {
  salloc --quiet --no-shell --nodelist=n02
  scontrol update NodeName=n02 State=DRAIN Reason=repair
  run -1 sadvise verify n02
  [[ $output == "sadvise: cannot test n02: it is still draining"* ]]
}

@test "the test of a drained node ends when Slurm takes its partners back" {
  cat >endless <<'END'
#!/bin/sh
echo $$ >"started.$SLURMD_NODENAME"
exec sleep 100
END
  chmod +x endless
  scontrol update NodeName=n02 State=DRAIN Reason=repair
  sadvise verify n02 --program "$PWD/endless" 3>&- &
  wait_until 30 test -s started.n01 -a -s started.n02
  [[ $(squeue --noheader --name=sadvise-probe --format=%N) == "n[01,03-04]" ]]
  scancel --name=sadvise-probe
  wait_until 30 is_gone "$(<started.n01)"
  wait_until 30 is_gone "$(<started.n02)"
  wait $! || true
}

@test "a repaired uplink passes, and its fault is cleared" {
  awk 'BEGIN {
    print "source,destination,latency_us,bandwidth_mb_s"
    for (i = 1; i <= 12; ++i) for (j = i + 1; j <= 12; ++j) printf "n%02d,n%02d,50,%d\n", i, j, (i <= 4 && j > 4 ? 4 : 25)
  }' | sadvise import links -
  sadvise faults --json | holds '[.faults[] | [.kind, .name]] == [["link", "leaf1-spine"]]'
  run -0 with_job_settings sadvise verify leaf1-spine --partners 'n[01-02,05-06]'
  [[ $output == *"leaf1-spine passed, and its fault is cleared."* ]]
  sadvise faults --json | holds '.faults == []'
}

@test "doctor's own job ignores the shell's settings too" {
  with_job_settings sadvise doctor --json >found.json
  holds '[.checks[] | select(.subject == "hints").result] | length > 0 and all(. == "ok")' <found.json
}
