#!/usr/bin/env bats
# Learning from outcomes alone: n02's adapter is planted slow, and the daemon is told nothing of it.

bats_require_minimum_version 1.5.0
load suite

setup_file() {
  shape_node n02 20
  restart_daemon "deadline_ms: 3000"
}
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() { clear_cluster; }

program=(collective bcast 1000000 2)
json_of() { sadvise "${@:2}" --json | holds "$1"; }

@test "repeated runs teach it to avoid the slow node, with no probe" {
  [[ $(nodes_of -N3) == *n02* ]]
  # As on a busy cluster, the runs land on all nodes, with changing partners.
  for run in {0..23}; do
    printf -- '--nodelist=n%02d,n%02d,n%02d\n' $((run % 12 + 1)) $(((run + 1 + run / 12) % 12 + 1)) $(((run + 5 + run / 6) % 12 + 1))
  done | xargs -P 2 -I NODES srun --quiet NODES "${program[@]}" >runs
  (($(grep -c ' ms$' runs) == 24))
  wait_until 10 json_of '[.nodes[] | select(.verdict == "suspect") | .name] == ["n02"]' nodes || true
  sadvise jobs
  sadvise node n02
  json_of '.verdict == "suspect" and .probe_slowdown == null' node n02

  clear_cluster
  srun -N3 "${program[@]}"
  expect_record "$(newest_job)" '.state == "COMPLETED" and .steered and .reason_code == "avoids_suspect"
    and (.nodes | index("n02") | not) and .elapsed_seconds == .steps[0].elapsed_seconds
    and .predicted_low_seconds < .predicted_seconds and .predicted_seconds < .predicted_high_seconds'
}

@test "coverage and accuracy count those runs, and a user sees none of them" {
  sadvise report coverage
  json_of '.jobs == 26 and (.mechanisms[] | select(.name == "lease") | .reached.jobs == 1 and .reasons[0].share.jobs == 24)
    and (.mechanisms[] | select(.name == "suspect_tier") | .reached.jobs == 0 and .would_reach.jobs >= 1)' report coverage
  json_of '.backtest == false and .predicted_runs >= 10' report accuracy
  json_of '[.workloads[].workload.name] == ["collective"]' report variability
  as_member sadvise report variability --json | holds '.workloads == []'
  as_member sadvise report coverage --json | holds '.jobs == 0'
  as_member sadvise report accuracy --json | holds '.runs == 0'
  run -1 as_member sadvise report variability --user root
  run -1 as_member sadvise job 2 --compare 3
  run -1 as_member sadvise replay
  run -1 as_member sadvise node reset n02
}

@test "a dump of the jobs that the daemon has recorded adds nothing" {
  squeue --states=all --format='%i|%j|%u|%S|%e|%T|%N' | sed '1c JobID|JobName|User|Start|End|State|NodeList' >jobs.txt
  json_of '.added == 0 and .known == 26' import jobs jobs.txt
}

@test "after its repair, a reset and a probe clear the node" {
  shape_node n02 "$LAB_NODE_MBIT"
  sadvise node reset n02
  json_of '.verdict == "unknown" and .avoided == false' node n02
  sadvise probe --nodelist 'n[01-03]'
  json_of '.verdict == "healthy"' node n02
}

# The lab's nodes share their processors, so a sleep stands in for computing.
@test "the sensitivity experiment separates a program that communicates from one that computes" {
  experiment=(sensitivity --json --nodelist 'n[05-12]' --runs 4 --loads 100 --)
  sadvise "${experiment[@]}" collective bcast 4000000 3 | tee communicates.json
  sadvise "${experiment[@]}" sleep 0.5 | tee computes.json
  jq --slurp --exit-status 'all(.levels[0].response.network_slowdown > 1.1)
    and .[0].sigma.value > 0.4 and .[0].sigma.low > .[1].sigma.high' communicates.json computes.json
  wait_until 10 json_of '[.experiments[].program] | sort == ["collective", "sleep"]' report variability
  wait_until 5 all_nodes_idle
  json_of '.jobs == 26' report coverage
}
