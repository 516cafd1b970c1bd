#!/usr/bin/env bats
# Whatever fails around the selector, Slurm behaves as if it were not there. The daemon is told that n02 is slow.
# lab: --selector --slurm-conf MaxNodeCount=20 --slurm-conf MessageTimeout=3

bats_require_minimum_version 1.5.0
load suite

setup() {
  cd "$LAB/work" || return
  start_with_selector
}
teardown() {
  [[ -z ${impostor:-} ]] || kill "$impostor"
  stop_daemon
  clear_cluster
}

gets_slurms_nodes() { [[ $(allocate -N4) == "n01 n02 n03 n04" ]] && clear_cluster; }
is_moved() { [[ $(allocate -N4) == "n05 n06 n07 n08" ]] && clear_cluster; }
log_lines() { grep -c 'sadvise:' "$LAB/log/slurmctld.log"; }
last_log_line_has() { grep 'sadvise:' "$LAB/log/slurmctld.log" | tail -n 1 | grep -q "$1"; }

# impersonate BEHAVIOUR [COMMAND...]: a program takes the daemon's place on the socket, started through COMMAND.
impersonate() {
  stop_daemon
  wait_until 10 last_log_line_has "does not answer"
  "${@:2}" false_daemon "$1" >questions 3>&- &
  impostor=$!
}

@test "with the daemon killed, and then started again" {
  kill -KILL "$(daemon_pid)"
  gets_slurms_nodes
  wait_until 10 last_log_line_has "does not answer"
  logged=$(log_lines)
  gets_slurms_nodes
  missed=$(newest_job)
  [[ $(log_lines) == "$logged" ]]
  start_daemon
  selector_has '.connected and .missed == 2'
  sleep 1 # the pause after a question that got no answer
  is_moved
  expect_record "$missed" '.steered | not'
}

@test "with the daemon frozen, and then thawed" {
  kill -STOP "$(daemon_pid)"
  for _ in 1 2 3; do gets_slurms_nodes; done
  wait_until 10 last_log_line_has "does not answer"
  kill -CONT "$(daemon_pid)"
  wait_until 10 last_log_line_has "is connected"
  sleep 2 # the pause after a late answer
  is_moved
}

@test "a daemon that answers with random bytes changes nothing" {
  impersonate bytes
  wait_until 10 last_log_line_has "is connected"
  gets_slurms_nodes
  [[ -s questions ]]
  last_log_line_has "no answer in time"
}

@test "one that proposes random nodes cannot change what a job gets, nor keep it waiting" {
  impersonate nodes
  wait_until 10 last_log_line_has "is connected"
  allocate -w 'n[09-12]' -n4
  sleep 2 # the pause that an earlier test may have caused
  for round in $(seq 20); do
    # In turn, since Slurm 23.02 itself forgets -x beside -w.
    if ((round % 2 == 0)); then
      [[ $(allocate -N2-4 -n8 -w n03) == *n03* ]]
    else
      [[ $(allocate -N2-4 -n8 -x 'n[04-05]') != *n0[45]* ]]
    fi
    [[ $(squeue --noheader --jobs="$(newest_job)" --format='%D %C %T') == "4 8 RUNNING" ]]
    scancel "$(newest_job)"
    wait_until 10 sh -c '! squeue --noheader --format=%T | grep -q COMPLETING'
  done
  (($(wc -l <questions) >= 10))
}

@test "neither side speaks with an account that is not the other's" {
  printf 'sadvise/1=report\0starts=999\0\0' >message
  [[ -z $(as_member nc -NU /run/sadvise/select.sock <message | tr -d '\0') ]]
  [[ $(nc -NU /run/sadvise/select.sock <message | tr -d '\0') == *settings* ]]

  chmod 777 /run/sadvise
  impersonate nodes setpriv --reuid member --regid member --clear-groups
  sleep 1 # four of the selector's reports
  gets_slurms_nodes
  [[ ! -s questions ]]
  last_log_line_has "does not answer"
  chmod 755 /run/sadvise
}

@test "after the table of nodes has changed, by a dynamic node and by reconfigure" {
  scontrol create NodeName=extra CPUs=4 RealMemory=4000 State=CLOUD
  [[ $(allocate -N4) == "n05 n06 n07 n08" ]]
  scancel "$(newest_job)"
  wait_until 10 scontrol delete NodeName=extra
  clear_cluster

  # Every node gets another index.
  sed -i 's/^NodeName=/NodeName=a[1-3] CPUs=4 State=FUTURE\n&/' "$LAB/etc/slurm.conf"
  stop_slurmctld
  start_slurmctld
  scontrol reconfigure
  wait_until 20 last_log_line_has "is connected"
  start_with_selector
  is_moved
}

@test "a daemon without root steers, and changes no weight" {
  stop_daemon
  configure_sadvise "select_deadline_ms: 100" "suspect_tier: true"
  setpriv --reuid sadvise --regid sadvise --clear-groups sadvised --config "$SADVISE_CONF" 2>/dev/null 3>&- &
  echo $! >"$LAB/sadvised.pid"
  disown
  wait_until 20 selector_has .connected
  sadvise status --json | holds '.can_set_weights == false'
  is_moved

  start_with_selector "suspect_tier: true"
  is_moved
  run -1 grep -q _update_node_weight "$LAB/log/slurmctld.log"
}

@test "with the selector's file removed, Slurm runs its own plugin, and the lease takes over" {
  file=$LAB/prefix/lib/sadvise/select/select_cons_tres.so
  mv "$file" removed
  is_moved
  stop_slurmctld
  start_slurmctld
  start_with_slow_node
  selector_has '.connected | not'
  SADVISE=off gets_slurms_nodes
  wait_until 10 job_has "$(newest_job)" .
  [[ $(allocate -N4) != *n02* ]]
  grep -q _update_node_weight "$LAB/log/slurmctld.log"

  clear_cluster
  mv removed "$file"
  stop_slurmctld
  start_slurmctld
}

# Last, since it leaves the backup in charge.
# bats test_tags=own_configuration
@test "a backup controller steers once it has taken over" {
  stop_slurmctld
  echo "SlurmctldHost=n12" >>"$LAB/etc/slurm.conf"
  start_slurmctld
  sed "s|state/slurmctld.pid|state/backup.pid|; s|log/slurmctld.log|log/backup.log|" "$LAB/etc/slurm.conf" >"$LAB/etc/backup.conf"
  nsenter --net=/run/netns/n12 unshare --uts sh -c "hostname n12 && exec slurmctld -f $LAB/etc/backup.conf" 3>&-
  wait_until 20 grep -q "background mode" "$LAB/log/backup.log"
  is_moved

  primary=$(<"$LAB/state/slurmctld.pid")
  scontrol takeover || true # its reply can take longer than MessageTimeout
  wait_until 30 is_gone "$primary"
  sed -i '/^SlurmctldHost=head/d' "$LAB/etc/slurm.conf" # or each command would first wait for the primary
  wait_until 30 all_nodes_idle
  start_with_selector
  is_moved
}
