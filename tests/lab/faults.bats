#!/usr/bin/env bats
# Jobs run as plain Slurm would run them, whatever becomes of the daemon.

bats_require_minimum_version 1.5.0
load suite

setup() { cd "$LAB/work" || return; }
teardown() {
  stop_daemon
  clear_cluster
}

# All three clients work, get Slurm's own nodes, and say nothing.
expect_plain_jobs() {
  run --separate-stderr -0 srun -N4 env
  [[ $output == *SLURMD_NODENAME=n02* && $output != *OMPI_MCA_coll* && -z ${stderr:-} ]]
  clear_cluster
  [[ $(salloc --quiet -N4 srun printenv SLURMD_NODENAME 2>&1 | sort | xargs) == "n01 n02 n03 n04" ]]
  clear_cluster
  batch -N4 --wrap 'srun printenv SLURMD_NODENAME'
  [[ $(sort out | xargs) == "n01 n02 n03 n04" ]]
}

# answer_with COMMAND...: stands on the daemon's port, and gives each caller what COMMAND prints.
answer_with() {
  "$@" >reply
  # shellcheck disable=SC2016  # for the inner shell
  setsid bash -c 'while true; do nc -N -l 6830 <reply >>asked; done' 3>&- >/dev/null 2>&1 &
  impostor=$!
  wait_until 10 is_listening --tcp 6830
}

is_port_free() { ! is_listening --tcp 6830; }

stop_answering() {
  kill -- "-$impostor"
  wait_until 10 is_port_free
}

@test "with no daemon" {
  configure_sadvise
  expect_plain_jobs
  run -1 sadvise status
}

@test "with a frozen daemon, which opens no lease for those jobs when it thaws" {
  start_with_slow_node
  configure_sadvise "deadline_ms: 250"
  kill -STOP "$(daemon_pid)"
  expect_plain_jobs
  clear_cluster
  configure_sadvise "deadline_ms: 1000"  # a helper that is slow to start, as under a sanitizer, is killed unheard
  run -0 srun -N4 --advise=verbose true
  [[ $output == "srun: sadvise: no advice: there was no answer within 1000 ms" ]]
  updates=$(grep -c _update_node_weight "$LAB/log/slurmctld.log" || true)
  kill -CONT "$(daemon_pid)"
  expect_record "$(newest_job)" '.state == "COMPLETED"'
  [[ $(grep -c _update_node_weight "$LAB/log/slurmctld.log") == "$updates" ]]
}

@test "a frozen daemon costs a job the deadline at two of its steps, and not at every one" {
  start_with_slow_node
  configure_sadvise "deadline_ms: 1000"
  kill -STOP "$(daemon_pid)"
  run -0 salloc --quiet -N2 sh -c 'for step in 1 2 3 4; do srun --advise=verbose true; done'
  # srun also tells when it has had to wait for the step before.
  run -0 grep sadvise: <<<"$output"
  [[ ${lines[1]} == *"no answer within 1000 ms" && ${lines[2]} == *"did not answer this job's last steps" ]]
  [[ ${lines[3]} == "${lines[2]}" ]]
}

@test "hints that come after srun has given up are not recorded as given" {
  cc -shared -fPIC -x c -o slow_publish.so - <<<'#include <unistd.h>
    int fchmod(int file, unsigned mode) { if (mode == 0444) sleep(2); return syscall(SYS_fchmod, file, mode); }' \
    -include sys/syscall.h
  LD_PRELOAD=$PWD/slow_publish.so ASAN_OPTIONS=verify_asan_link_order=0 start_with_slow_node
  configure_sadvise "deadline_ms: 1000"
  [[ $(srun -N7 --advise=fast env) != *rules* ]]
  expect_record "$(newest_job)" '.hints == [] and .steps[0].hints.reason.code == "not_confirmed"'
}

@test "an srun that has queued is advised at its launch, and keeps no helper while it runs" {
  start_with_slow_node
  sbatch --quiet --exclusive -N12 --output=/dev/null --wrap 'sleep 2'
  wait_until 10 sh -c 'squeue --noheader --states=running | grep .'
  run -0 srun --quiet -N2 sh -c '! pgrep sadvise-ask'
  expect_record "$(newest_job)" '.steps[0].program == "sh"'
}

@test "with nonsense on the port, or a reply that another user signed" {
  configure_sadvise "deadline_ms: 3000"
  answer_with head -c 100000 /dev/urandom
  expect_plain_jobs
  grep -q 'POST /v1/submit' asked
  clear_cluster
  stop_answering

  body='{"token":"00","summary":"trust me"}'
  answer_with printf 'HTTP/1.1 200 OK\r\nSadvise-Credential: %s\r\nContent-Length: %d\r\n\r\n%s' \
    "$(as_member munge --string=forged)" "${#body}" "$body"
  run -0 srun -N4 --advise=verbose true
  stop_answering
  [[ $output == *"no advice"*"signed by uid 61002"* ]]
}

@test "with a broken configuration, and with a helper that hangs or is gone" {
  echo "mode: [" >"$SADVISE_CONF"
  [[ $(nodes_of -N4 2>&1) == "n01 n02 n03 n04" ]]
  configure_sadvise
  helper=$LAB/prefix/libexec/sadvise/sadvise-ask
  mv "$helper" helper.saved
  clear_cluster
  [[ $(nodes_of -N4 2>&1) == "n01 n02 n03 n04" ]]
  printf '#!/bin/sh\nexec /bin/sleep 1000\n' >"$helper" && chmod +x "$helper"
  clear_cluster
  hung=$(nodes_of -N4 2>&1)
  told=$(srun -N4 --advise=verbose true 2>&1)
  mv helper.saved "$helper"
  [[ $hung == "n01 n02 n03 n04" && $told == *"no advice: the helper sadvise-ask did not answer in time"* ]]
}

@test "a daemon killed during a lease leaves no weight changed" {
  start_with_slow_node
  open_lease
  kill -KILL "$(daemon_pid)"
  wait_until 2 weights_are 1
}

@test "a lease ends by itself while the daemon is frozen" {
  start_with_slow_node
  open_lease
  kill -STOP "$(daemon_pid)"
  wait_until 7 weights_are 1
}

@test "the privileged child killed during a lease leaves no weight changed, and status says that it is gone" {
  start_with_slow_node
  open_lease
  kill -KILL "$(pgrep --parent "$(pgrep --parent "$(daemon_pid)")")"
  wait_until 2 weights_are 1
  [[ $(nodes_of -N2-8 | wc -w) == 8 ]]
  sadvise status --json | holds '.can_set_weights == false'
}

# Kills both privileged processes first, so that nobody is left to undo the lease.
crash_during_lease() {
  start_with_slow_node
  open_lease
  kill -STOP "$(daemon_pid)"
  guard=$(pgrep --parent "$(daemon_pid)")
  kill -KILL "$guard" "$(pgrep --parent "$guard")" "$(daemon_pid)"
  stop_daemon
  weights_are "0 1"
}

@test "with its child killed too, a restart puts the weights back" {
  crash_during_lease
  start_daemon
  wait_until 3 weights_are 1
}

@test "and so does release, which keeps a weight that the admin has set meanwhile" {
  crash_during_lease
  scontrol update NodeName=n05 Weight=7
  run -0 sadvise release
  [[ $output == "Put back the weights of n[06-08]." ]]
  weights_are "1 7"
  scontrol update NodeName=n05 Weight=1
}

@test "an unsigned request is refused, and a second daemon does not start" {
  start_with_slow_node
  [[ $(curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code}' --data '{}' head:6830/v1/jobs) == 401 ]]
  run -1 sadvised --config "$SADVISE_CONF"
  [[ $output == *"cannot listen on port 6830"* ]]
}
