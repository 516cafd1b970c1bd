# shellcheck shell=bash
# Functions for scripts that run inside the lab.

# shellcheck source=tests/support/json.bash
source "$(dirname "${BASH_SOURCE[0]}")/../support/json.bash"

# wait_until SECONDS COMMAND...
wait_until() {
  local give_up=$((SECONDS + $1))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS <= give_up)) || return 1
    sleep 0.1
  done
}

# since_slurm RELEASE
since_slurm() { printf '%s\n' "$1" "$(sinfo --version | cut -d ' ' -f 2)" | sort --version-sort --check=quiet; }

all_nodes_idle() { [[ $(sinfo --noheader --format=%t | sort -u) == idle ]]; }

# start_node NODE [COMMAND]: starts its slurmd, after COMMAND has run in the node's own mount namespace.
start_node() {
  nsenter --net="/run/netns/$1" unshare --uts ${2:+--mount} sh -c "hostname $1 && ${2:-true} && exec slurmd -N $1"
}

# A burst below the bucket's size passes unshaped, so only large messages feel the rate.
shape() { tc "${@:3}" qdisc replace dev "$1" root tbf rate "$2mbit" burst 32kb latency 100ms; }

# shape_node NODE MBIT: sets the rate of a node's adapter, both ways.
shape_node() {
  shape "$1" "$2"
  shape eth0 "$2" -netns "$1"
}

# shape_uplink LEAF MBIT
shape_uplink() {
  shape "$1-up" "$2"
  shape "$1-down" "$2"
}

# as_member COMMAND...: runs it as a user with no privileges.
as_member() {
  (cd "$LAB/work" && HOME=$LAB/work USER=member setpriv --reuid member --regid member --clear-groups "$@")
}

# configure_sadvise [LINE...]: writes the configuration. A line replaces the lab's own for the same key.
configure_sadvise() {
  printf '%s\n' "$@" "server: head:6830" "user: sadvise" "database: $LAB/sadvise/sadvise.db" \
    "hints_directory: $LAB/hints" "mode: apply" "control_percent: 0" "mpi: openmpi-4.1" |
    awk -F: '!seen[$1]++' >"$SADVISE_CONF"
}

start_daemon() {
  setsid sadvised --config "$SADVISE_CONF" >>"$LAB/log/sadvised.log" 2>&1 3>&- &
  echo $! >"$LAB/sadvised.pid"
  disown
  wait_until 20 daemon_ready || {
    cat "$LAB/log/sadvised.log" >&2
    return 1
  }
}

daemon_ready() { sadvise status --json | holds .slurm_reachable; }
daemon_pid() { cat "$LAB/sadvised.pid"; }
is_gone() { ! kill -0 "$1"; }

stop_daemon() {
  [[ -f $LAB/sadvised.pid ]] || return 0
  local pid
  pid=$(daemon_pid)
  rm "$LAB/sadvised.pid"
  kill -CONT "$pid" 2>/dev/null && kill "$pid" 2>/dev/null
  wait_until 20 is_gone "$pid"
}

# restart_daemon [LINE...]
restart_daemon() {
  stop_daemon
  configure_sadvise "$@"
  start_daemon
}
