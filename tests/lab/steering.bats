#!/usr/bin/env bats
# Node choice through real srun, sbatch and salloc. The daemon is told that n02 is slow.

bats_require_minimum_version 1.5.0
load suite

setup_file() { start_with_slow_node; }
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() { clear_cluster; }

@test "plain Slurm takes the slow node, and a plain srun avoids it and prints nothing" {
  [[ $(nodes_of -N4 --advise=off) == "n01 n02 n03 n04" ]]
  clear_cluster
  run --separate-stderr srun -N4 printenv SLURMD_NODENAME
  [[ $status == 0 && ${#lines[@]} == 4 && $output != *n02* && -z ${stderr:-} ]]
  weights_are 1
  [[ $(sadvise node n02) == *"placement avoids it"* ]]
  expect_record "$(newest_job)" '.state == "COMPLETED" and .steered and .reason_code == "avoids_suspect"
    and .elapsed_seconds != null and .steps[0].elapsed_seconds > 0
    and .decision.baseline.predicted_seconds > 2 * .decision.advised.predicted_seconds'
}

@test "sbatch avoids it, and its srun is recorded as a step" {
  id=$(sbatch --parsable --wait -N4 --output=batch.out --wrap 'srun printenv SLURMD_NODENAME')
  [[ $id =~ ^[0-9]+$ && $(wc -l <batch.out) == 4 && $(<batch.out) != *n02* ]]
  expect_record "$id" '.steered and [.steps[].id] == ["batch", "0"]'
  wait_until 3 weights_are 1
}

@test "a script that turns advice off in its body keeps Slurm's nodes" {
  printf '%s\n' '#!/bin/sh' 'export SADVISE=off' 'printenv SLURM_JOB_NODELIST' >off.sh
  batch -N4 off.sh
  [[ $(<out) == "n[01-04]" ]]
  clear_cluster
  batch -N4 <off.sh
  [[ $(<out) == "n[01-04]" ]]
  clear_cluster
  batch -N4 --wrap "$(tail -n 2 off.sh)"
  [[ $(<out) == "n[01-04]" ]]
  expect_record "$(newest_job)" '.reason_code == "off"'
}

@test "a requeued job's first run keeps its time, and its second has missed no lease" {
  id=$(sbatch --parsable -N4 --output=/dev/null --wrap 'sleep 100')
  expect_record "$id" '.state == "RUNNING" and .steered'
  sleep 2
  scontrol requeue "$id"
  expect_record "$id" '.state == "PENDING"'
  scontrol update JobId="$id" StartTime=now
  wait_until 20 job_has "$id" '.state == "RUNNING" and .reason_code == "requeued"'
  sadvise jobs --json --jobs "$id" | holds '.jobs[0] | .state == "REQUEUED" and .steered and .elapsed_seconds >= 2'
}

@test "salloc avoids it, even with no step to carry the token" {
  [[ $(salloc --quiet -N4 printenv SLURM_JOB_NODELIST) == "n[05-08]" ]]
  expect_record "$(newest_job)" .steered
  wait_until 3 weights_are 1
}

@test "a user who is not root is steered, sees only their own jobs, and can change nothing" {
  roots=$(newest_job)
  [[ $(as_member srun -N4 printenv SLURMD_NODENAME) != *n02* ]]
  expect_record "$(newest_job)" '.steered and .user == "member"'
  [[ $(as_member sadvise jobs --json | jq -r '[.jobs[].user] | unique | join(",")') == member ]]
  run -1 as_member sadvise job "$roots"
  run -1 as_member sadvise import topology /etc/slurm/topology.conf
  [[ $output == *"only root and sadvise"* ]]
}

@test "the user's own nodes, exclusions, --immediate and --export=NONE are kept" {
  [[ $(nodes_of -w 'n[01-02]') == "n01 n02" ]]
  expect_record "$(newest_job)" '.steered == false and .decision != null'
  clear_cluster
  [[ $(nodes_of -N4 -x 'n[05-08]') == "n09 n10 n11 n12" ]]
  clear_cluster
  [[ $(nodes_of -N4 --immediate) == "n05 n06 n07 n08" ]]
  clear_cluster
  [[ $(srun -N4 --export=NONE /usr/bin/printenv SLURMD_NODENAME | sort | xargs) == "n05 n06 n07 n08" ]]
}

@test "options with no bearing on the choice, and a job that waits on its own limit, do not stop a lease" {
  sbatch --quiet --array=1-2%1 --nodelist=n12 --output=/dev/null --wrap 'sleep 100'
  wait_until 30 sh -c 'squeue --noheader --format=%r | grep -qx JobArrayTaskLimit'
  wait_until 10 job_has "$(squeue --noheader --states=RUNNING --format=%i)" '.state == "RUNNING"'
  sleep 3.1 # a job that started without asking keeps a lease from opening for that long
  [[ $(nodes_of -N4 -c2 --ntasks-per-core=1 --ntasks-per-socket=1 --gres-flags=enforce-binding --tmp=0) == "n05 n06 n07 n08" ]]
}

@test "a job submitted during another's lease gets what it would get without sadvise" {
  for request in "-N2-8" "-n8" "-N3 --switches=1 --immediate"; do
    read -ra options <<<"$request"
    plain=$(nodes_of --advise=off "${options[@]}")
    clear_cluster
    open_lease
    [[ $(nodes_of "${options[@]}") == "$plain" ]]
    weights_are 1
    clear_cluster
  done
}

@test "twenty jobs at once all run, and all are recorded" {
  before=$(newest_job)
  for index in {1..20}; do
    srun -N3 --exclusive printenv SLURMD_NODENAME >"burst.$index" 2>/dev/null &
    jobs[index]=$!
  done
  for job in "${jobs[@]}"; do wait "$job"; done
  [[ $(cat burst.* | wc -l) == 60 ]]
  for ((id = before + 1; id <= before + 20; ++id)); do
    expect_record "$id" '.state == "COMPLETED" and .decision != null'
  done
  wait_until 6 weights_are 1
}

@test "a job is recorded with all its nodes although one is slow to clean up, and without its suspension" {
  sbatch --quiet -N3 --output=/dev/null --wrap 'sleep 100'
  id=$(newest_job)
  wait_until 10 job_has "$id" '.steps != []'
  scontrol suspend "$id" && sleep 3 && scontrol resume "$id"
  slurmd=$(<"$LAB/spool/$(sadvise job "$id" --json | jq -r '.nodes[-1]').pid")
  kill -STOP "$slurmd"
  scancel "$id"
  cancelled_at=$EPOCHSECONDS
  sleep 2
  kill -CONT "$slurmd"
  expect_record "$id" ".state == \"CANCELLED\" and (.nodes | length) == 3
    and .elapsed_seconds != null and .elapsed_seconds <= $cancelled_at - .started_at - 3"
}

@test "a step's time leaves out its job's suspension" {
  srun -N2 sh -c 'touch started; until [ -e resumed ]; do sleep 0.1; done' 3>&- &
  wait_until 10 test -e started
  id=$(newest_job)
  scontrol suspend "$id" && sleep 5 && scontrol resume "$id"
  touch resumed
  expect_record "$id" '.state == "COMPLETED" and (.steps[0].elapsed_seconds | . != null and . < 5)'
}

@test "a one-node job makes no request" {
  before=$(requests)
  srun true
  srun -N1 -n4 true
  batch --wrap 'srun true'
  [[ $(requests) == "$before" ]]
  expect_record "$(newest_job)" '.reason_code == "one_node"'
}

@test "verbose prints one line, and a mistyped word is told and taken as off" {
  run --separate-stderr srun -N4 --advise=verbose true
  [[ ${stderr:-} == "srun: sadvise: nodes n[05-08] (Slurm would have taken n02"* && $stderr != *$'\n'* ]]
  clear_cluster
  SADVISE=of run --separate-stderr -0 srun -N4 printenv SLURMD_NODENAME
  [[ $output == *n02* && $stderr == *"'of' is not one of off"* ]]
}

@test "--advise shows in each client's help, and the plugin exports only what Slurm looks for" {
  for client in srun sbatch salloc; do "$client" --help | grep -e --advise=WORDS; done
  run -1 grep -Ev '^(slurm_spank_|plugin_|spank_plugin_version)' \
    <(nm --dynamic --defined-only --format=just-symbols "$LAB/prefix/lib/slurm/sadvise.so")
}

@test "the process that listens is neither root nor SlurmUser" {
  listener=$(ss --no-header --listening --tcp --processes 'sport = 6830' | grep -oP 'pid=\K[0-9]+' | sort -u)
  [[ $(ps -o user= -p "$listener") == sadvise ]]
}

@test "with an imported topology, the baseline is still what Slurm would take" {
  start_with_slow_node "database: $LAB/imported/sadvise.db"
  printf 'SwitchName=%s\n' 'a Nodes=n[01,03,05,07]' 'b Nodes=n[02,04,06,08]' 'c Nodes=n[09-12]' 'top Switches=a,b,c' |
    sadvise import topology -
  [[ $(nodes_of -N4) != *n02* ]]
  expect_record "$(newest_job)" '.steered and .decision.baseline.nodes == ["n01", "n02", "n03", "n04"]'
}

@test "shadow records the advice, and changes no weight and no variable" {
  start_with_slow_node "mode: shadow"
  updates=$(grep -c _update_node_weight "$LAB/log/slurmctld.log")
  [[ $(sadvise node n02) != *"placement avoids it"* ]]
  run srun -N4 --advise=fast env
  [[ $output == *SLURMD_NODENAME=n02* && $output != *OMPI_MCA_coll* && $output != *SADVISE_SET* ]]
  expect_record "$(newest_job)" '.steered == false and .hints == [] and .decision.action == "shadow"
    and .steps[0].hints.action == "shadow" and .decision.advised.nodes == ["n05", "n06", "n07", "n08"]'
  [[ $(grep -c _update_node_weight "$LAB/log/slurmctld.log") == "$updates" ]]
}

@test "a partition overrides the mode, and the control group is left alone" {
  start_with_slow_node "mode: off" "partitions: {main: {mode: apply}}"
  [[ $(nodes_of -N4) != *n02* ]]
  clear_cluster
  start_with_slow_node "control_percent: 100"
  run srun -N4 --advise=fast env
  [[ $output == *SLURMD_NODENAME=n02* && $output != *OMPI_MCA_coll* ]]
  expect_record "$(newest_job)" '.decision.action == "control" and .steps[0].hints.action == "control"'
}
