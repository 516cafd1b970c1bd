# shellcheck shell=bash
# A standing queue of mixed MPI jobs in a lab with the partition `short`, and a planted slow adapter in n02.

readonly queue_jobs=200

# Runs the queue to its end. Meanwhile it notes in the file `idle` which nodes were idle, and from when to when it asked.
run_standing_queue() {
  local job shape partition watcher
  local shapes=(-N2 -N2 -N3 -N3 -N4 "-n8 -c1" -N2-3 "-N2 --array=0-1" -N1) partitions=(main main main short "short,main")
  shape_node n02 50
  scontrol update PartitionName=main State=DOWN
  scontrol update PartitionName=short State=DOWN
  RANDOM=1
  for ((job = 0; job < queue_jobs; ++job)); do
    shape=${shapes[RANDOM % ${#shapes[@]}]} partition=${partitions[RANDOM % ${#partitions[@]}]}
    [[ $shape != *array* ]] || job=$((job + 1))
    # shellcheck disable=SC2016,SC2086
    sbatch --quiet --output=/dev/null --exclusive --time=$((1 + RANDOM % 3)) --job-name=solve -p "$partition" $shape \
      --wrap 'sleep 1; srun -n $SLURM_JOB_NUM_NODES collective allreduce 524288'
  done
  while sleep 0.1; do echo "$(date +%FT%T.%3N) $(sinfo --noheader --Node -p main --format='%N %t' | awk '$2 == "idle" { print $1 }' | xargs) $(date +%FT%T.%3N)"; done >idle 3>&- &
  watcher=$!
  SECONDS=0
  scontrol update PartitionName=main State=UP
  scontrol update PartitionName=short State=UP
  until queue_is_empty; do sleep 1; done
  # shellcheck disable=SC2034
  queue_seconds=$SECONDS
  kill "$watcher"
}

# The mean share of the nodes that were not idle, until the last job started.
queue_load_percent() {
  awk -v last="$(grep -E 'sched: Allocate|Started JobId' "$LAB/log/slurmctld.log" | tail -n 1 | cut -c 2-24)" '
    $1 < last { ++samples; busy += 12 - (NF - 2) } END { printf "%.0f", 100 * busy / 12 / samples }' idle
}

# Prints "ID HAS_SLOW_NODE" for each job of several nodes that the main scheduler started while it had a choice: n02 and
# enough other nodes of its partition were seen idle just before, and no job had got them since. It reads only Slurm's
# log and `idle`. Backfill keeps nodes for waiting jobs, so its starts are not judged.
jobs_with_a_choice() {
  {
    awk '{ time = $NF; $1 = ""; $NF = ""; print time, "idle", $0 }' idle
    awk '{ print $1, "asking" }' idle
    sed -nE 's/^\[([^]]*)\] sched: Allocate JobId=([0-9_]+)\S* NodeList=(\S+) .*Partition=(\S+).*/\1 start \2 \4 \3/p
      s/^\[([^]]*)\] .*Started JobId=([0-9_]+)\S* in (\S+) on (\S+)/\1 backfill \2 \3 \4/p' "$LAB/log/slurmctld.log" |
      while read -r time kind id partition nodes; do
        echo "$time $kind $id $partition $(scontrol show hostnames "$nodes" | xargs)"
      done
  } | sort --stable --key=1,1 | awk '
    $2 == "asking" { split("", taken) }
    $2 == "idle" { split("", free); for (i = 3; i <= NF; ++i) if (!($i in taken)) free[$i] }
    $2 == "start" && NF > 5 && ("n02" in free) {
      others = 0
      for (node in free) others += node != "n02" && ($4 == "main" || node <= "n08")
      if (others >= NF - 4) print $3, / n02/
    }
    $2 == "start" || $2 == "backfill" { for (i = 5; i <= NF; ++i) { taken[$i]; delete free[$i] } }'
}

# Of those jobs, the ones that got n02, each with its record's action and reason.
choices_that_got_slow_node() {
  local id has_slow_node
  jobs_with_a_choice | while read -r id has_slow_node; do
    ((has_slow_node == 0)) || sadvise job "$id" --json | jq -r '"\(.id) \(.decision.action) \(.reason_code)"'
  done
}
