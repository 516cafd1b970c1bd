#!/usr/bin/env bats
# The copy of Slurm's choice of nodes, against slurmctld itself. It adapts to a lab of any size.

load lab.bash

setup() {
  RANDOM=1
  export SADVISE=off
  mapfile -t nodes < <(sinfo --noheader --Node --format=%N)
}

# Leaves of random sizes under up to three middle switches.
draw_topology() {
  local node leaf middle=0 leaves=$((3 + RANDOM % 6)) members=() children=()
  for node in "${nodes[@]}"; do
    leaf=$((RANDOM % leaves))
    members[leaf]+=,$node
  done
  for leaf in "${!members[@]}"; do
    echo "SwitchName=leaf$leaf Nodes=${members[leaf]#,}"
    ((RANDOM % 2 == 0)) || middle=$((RANDOM % 3))
    children[middle]+=,leaf$leaf
  done
  for middle in "${!children[@]}"; do echo "SwitchName=middle$middle Switches=${children[middle]#,}"; done
  echo "SwitchName=top Switches=$(printf 'middle%s,' "${!children[@]}" | sed 's/,$//')"
}

# draw_weights CLASSES
draw_weights() {
  local index weight members=()
  for index in "${!nodes[@]}"; do
    weight=$((RANDOM % 2 == 0 ? 10 * $1 : 10 * (1 + RANDOM % $1)))
    weights[index]=$weight
    members[weight]+=,${nodes[index]}
  done
  for weight in "${!members[@]}"; do scontrol update NodeName="${members[weight]#,}" Weight="$weight"; done
}

# compare nodes|tasks|tasks-per-node|consecutive: one job of a random size, with random nodes out of its reach.
compare() {
  local index count size taken expected free=() excluded='' method=$1
  for index in "${!nodes[@]}"; do
    if ((RANDOM % 4 == 0 && index > 1)); then
      excluded+=,${nodes[index]}
    else
      free+=("${nodes[index]}=${weights[index]}")
    fi
  done
  count=$((2 + RANDOM % (${#free[@]} - 1)))
  case $1 in
    tasks)
      size=(--ntasks $((4 * count)))
      [[ $(sinfo --version) != *" 26.05."* ]] || method=nodes  # as Snapshot::fits_tasks_to_leaves
      ;;
    tasks-per-node) size=(--ntasks $((2 * count)) --ntasks-per-node 2) method=nodes ;;
    *) size=(--nodes "$count") ;;
  esac
  expected=$(best_fit "$LAB/etc/topology.conf" "$method" "$count" "${free[@]}")
  until all_nodes_idle; do sleep 0.01; done
  taken=$(salloc --quiet --immediate=5 "${size[@]}" ${excluded:+--exclude "${excluded#,}"} printenv SLURM_JOB_NODELIST)
  [[ $taken == "$expected" ]] || {
    echo "${size[*]} among ${free[*]}: Slurm took $taken, the copy $expected"
    cat "$LAB/etc/topology.conf"
    return 1
  }
}

@test "the copy of best fit takes slurmctld's nodes in 200 random states" {
  local round state misses=0 kinds=(nodes nodes nodes tasks tasks-per-node)
  for ((round = 0; round < 10; ++round)); do
    draw_topology >"$LAB/etc/topology.conf"
    scontrol reconfigure
    draw_weights $((1 + round % 3))
    for ((state = 0; state < 20; ++state)); do compare "${kinds[state % 5]}" || ((++misses)); done
  done
  echo "# $misses of 200 differ" >&3
  # The copy is of 22.05. Later releases count CPUs in a leaf's fit, and prefer a nearer leaf by another rule.
  if [[ $(sinfo --version) == *" 22.05."* ]]; then ((misses == 0)); else ((misses <= 40)); fi
}

@test "so does the copy for a cluster without a topology plugin" {
  local pid round state
  pid=$(cat "$LAB/state/slurmctld.pid")
  kill "$pid"
  wait_until 20 is_gone "$pid"
  sed -i 's|topology/tree|topology/none|' "$LAB/etc/slurm.conf"
  slurmctld
  wait_until 30 all_nodes_idle
  for round in 1 2 3; do
    draw_weights "$round"
    for ((state = 0; state < 10; ++state)); do compare consecutive; done
  done
}
