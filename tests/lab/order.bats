#!/usr/bin/env bats
# Rank order, on a cluster whose node names alternate between two switches.
# lab: --leaves 2 --alternate --uplink-mbit 200
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load suite

setup_file() {
  # A profile from the preload would decide the order of later steps.
  start_with_slow_node "preload: asked"
  tell_rates
}
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() { clear_cluster; }

# in_allocation SALLOC_OPTIONS SCRIPT: `ranks SRUN_OPTION...` in it prints each rank's node.
# Slurm frees a step's CPUs after its srun has ended. A next step that came sooner would print that it waits, or
# take other nodes.
in_allocation() {
  read -ra options <<<"$1"
  salloc --quiet "${options[@]}" bash -ec '
    srun() {
      while squeue --noheader --steps --jobs="$SLURM_JOB_ID" --format=%i | grep -q "\.[0-9]"; do sleep 0.05; done
      command srun "$@"
    }
    ranks() { srun --label "$@" printenv SLURMD_NODENAME | sort -n | awk "{ print \$2 }" | xargs; }
    '"$2"
}

slurms_order="n01 n02 n03 n04 n05 n06 n07 n08"

# From 26.05 on, Slurm groups the nodes by switch for a step with several ranks on each.
slurms_block_order() { if since_slurm 26.05; then echo "n01 n03 n05 n07 n02 n04 n06 n08"; else echo "$slurms_order"; fi; }

@test "a step is grouped by switch with rank 0 in place, and later steps are not affected" {
  run -0 in_allocation -N8 'ranks --advise=pattern=ring; ranks'
  [[ ${lines[0]} == n01* && $(crossings "${lines[0]}") == 2 && ${lines[1]} == "$slurms_order" ]]
  expect_record "$(newest_job)" '[.steps[].order.reason.code] == ["reordered", "order_not_asked"]'
}

@test "an MPI program is reordered with mpi or fast, and its sums stay the same bit for bit" {
  run -0 in_allocation "-N8 --ntasks-per-node=2" 'for words in off mpi; do srun --advise=$words node_mates; done'
  [[ ${lines[0]} == "2 ranks on my node"* && ${lines[0]} == "${lines[1]}" ]]
  if since_slurm 26.05; then code=no_clear_gain; else code=reordered; fi
  expect_record "$(newest_job)" ".steps[1].order.reason.code == \"$code\""
  clear_cluster
  in_allocation "-N8 -J fast" 'export SADVISE=fast; srun node_mates; ranks'
  expect_record "$(newest_job)" '[.steps[].order.reason.code] == ["reordered", "not_mpi"]'
}

@test "one that may call what the order would slow is reordered only for a pattern, with the same bits" {
  run -0 in_allocation -N8 'for words in mpi pattern=allreduce off; do srun --advise=$words hazards; done'
  [[ ${lines[0]} == "${lines[2]}" && ${lines[1]} == "${lines[2]}" ]]
  expect_record "$(newest_job)" '[.steps[].order.reason.code] == ["may_slow", "reordered", "off"]'
}

@test "under PMI2, only a step with one rank a node is reordered" {
  run -0 in_allocation "-N8 --ntasks-per-node=2" \
    'export SADVISE=pattern=ring; ranks --mpi=pmi2; ranks --mpi=pmi2 -n8 --ntasks-per-node=1'
  [[ $(xargs -n 1 <<<"${lines[0]}" | uniq | xargs) == "$(slurms_block_order)" && $(crossings "${lines[1]}") == 2 ]]
  expect_record "$(newest_job)" '[.steps[].order.reason.code] == ["mpi_plugin", "reordered"]'
}

@test "a step without words keeps Slurm's order, and does not keep a later step from its own" {
  run -0 in_allocation -N8 'srun node_mates; ranks; srun --advise=fast node_mates; srun node_mates; ranks'
  [[ ${lines[1]} == "$slurms_order" && ${lines[4]} == "$slurms_order" ]]
  expect_record "$(newest_job)" '[.steps[].order.reason.code]
    == ["order_not_asked", "order_not_asked", "reordered", "order_not_asked", "order_not_asked"]
    and (.steps[0].order.reason.text | test("pattern=.*mpi.*fast"))'
  clear_cluster
  batch -N8 --wrap 'srun node_mates; srun -N1 -n1 -r3 true; srun --advise=pattern=ring true'
  expect_record "$(newest_job)" '[.steps[] | select(.id != "batch") | .order.reason.code]
    == ["order_not_asked", "reordered"]'
}

@test "like steps with the same words get the same order, so that a rank finds the files of its predecessor" {
  run -0 in_allocation "-N8 --advise=pattern=ring" 'ranks; ranks'
  [[ $(crossings "${lines[0]}") == 2 && ${lines[1]} == "${lines[0]}" ]]
}

@test "with several ranks a node, whole nodes trade places" {
  order=$(in_allocation "-N8 --ntasks-per-node=2" 'ranks -N8 --advise=pattern=ring')
  [[ $(xargs -n 1 <<<"$order" | uniq -c | grep -c ' 2 n0') == 8 && $(crossings "$order") == 2 ]]
}

@test "a batch job's step is reordered, also with -c and with options that have no bearing on it" {
  for options in "" "-c2" "-n8 -c2 --ntasks-per-core=1 --ntasks-per-socket=1 --tmp=0 --contiguous"; do
    read -ra options <<<"$options"
    batch -N8 "${options[@]}" --wrap 'srun --advise=pattern=ring ${SLURM_CPUS_PER_TASK:+-c $SLURM_CPUS_PER_TASK} --label printenv SLURMD_NODENAME'
    [[ $(wc -l <out) == 8 && $(crossings "$(sort -n out | cut -d ' ' -f 2 | xargs)") == 2 ]]
  done
}

@test "a step on part of the allocation is recorded with its nodes" {
  in_allocation -N8 'srun -N2 -n2 -w n03,n06 true'
  expect_record "$(newest_job)" '.steps[0].nodes == "n[03,06]"'
}

@test "the tasks' environment shows no trace of the distribution, so a nested srun works" {
  run -0 in_allocation -N8 'for words in off pattern=ring; do srun --advise=$words env | grep -E "DISTRIBUTION|CPU|TASKS" | sort -u | md5sum; done'
  [[ ${lines[0]} == "${lines[1]}" ]]
  run -0 in_allocation -N8 'srun --advise=pattern=ring sh -c "[ \$SLURM_PROCID != 0 ] || srun --overlap -N1 -n1 hostname"'
  [[ $output == n0? ]]
}

@test "the user's own layout, and a step on part of the allocation, are left alone" {
  run -0 in_allocation -N8 'export SADVISE=pattern=ring; ranks -m cyclic; ranks -N6 -n6; ranks -n9 --overcommit'
  [[ ${lines[0]} == "$slurms_order" && ${lines[1]} == "n01 n02 n03 n04 n05 n0"[67] && ${lines[2]} == "n01 $(slurms_block_order)" ]]
  expect_record "$(newest_job)" '.steps | length == 3 and all(.order.action == "none")'
}

@test "at the default level, the site's words leave a script's own table of hosts right" {
  start_with_slow_node "advise: [mpi, pattern=ring]"
  tell_rates
  run -0 in_allocation -N8 'export table=$(scontrol show hostnames | xargs)
    srun bash -c "hosts=(\$table); echo \${hosts[SLURM_NODEID]} \${hosts[SLURM_PROCID]} \$SLURMD_NODENAME"'
  [[ $(grep -cE '^(n0.) \1 \1$' <<<"$output") == 8 ]]
  expect_record "$(newest_job)" '.steps[0].order.reason.code == "order_not_asked"'
}

@test "the site's fast permits an order, and the user's exact takes that back" {
  start_with_slow_node "advise: fast" "preload: asked"
  tell_rates
  in_allocation -N8 'srun node_mates; srun --advise=exact node_mates'
  expect_record "$(newest_job)" '[.steps[].order.reason.code] == ["reordered", "order_not_asked"]'
}

@test "shadow records the order and keeps Slurm's" {
  start_with_slow_node "mode: shadow"
  tell_rates
  [[ $(in_allocation -N8 'ranks --advise=pattern=ring') == "$slurms_order" ]]
  expect_record "$(newest_job)" '.steps[0] | .order.action == "shadow" and .ordered_nodes != ""'
}
