#!/usr/bin/env bats
# Settings of slurm.conf that sites have and the lab does not. Each test starts Slurm afresh.
# lab: --selector --leaves 2 --alternate --uplink-mbit 200
# shellcheck disable=SC2016,SC2030,SC2031  # the jobs' own shells expand their variables, and each test has its own

bats_require_minimum_version 1.5.0
load site

readonly usual_socket=/run/munge/munge.socket.2 other_socket=/run/munge/site.socket

setup_file() { keep_labs_settings; }
teardown_file() { stop_daemon; }
setup() {
  cd "$LAB/work" || return
  stop_slurm
}
teardown() {
  end_jobs || true
  [[ ! -S $other_socket ]] || mv "$other_socket" "$usual_socket"
  ! mountpoint --quiet "$(command -v sattach)" || umount "$(command -v sattach)"
}

move_munges_socket() {
  mv "$usual_socket" "$other_socket"
  export LAB_MUNGE_SOCKET=$other_socket
}

start_dynamic_node() {
  nsenter --net="/run/netns/$1" unshare --uts sh -c "hostname $1 && exec slurmd -Z \
    --conf 'CPUs=4 Boards=1 SocketsPerBoard=4 CoresPerSocket=1 ThreadsPerCore=1 RealMemory=4000'" 3>&-
  wait_until 30 are_idle "$1"
}

is_hidden_by() {
  set_slurm "PrivateData=$1"
  start_slurm
  configure_sadvise
  launch_daemon
  [[ $(finding slurm) == "failed: "*"the $1 "*PrivateData*"sacctmgr add user sadvise"* ]]
  [[ $(nodes_of -N2) == "n01 n03" ]]
  sleep 2 # for a second after its start, slurmctld calls its configuration new
  local refusals
  refusals=$(grep -c "Security violation" "$LAB/log/slurmctld.log" || true)
  sleep 3
  (($(grep -c "Security violation" "$LAB/log/slurmctld.log") == refusals))
}

@test "PrivateData=nodes: doctor names it, slurmctld's log stays quiet, and advice returns once it is lifted" {
  is_hidden_by nodes
  set_slurm PrivateData=
  scontrol reconfigure
  wait_until 20 daemon_ready
}

@test "PrivateData=partitions: doctor names it, and an account that Slurm trusts gives advice" {
  is_hidden_by partitions
  start_with_selector "user: slurm" "database: $LAB/sadvise-slurm/sadvise.db"
  is_moved
}

@test "rl_enable: the daemon stays within the limit, also while jobs keep asking" {
  needs_slurm 23.02
  set_slurm SlurmctldParameters=rl_enable,rl_bucket_size=20
  start_slurm
  configure_sadvise "deadline_ms: 3000" "select_deadline_ms: 100" "network: {uplink_mb_s: 25}"
  start_daemon
  tell_rates n02=6
  [[ $(finding slurm) == "ok: "*"rl_enable"*"every 2 s" ]]
  wait_until 10 selector_has .connected
  sleep 0.5 # the daemon prepares a new model for the selector four times a second
  is_moved
  is_reordered
  salloc --quiet -N4 sh -c 'for step in $(seq 25); do srun -N2 -n2 true; sleep 0.2; done'
  run -1 grep "rate limit exceeded" "$LAB/log/slurmctld.log"
  daemon_ready
}

@test "AuthInfo=socket=: every part signs through the munged that Slurm uses" {
  move_munges_socket
  echo "authinfo = cred_expire=120,socket=$other_socket # ours" >"$LAB/etc/auth.conf"
  echo "Include auth.conf" >>"$LAB/etc/slurm.conf"
  start_slurm
  start_with_selector
  [[ $(finding munge) == ok:* ]]
  is_moved
  is_reordered
  expect_record "$(newest_job)" '[.steps[].id] == ["batch", "0"]'
}

@test "auth/slurm with no munged: the selector works, and doctor says what does not" {
  [[ -f $(<"$BUILD/slurm_plugins")/auth_slurm.so ]] || skip "this Slurm has no auth/slurm"
  start_slurm
  start_with_selector
  mv "$LAB/sadvise" "$LAB/sadvise.kept"
  stop_slurm
  mv "$LAB/sadvise.kept" "$LAB/sadvise"

  move_munges_socket
  set_slurm AuthType=auth/slurm CredType=cred/slurm
  head -c 1024 /dev/urandom | install -o slurm -m 600 /dev/stdin "$LAB/etc/slurm.key"
  install -d -o slurm /run/slurmctld
  # In the foreground, as under systemd. Before 24.11, a slurmd that has forked no longer answers on its socket.
  # shellcheck disable=SC2317  # start_slurm calls it
  start_node() {
    nsenter --net="/run/netns/$1" unshare --uts setsid --fork sh -c "hostname $1 && exec slurmd -D -N $1" &>/dev/null
  }
  start_slurm
  launch_daemon
  wait_until 10 metric_is "sadvise_selector_connected 1"
  sleep 0.5 # the daemon prepares a new snapshot for the selector four times a second
  is_moved
  run --separate-stderr -0 srun -N2 true
  [[ -z ${stderr:-} ]]
  [[ $(finding munge) == "failed: "*auth/slurm*"selector still chooses nodes"*"Run munged"* ]]
}

use_stepmgr() {
  needs_slurm 24.05
  set_slurm SlurmctldParameters=enable_stepmgr PrologFlags=contain ProctrackType=proctrack/pgid "$@"
}

@test "stepmgr: a step is reordered, and one on part of the job is known by its nodes" {
  use_stepmgr
  start_slurm
  start_with_selector
  is_moved
  is_reordered
  batch -N8 --wrap 'printenv SLURM_STEPMGR; srun -N2 -n2 -w n03,n06 true'
  [[ $(<out) == n01 ]]
  expect_record "$(newest_job)" '.steps[1].nodes == "n[03,06]"'
}

@test "stepmgr: however many steps a job has, the daemon's questions cost it at most 100 descriptors" {
  use_stepmgr MpiDefault=
  start_slurm
  start_with_selector
  cat >job <<'END'
#!/bin/bash
descriptors() { sleep 1 && find /proc/"$(pgrep --full "^slurmstepd: .$SLURM_JOB_ID.extern" --ns $$ --nslist net)"/fd -type l | wc -l; }
lost_by() { local before; before=$(descriptors); for _ in {1..10}; do "$@"; done; echo $(($(descriptors) - before)); }
descriptors
for _ in {1..100}; do srun -N1 -n1 true; done
lost_by srun -N3 -n3 true
lost_by srun -N2 -n2 true
END
  batch -N3 job
  cat out
  # The daemon asks only about a step on part of the job.
  mapfile -t counts <out
  ((counts[0] > 0 && counts[2] <= counts[1]))
  if since_slurm 25.05; then
    expect_record "$(newest_job)" '.steps[-1].nodes | test("^n.*[-,]")'
    [[ $(finding slurm) == ok:* ]]
  else
    [[ $(finding slurm) == "warning: under stepmgr"*"first 100"*"upgrade the nodes to 25.05"* ]]
  fi
}

@test "stepmgr: a dynamic node is asked too, and a crash in the asking costs only that step's hints" {
  use_stepmgr "NodeName=n[01-02] CPUs=4 RealMemory=4000" "PartitionName=main Nodes=ALL Default=YES" MaxNodeCount=16 \
    TopologyPlugin= TreeWidth=65533 MpiDefault=
  start_slurm n01 n02
  for node in n0{3..5}; do start_dynamic_node "$node"; done
  start_with_selector
  batch -w 'n[03-05]' --wrap 'printenv SLURM_STEPMGR; srun -N2 -n2 -w n04,n05 true'
  [[ $(<out) == n03 ]]
  expect_record "$(newest_job)" '.steps[1].nodes == "n[04-05]"'

  # libslurm crashes if slurmctld does not tell it such a node's address.
  install /dev/stdin crash <<<$'#!/bin/sh\nkill -SEGV $$'
  mount --bind crash "$(command -v sattach)"
  batch -w 'n[03-05]' --wrap 'srun -N2 -n2 -w n04,n05 true'
  expect_record "$(newest_job)" '.state == "COMPLETED" and .steps[1].nodes == ""'
  daemon_ready
}

@test "contain_spank: in a job's own namespace, ranks are reordered, nodes renumbered, and the preload works" {
  needs_slurm 24.05
  local plugins
  plugins=$(<"$BUILD/slurm_plugins")
  if [[ -f $plugins/namespace_tmpfs.so ]]; then
    set_slurm NamespaceType=namespace/tmpfs
  elif [[ -f $plugins/job_container_tmpfs.so ]]; then
    set_slurm JobContainerType=job_container/tmpfs
  else
    skip "this Slurm has no plugin that gives a job its own /tmp"
  fi
  set_slurm SlurmdParameters=config_overrides,contain_spank PrologFlags=contain ProctrackType=proctrack/pgid
  printf '%s\n' AutoBasePath=true "BasePath=$LAB/spool/jobs-%n" >"$LAB/etc/job_container.conf"
  start_slurm
  start_with_selector
  is_moved
  is_reordered
  run -0 as_member salloc --quiet -N8 srun --advise=pattern=ring sh -c \
    'echo $SLURM_PROCID $SLURM_NODEID $SLURMD_NODENAME $(findmnt --noheadings --output FSROOT /tmp | tail -n 1)'
  [[ $(crossings "$(sort -n <<<"$output" | cut -d ' ' -f 3 | xargs)") == 2 ]]
  [[ $(awk '$1 == $2 && $4 ~ /jobs-/' <<<"$output" | wc -l) == 8 ]]
  srun -N5 -n7 collective bcast 1048576 2
  expect_record "$(newest_job)" '.steps[0].profile.replaced_broadcasts == 2'
}

@test "no MpiDefault: a step with several ranks on each node is reordered" {
  set_slurm MpiDefault= SelectTypeParameters=CR_Core"$(since_slurm 26.05 && echo ,CR_NO_DIST_TOPO_BLOCK || true)"
  start_slurm
  start_with_selector
  is_reordered --ntasks-per-node=2
}

@test "configless: the daemon and the clients need no slurm.conf" {
  set_slurm SlurmctldParameters=enable_configless
  start_slurm
  unshare --mount bash -exc '
    source "$1/site.bash"
    mount -t tmpfs none /etc/slurm
    unset SLURM_CONF
    export SLURM_CONF_SERVER=head
    start_with_selector
    is_on_switch n02 leaf2
    [[ $(finding plugin) == ok:* ]]
    is_moved
    is_reordered' - "$BATS_TEST_DIRNAME" 3>&-
}

@test "cloud nodes: none is woken for a move, and a slow one is still known after its sleep" {
  set_slurm "NodeName=n[01,03-05,07-08] CPUs=4 RealMemory=4000" "NodeName=n[02,06] CPUs=4 RealMemory=4000 State=CLOUD" \
    "PartitionName=main Nodes=ALL Default=YES" ResumeProgram=/bin/true SuspendProgram=/bin/true SuspendTime=3600 \
    SuspendTimeout=1
  start_slurm n01 n03 n04 n05 n07 n08
  restart_daemon
  printf '%s\n' source,destination,latency_us,bandwidth_mb_s n0{1,3,4,5,6,7}",n08,50,25" n01,n0{3..7}",50,25" \
    n0{1,3,4,5,6,7,8}",n02,50,6" | sadvise import links - >/dev/null
  restart_daemon "deadline_ms: 3000" "select_deadline_ms: 100"
  scontrol update NodeName=n02 State=POWER_UP
  wait_until 30 sh -c 'scontrol show node n02 | grep -q POWERING_UP'
  # slurmctld waits for a node that has booted since then, which -b pretends.
  nsenter --net=/run/netns/n02 unshare --uts sh -c 'hostname n02 && exec slurmd -b -N n02' 3>&-
  wait_until 30 are_idle n02
  wait_until 10 selector_has .connected
  sleep 2 # for the daemon to see n02
  [[ $(allocate -N2 --exclude=n01,n03,n05,n07) == "n04 n08" ]]
  expect_record "$(newest_job)" '.reason_code == "avoids_suspect" and .steered'
}

@test "dynamic nodes: jobs are moved to one that joins, and one that is deleted leaves the network" {
  set_slurm "NodeName=n[01-05] CPUs=4 RealMemory=4000" "PartitionName=main Nodes=ALL Default=YES" MaxNodeCount=16 \
    TopologyPlugin= TreeWidth=65533
  start_slurm n0{1..5}
  start_with_selector
  start_dynamic_node n06
  wait_until 10 is_on_switch n06 flat
  sleep 0.5 # the daemon prepares a new snapshot for the selector four times a second
  [[ $(allocate -N2 --exclude=n01,n03,n05) == "n04 n06" ]]
  scancel "$(newest_job)"
  wait_until 30 scontrol delete NodeName=n06
  wait_until 10 is_on_switch n06 ""
  [[ $(allocate -N2 --exclude=n01,n03) == "n04 n05" ]]
}
