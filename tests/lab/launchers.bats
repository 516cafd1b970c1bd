#!/usr/bin/env bats
# The ways in which training jobs take their ranks and their master from Slurm, after a reordering.
# tests/training has the same with PyTorch.
# lab: --leaves 2 --alternate --uplink-mbit 200 --slurm-conf "NodeName=n[01-08] CPUs=4 RealMemory=4000 Gres=gpu:2" --slurm-conf GresTypes=gpu --slurm-conf MpiDefault=none --slurm-conf TopologyPlugin=topology/none
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load suite

setup_file() {
  start_with_slow_node
  # Only sadvise knows the switches, so every release of Slurm gives ranks in the order of the names.
  sadvise import topology "$LAB/etc/topology.conf" >/dev/null
  tell_rates
  # A task's line: its rank, its rank by the node's number, its node, its node by each list, and the master.
  cat >"$LAB/work/task" <<'END'
#!/bin/sh
entry() { scontrol show hostnames "$1" | sed -n "$(($2 + 1))p"; }
echo "$SLURM_PROCID $((SLURM_NODEID * $1 + SLURM_LOCALID)) $SLURMD_NODENAME" \
  "$(entry "$SLURM_STEP_NODELIST" "$SLURM_NODEID") $(entry "$SLURM_JOB_NODELIST" "$SLURM_NODEID")" \
  "$(entry "$SLURM_NODELIST" 0)"
END
  chmod +x "$LAB/work/task"
}
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() { clear_cluster; }

column() { sort -n out | cut -d ' ' -f "$1" | xargs; }

# is_sound RANKS: the step was reordered, and either way of counting gives each rank once, with rank 0 on the master.
is_sound() {
  cat out
  [[ $(column 3) != "$(column 3 | xargs -n 1 | sort | xargs)" ]]
  [[ $(column 1) == "$(seq -s ' ' 0 $(($1 - 1)))" && $(column 2 | xargs -n 1 | sort -n | xargs) == "$(column 1)" ]]
  [[ $(column 4) == "$(column 3)" && $(column 5) == "$(column 3)" ]]
  [[ $(grep -c ' n01$' out) == "$1" ]]
  grep '^0 0 n01 ' out
}

@test "a rank that is computed from SLURM_NODEID is SLURM_PROCID, and the master is the batch host" {
  batch -N8 --ntasks-per-node=2 --gres=gpu:2 --advise=pattern=ring --wrap 'hostname >batch_host; srun ./task 2'
  is_sound 16
  [[ $(column 2) == "$(column 1)" && $(<batch_host) == n01 ]]
}

@test "so it is with one launcher a node, from a login node, at the level fast and with no variable exported" {
  as_member salloc --quiet -N8 srun --advise=fast,pattern=ring --export=NONE ./task 1 >out
  is_sound 8
  [[ $(column 2) == "$(column 1)" ]]
}

@test "each task has the GPUs that it has in Slurm's order, and no variable of ours" {
  run -0 salloc --quiet -N8 --ntasks-per-node=2 --gpus-per-task=1 bash -ec 'for words in off pattern=ring; do
    srun --quiet --advise=$words sh -c "echo \$SLURMD_NODENAME \$SLURM_LOCALID gpu\$CUDA_VISIBLE_DEVICES \$SLURM_SADVISE_NODE_NUMBERS" |
      sort | xargs; done'
  [[ ${lines[0]} == "n01 0 gpu0 n01 1 gpu1 n02 "* && ${lines[1]} == "${lines[0]}" ]]
  expect_record "$(newest_job)" '.steps[1].order.reason.code == "reordered"'
}

@test "if one node has no plugin, every node keeps Slurm's number" {
  kill "$(<"$LAB/spool/n03.pid")"
  wait_until 10 test ! -e "$LAB/spool/n03.pid"
  start_node n03 "mount --bind /dev/null $LAB/etc/plugstack.conf && mount --bind /dev/null /etc/slurm/plugstack.conf" 3>&-
  wait_until 10 srun -w n03 true
  SADVISE=pattern=ring salloc --quiet -N8 srun --verbose ./task 1 >out 2>log
  is_sound 8
  [[ $(sort -k 3 out | cut -d ' ' -f 2 | xargs) == "0 1 2 3 4 5 6 7" ]]
  grep "SLURM_NODEID keeps Slurm's order: 7 of 8 nodes" log
}
