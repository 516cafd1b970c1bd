# shellcheck shell=bash
# For suites that start Slurm afresh with a site's settings, on eight nodes whose names alternate between two switches.

# shellcheck source=tests/lab/suite.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lab/suite.bash"

needs_slurm() { since_slurm "$1" || skip "Slurm has this from $1 on"; }

keep_labs_settings() { cp -a "$LAB/etc" "$LAB/etc.kept"; }

# Leaves the lab's own files in place, for a test to change.
stop_slurm() {
  local pid pids
  stop_daemon
  pids=$(cat "${LAB:?}"/{state,spool}/*.pid 2>/dev/null || true)
  for pid in $pids; do kill -KILL "$pid" 2>/dev/null || true; done
  for pid in $pids; do wait_until 20 is_gone "$pid"; done
  rm -rf "${LAB:?}"/{etc,state,spool}/* "$LAB/sadvise" "$LAB"/log/{slurmctld,sadvised}.log
  cp -a "$LAB"/etc.kept/* "$LAB/etc"
}

end_jobs() {
  [[ -f $LAB/state/slurmctld.pid ]] || return 0
  squeue --noheader --format=%A | xargs -r scancel
  wait_until 10 queue_is_empty
}

# set_slurm LINE...: each replaces the lines of slurm.conf that have its key. With no value, it only removes them.
set_slurm() {
  local line
  for line in "$@"; do sed -i "/^${line%%=*}=/d" "$LAB/etc/slurm.conf"; done
  printf '%s\n' "$@" | sed '/=$/d' >>"$LAB/etc/slurm.conf"
}

# start_slurm [NODE...]: with the slurmd of those nodes, or of all.
start_slurm() {
  local node nodes=("$@")
  (($# > 0)) || nodes=(n0{1..8})
  slurmctld 3>&-
  for node in "${nodes[@]}"; do start_node "$node" 3>&-; done
  wait_until 60 are_idle "${nodes[@]}" || {
    tail -n 5 "$LAB"/log/slurm{ctld,d-n01}.log
    return 1
  }
}

are_idle() { [[ $(sinfo --noheader --Node --nodes="$(tr ' ' , <<<"$*")" --format='%N %t' | sort -u | grep -c ' idle$') == "$#" ]]; }

# is_moved [SALLOC_OPTION...]: a job that plain Slurm gives the slow n02 gets two other nodes.
is_moved() {
  local options=(-N2 --exclude='n[01,03,05,07]' "$@") nodes
  nodes=$(allocate --advise=off "${options[@]}") && scancel "$(newest_job)" && wait_until 30 queue_is_empty
  [[ $nodes == "n02 n04" ]] || return
  nodes=$(allocate "${options[@]}") && scancel "$(newest_job)" && wait_until 30 queue_is_empty
  [[ $nodes == n0[468]\ n0[468] ]] || sadvise job "$(newest_job)"
  [[ $nodes == n0[468]\ n0[468] ]]
}

# is_reordered [SBATCH_OPTION...]: with no slow node, a batch job's ring changes switch only twice.
is_reordered() {
  tell_rates
  batch -N8 "$@" --wrap 'srun --advise=pattern=ring,verbose --label printenv SLURMD_NODENAME'
  cat out
  [[ $(crossings "$(grep -v sadvise: out | sort -n | awk '{ print $2 }' | xargs)") == 2 ]]
}

switch_of() { sadvise nodes --json | jq -r --arg node "$1" '.nodes[] | select(.name == $node) | .switch // empty'; }
is_on_switch() { [[ $(switch_of "$1") == "$2" ]]; }

# finding CHECK: what doctor says of it, as "RESULT: TEXT" in a line each.
finding() {
  { sadvise doctor --no-job --json 2>/dev/null || true; } |
    jq -r --arg check "$1" '.checks[] | select(.subject == $check) | "\(.result): \(.text)"' | tee /dev/stderr
}

# For a daemon that will not become ready.
launch_daemon() {
  setsid sadvised --config "$SADVISE_CONF" >>"$LAB/log/sadvised.log" 2>&1 3>&- &
  echo $! >"$LAB/sadvised.pid"
  disown
  wait_until 20 metrics
}
