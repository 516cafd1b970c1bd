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
teardown() {
  shape_node n02 "$LAB_NODE_MBIT"
  end_jobs
}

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

# beside_a_tree NODES BODY: the partition `other` has a topology of its own on those nodes, and the default tree the rest.
beside_a_tree() {
  needs_slurm 25.05
  local rest
  rest=$(scontrol show hostnames 'n[01-08]' | grep -vxFf <(scontrol show hostnames "$1") | paste -sd ,)
  printf '%s\n' "- {topology: fabric, cluster_default: true, tree: {switches: [{switch: leaf1, nodes: \"$rest\"}]}}" \
    "- {topology: own, cluster_default: false, $2}" >"$LAB/etc/topology.yaml"
  rm "$LAB/etc/topology.conf"
  set_slurm "PartitionName=main Nodes=$rest Default=YES" "PartitionName=other Nodes=$1 Topology=own"
}

probe_finds_slow_node() {
  restart_daemon "deadline_ms: 3000" "select_deadline_ms: 100"
  shape_node n02 40
  sadvise probe --partition other
  sadvise nodes --json | holds '[.nodes[] | select(.verdict == "suspect").name] == ["n02"]'
}

@test "topology.yaml: blocks on other nodes than the default tree are served, also for a job on several" {
  beside_a_tree 'n[02,04-08]' \
    'block: {block_sizes: [3], blocks: [{block: rack1, nodes: "n[02,04,06]"}, {block: rack2, nodes: "n[05,07,08]"}]}'
  start_slurm
  SINFO_PARTITION=other start_with_selector
  is_on_switch n01 leaf1
  is_on_switch n02 rack1
  [[ $(finding slurm) == ok:* ]]
  [[ $(allocate -p other -N2 --exclude='n[05,07,08]') == "n04 n06" ]]
  clear_cluster
  batch -p other -N6 --wrap 'srun --advise=pattern=ring,verbose collective bcast 1048576 2'
  cat out
  expect_record "$(newest_job)" '.state == "COMPLETED" and .decision.baseline.nodes != null and
    (.steps[1] | (.order.reason.code | test("no_clear_gain|faster")) and .profile.replaced_broadcasts == 2)'
}

@test "topology.yaml: a flat partition on other nodes than the default tree is probed and served" {
  beside_a_tree 'n[02,04,06,08]' 'flat: true'
  start_slurm
  probe_finds_slow_node
  wait_until 10 selector_has .connected
  sleep 0.5 # the daemon prepares a new model for the selector four times a second
  [[ $(finding slurm) == ok:* ]]
  is_on_switch n02 flat:1
  [[ $(allocate -p other -N2) == n0[468]\ n0[468] ]]
  expect_record "$(newest_job)" '.steered and .reason_code == "avoids_suspect"'
}

@test "topology.yaml: a job of a flat partition is served on nodes both in and beside the default tree" {
  beside_a_tree 'n[02,04,06,08]' 'flat: true'
  sed -i 's/^PartitionName=other Nodes=[^ ]*/PartitionName=other Nodes=ALL/' "$LAB/etc/slurm.conf"
  start_slurm
  start_with_selector
  [[ $(allocate -p other -N7) == "n01 n03 n04 n05 n06 n07 n08" ]]
  clear_cluster
  [[ $(allocate -N4) == "n01 n03 n05 n07" ]]
  clear_cluster
  is_reordered -p other
}

@test "topology.yaml: without the selector, the default tree is steered, and doctor names the partition beside it" {
  beside_a_tree 'n[01,03,05,07]' 'flat: true'
  set_slurm PluginDir=
  start_slurm
  SINFO_PARTITION=main start_with_slow_node
  [[ $(finding slurm) == "warning: jobs in other "*"turn on the selector" ]]
  [[ $(allocate -N2) == n0[468]\ n0[468] ]]
  [[ $(allocate -p other -N2) == "n01 n03" ]]
  expect_record "$(newest_job)" '.reason_code == "topology_plugin"'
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
