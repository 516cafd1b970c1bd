#!/usr/bin/env bats
# The ways in which Slurm can be told its topology. Each test starts Slurm afresh.
# lab: --selector --leaves 2 --alternate --uplink-mbit 200
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load site

setup_file() { keep_labs_settings; }
teardown_file() { stop_daemon; }
setup() {
  cd "$LAB/work" || return
  stop_slurm
}
teardown() { end_jobs; }

# write_topologies DEFAULT: topology.yaml, and a partition for each of its topologies.
write_topologies() {
  local name partitions=("PartitionName=main Nodes=ALL Default=YES")
  local -A bodies=(
    [fabric]='tree: {switches: [{switch: spine, children: "leaf[1-2]"}, {switch: leaf1, nodes: "n[01,03,05,07]"}, {switch: leaf2, nodes: "n[02,04,06,08]"}]}'
    [racks]='block: {block_sizes: [4], blocks: [{block: rack1, nodes: "n[01-04]"}, {block: rack2, nodes: "n[05-08]"}]}'
    [anywhere]='flat: true'
  )
  for name in "${!bodies[@]}"; do
    echo "- {topology: $name, cluster_default: $([[ $name == "$1" ]] && echo true || echo false), ${bodies[$name]}}"
    partitions+=("PartitionName=$name Nodes=ALL Topology=$name")
  done >"$LAB/etc/topology.yaml"
  rm "$LAB/etc/topology.conf"
  set_slurm "${partitions[@]}"
}

@test "topology/block: blocks count as switches, and a job moves within its own" {
  needs_slurm 23.11
  set_slurm TopologyPlugin=topology/block
  printf '%s\n' "BlockName=odd Nodes=n[01,03,05,07]" "BlockName=even Nodes=n[02,04,06,08]" >"$LAB/etc/topology.conf"
  if since_slurm 24.05; then echo BlockSizes=4,8 >>"$LAB/etc/topology.conf"; fi
  start_slurm
  start_with_selector
  is_on_switch n02 even
  [[ $(finding slurm) == ok:* ]]
  is_moved
  is_reordered
}

@test "without the selector, doctor says that weights cannot steer under topology/block" {
  needs_slurm 23.11
  set_slurm TopologyPlugin=topology/block PluginDir=
  printf '%s\n' "BlockName=odd Nodes=n[01,03,05,07]" "BlockName=even Nodes=n[02,04,06,08]" >"$LAB/etc/topology.conf"
  start_slurm
  start_with_slow_node
  [[ $(finding slurm) == "warning: jobs in main "*topology/block*"turn on the selector" ]]
  [[ $(allocate -N2 --exclude=n01,n03,n05,n07) == "n02 n04" ]]
  expect_record "$(newest_job)" '.reason_code == "topology_plugin"'
}

@test "topology.yaml: jobs are moved under each partition's own topology, and within its blocks" {
  needs_slurm 25.05
  write_topologies fabric
  start_slurm
  start_with_selector
  is_on_switch n02 leaf2
  [[ $(finding slurm) == ok:* ]]
  for partition in main fabric anywhere racks; do
    [[ $(allocate -p "$partition" -N2 --exclude='n[01,05-08]') == "n03 n04" ]] ||
      job_has "$(newest_job)" '.decision.baseline.nodes | index("n02") | not'
    clear_cluster
  done
  [[ $(allocate -p racks -N2 --exclude='n[01,05-08]') == "n03 n04" ]]
  expect_record "$(newest_job)" .steered
  clear_cluster
  # The first rack has no other nodes, and the second is whole.
  allocate -w n01 --exclusive
  [[ $(allocate -p racks -N3 --exclusive) == "n02 n03 n04" ]]
  clear_cluster
  is_reordered -p racks --ntasks-per-node=2
}

@test "topology.yaml: under a flat default, the network is the tree that a partition names" {
  needs_slurm 25.05
  write_topologies anywhere
  sed -i '/^PartitionName=racks/d' "$LAB/etc/slurm.conf"
  start_slurm
  start_with_selector
  is_on_switch n02 leaf2
  is_moved -p fabric
  is_reordered
}

@test "a ring: jobs keep Slurm's nodes and order, and doctor says so" {
  needs_slurm 26.05
  echo '- {topology: loop, cluster_default: true, ring: {rings: [{ring: all, nodes: "n[01-08]"}]}}' >"$LAB/etc/topology.yaml"
  start_slurm
  start_with_selector
  [[ $(finding slurm) == "warning: jobs in main keep Slurm's nodes"*topology/ring* ]]
  batch -N4 --ntasks-per-node=2 --wrap 'srun --advise=pattern=ring true'
  expect_record "$(newest_job)" '[.reason_code, .steps[1].order.reason.code] == ["topology_plugin", "topology_plugin"]'
}

@test "SwitchAsNodeRank: jobs are moved, and the order of Slurm's table is the baseline" {
  needs_slurm 23.02
  set_slurm TopologyParam=SwitchAsNodeRank
  start_slurm
  start_with_selector
  is_moved
  is_reordered
  expect_record "$(newest_job)" '.steps[1] | .order.reason.code == "no_clear_gain" and .nodes == "n[01,03,05,07,02,04,06,08]"'
}

@test "a topology that changes while Slurm runs is followed" {
  start_slurm
  start_with_selector
  is_on_switch n08 leaf2
  sed -i 's/,n08//' "$LAB/etc/topology.conf"
  scontrol reconfigure
  wait_until 20 is_on_switch n08 ""
  [[ $(finding slurm) == "warning: jobs on n08 get no advice"* ]]
  since_slurm 25.05 || return 0
  wait_until 20 all_nodes_idle
  scontrol update NodeName=n08 Topology=default:leaf1
  wait_until 10 is_on_switch n08 leaf1
  scontrol update NodeName=n07 Topology=default:leaf2
  wait_until 10 is_on_switch n07 leaf2
}

@test "where Slurm groups the ranks by switch itself, its order is the baseline, and rank 0 stays where it puts it" {
  needs_slurm 26.05
  local script='for words in off pattern=ring; do
    srun --advise=$words $own --label printenv SLURMD_NODENAME | sort -n | awk "{ print \$2 }" | uniq | xargs; done'
  start_slurm
  start_with_selector
  tell_rates
  for options in --ntasks-per-node=2 --mem=0; do
    own=$options batch -N8 --exclusive --wrap "$script"
    [[ $(uniq out) == "n01 n03 n05 n07 n02 n04 n06 n08" ]]
    expect_record "$(newest_job)" '.steps[2] | .order.reason.code == "no_clear_gain" and .nodes == "n[01,03,05,07,02,04,06,08]"'
  done
  batch -w 'n[02-08]' --ntasks-per-node=2 --wrap "$script"
  [[ $(uniq out) == "n03 n05 n07 n02 n04 n06 n08" ]]
  expect_record "$(newest_job)" '.steps[2].order.reason.text | test("rank 0 on n03")'
}
