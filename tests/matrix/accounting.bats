#!/usr/bin/env bats
# A site with slurmdbd: limits, a federation, and an operator. Each test starts Slurm and its accounts afresh.
# lab: --selector --leaves 2 --alternate --uplink-mbit 200
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load site

readonly even_nodes=(--exclude='n[01,03,05,07]')

has_storage_plugin() { [[ -f $(<"$BUILD/slurm_plugins")/accounting_storage_mysql.so ]]; }

setup_file() {
  keep_labs_settings
  has_storage_plugin || return 0
  local options=(--no-defaults --user=root --datadir="$LAB/mariadb" --innodb-log-file-size=16M --innodb-use-native-aio=0)
  mariadb-install-db "${options[@]}" --skip-test-db --force >/dev/null
  mariadbd "${options[@]}" --socket="$LAB/mariadb/socket" --bind-address=127.0.0.1 --skip-grant-tables \
    &>"$LAB/log/mariadb.log" 3>&- &
  echo $! >"$LAB/mariadb.pid"
  disown
  wait_until 60 grep -q "ready for connections" "$LAB/log/mariadb.log" || { tail "$LAB/log/mariadb.log" && return 1; }
}

# bats waits for whatever has kept one of its descriptors.
teardown_file() {
  stop_slurm
  [[ ! -f $LAB/mariadb.pid ]] || kill -KILL "$(<"$LAB/mariadb.pid")"
}

setup() {
  has_storage_plugin || skip "this Slurm has no accounting_storage/mysql, which slurmdbd needs"
  cd "$LAB/work" || return
  stop_slurm
  set_slurm AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=head \
    AccountingStorageEnforce=associations,limits,qos
  printf '%s\n' DbdHost=head SlurmUser=slurm "PidFile=$LAB/state/slurmdbd.pid" "LogFile=$LAB/log/slurmdbd.log" \
    StorageType=accounting_storage/mysql StorageHost=127.0.0.1 "StorageLoc=test$BATS_TEST_NUMBER" |
    install -o slurm -m 600 /dev/stdin "$LAB/etc/slurmdbd.conf"
  slurmdbd 3>&-
  wait_until 60 sacctmgr list cluster || { tail "$LAB/log/slurmdbd.log" && return 1; }
  accounts add cluster lab
  accounts add account physics
  accounts add user member account=physics
}
teardown() { end_jobs || true; }

accounts() { sacctmgr --immediate "$@" >/dev/null; }

without_selector() { set_slurm PluginDir=; }

# submit SBATCH_OPTION...: prints the id of a job of the plain user that runs until it is cancelled.
submit() { as_member sbatch --parsable --output=/dev/null "$@" --wrap 'sleep 300' | cut -d ';' -f 1 | grep .; }

# start SBATCH_OPTION...: the same, once it runs.
start() {
  local job
  job=$(submit "$@") && wait_until 20 is_running "$job" && echo "$job"
}

waits_for() { [[ $(squeue --noheader --jobs="$1" --format=%r) == "$2" ]]; }

# is_given NODES JQ_CONDITION: a job to which plain Slurm gives n02 and n04 gets those, and such a record.
is_given() {
  local job
  sleep 3.1 # no lease opens so soon after another submission that the daemon has not matched with a job
  job=$(salloc --no-shell --immediate=5 -N2 "${even_nodes[@]}" 2>&1 | sed -n 's/.*Granted job allocation //p')
  expect_record "$job" "(.nodes | join(\" \") | test(\"$1\")) and $2"
  scancel "$job"
  wait_until 30 are_idle n0{2,4,6,8}
}
is_steered() { is_given '^n0[468] n0[468]$' .steered; }

@test "a job that waits on a limit of its QOS or association keeps no lease from opening; one that waits for nodes does" {
  without_selector
  accounts add qos single MaxJobsPerUser=1
  accounts add qos spare
  accounts modify user member set qos=single,spare MaxJobs=2
  start_slurm
  start_with_slow_node
  start --qos=single --exclusive -w n01
  wait_until 20 waits_for "$(submit --qos=single -N2)" QOSMaxJobsPerUserLimit
  is_steered
  start --qos=spare --exclusive -w n03
  wait_until 20 waits_for "$(submit --qos=spare -N2)" AssocMaxJobsLimit
  is_steered
  sbatch --quiet --output=/dev/null --nice=100 --exclusive -w n01 --wrap true
  is_given '^n02 n04$' '.reason_code == "job_waiting"'
}

@test "the lease of a job that meets its own limit closes at once" {
  without_selector
  accounts modify user member set MaxJobs=1
  start_slurm
  start_with_slow_node
  start --exclusive -w n01
  sleep 3.1
  job=$(submit -N2 "${even_nodes[@]}")
  expect_record "$job" '.reason_code == "avoids_suspect"'
  wait_until 20 waits_for "$job" AssocMaxJobsLimit
  wait_until 1 weights_are 1
}

@test "the selector moves a job when its limit lets it start, and records that start alone" {
  accounts modify user member set GrpTRES=cpu=4
  start_slurm
  start_with_selector
  first=$(start -n4 -w n01)
  job=$(submit -N2 "${even_nodes[@]}")
  wait_until 20 waits_for "$job" AssocGrpCpuLimit
  is_steered
  expect_record "$job" '.steered | not'
  scancel "$first"
  wait_until 20 is_running "$job"
  [[ $(hosts_of "$job") == n0[468]\ n0[468] ]]
  expect_record "$job" '.steered and .reason_code == "avoids_suspect"'
}

# starts_within_limit NODE: the user may have two nodes, and has part of that one. A job on two must share it.
starts_within_limit() {
  local job
  start -w "$1"
  sleep 3.1
  as_member salloc --no-shell --immediate -N2 "${even_nodes[@]}" || { sadvise job "$(newest_job)" && return 1; }
  job=$(newest_job)
  [[ $(hosts_of "$job") == *"$1"* ]]
  expect_record "$job" "$2"
  end_jobs
}

@test "under an association's limit on nodes, the selector takes no job off a node that it shares" {
  accounts modify account physics set GrpTRES=node=2
  start_slurm
  start_with_selector
  starts_within_limit n02 '.reason_code == "shared_nodes" and (.reason | test("limit"))'
  is_steered
}

@test "a site's first limit on nodes is respected as soon as a job waits on it" {
  start_slurm
  start_with_selector
  accounts modify account physics set GrpTRES=node=2
  start -w n02
  job=$(submit -N2 "${even_nodes[@]}")
  # The limits are next read 30 s after the daemon's start.
  wait_until 10 is_running "$job"
  [[ $(hosts_of "$job") == *n02* ]]
}

@test "under a QOS's limit on nodes, neither a lease nor the tier takes a job off a node that it shares" {
  without_selector
  accounts modify qos normal set MaxTRESPerUser=node=2
  start_slurm
  start_with_slow_node
  starts_within_limit n08 '.reason_code == "shared_nodes"'
  start_with_slow_node "suspect_tier: true"
  wait_until 10 weights_are "1 2"
  starts_within_limit n02 '.steered | not'
  wait_until 10 weights_are "1 2"
}

@test "PrivateData=usage hides the limits, so the selector takes no job off a node that it shares" {
  set_slurm PrivateData=usage
  accounts add user sadvise account=root
  accounts modify account physics set GrpTRES=node=2
  start_slurm
  start_with_selector
  starts_within_limit n02 '.reason_code == "shared_nodes"'
  slurm_finding_is "warning: the limits of associations and QOS cannot be read"
}

@test "where no limit counts nodes, the selector takes a job off a slow node that it would share" {
  accounts modify account physics set GrpTRES=cpu=16 MaxTRES=node=2
  start_slurm
  start_with_selector
  start -w n02
  [[ $(allocate -N2 "${even_nodes[@]}") == n0[468]\ n0[468] ]]
}

# A second cluster with one node, which is the head. It has no sadvise.
start_federation() {
  local folder=$LAB/etc/sibling
  export SQUEUE_LOCAL=1
  install -d -o slurm "$folder" "$LAB/state/sibling"
  cp "$LAB"/etc/{cgroup,mpi}.conf "$folder"
  {
    grep -Ev '^(ClusterName|StateSave|Slurmctld(Pid|Log)|NodeName|Topology|PluginDir|PartitionName)' "$LAB/etc/slurm.conf"
    printf '%s\n' ClusterName=sibling SlurmctldPort=6827 "StateSaveLocation=$LAB/state/sibling" \
      "SlurmctldPidFile=$LAB/state/sibling.pid" "SlurmctldLogFile=$LAB/log/sibling.log" "PlugStackConfig=$folder/none" \
      "NodeName=head CPUs=4" "PartitionName=main Nodes=ALL Default=YES"
  } >"$folder/slurm.conf"
  accounts add cluster sibling
  accounts add account physics cluster=sibling
  accounts add user member account=physics cluster=sibling
  start_slurm
  on_sibling slurmctld 3>&-
  on_sibling slurmd -N head 3>&-
  wait_until 60 on_sibling all_nodes_idle
  accounts add federation both clusters=lab,sibling
  wait_until 60 is_federated
  wait_until 60 on_sibling is_federated
}
on_sibling() { SLURM_CONF=$LAB/etc/sibling/slurm.conf "$@"; }
is_federated() { scontrol show federation | grep -q 'PersistConnSend/Recv:Yes/Yes Synced:Yes'; }

# Sets `job` to one that has waited here, and that the sibling has started.
leave_job_to_sibling() {
  local blocker
  blocker=$(start -N8 --exclusive)
  job=$(submit -N1)
  wait_until 30 on_sibling is_running "$job"
  scancel "$blocker"
  wait_until 30 all_nodes_idle
  [[ $(squeue --noheader --all --states=all --jobs="$job" --format=%T) == REVOKED ]]
}

@test "a job that runs on a sibling cluster keeps no lease from opening, and is not recorded as a run here" {
  without_selector
  start_federation
  start_with_slow_node
  leave_job_to_sibling
  is_steered
  scancel "$job"
  wait_until 30 on_sibling all_nodes_idle
  is_steered
  expect_record "$job" '.state == "REVOKED" and .nodes == []'
}

@test "in a federation the selector moves a job from either cluster" {
  start_federation
  start_with_selector
  leave_job_to_sibling
  is_steered
  job=$(on_sibling submit -N7)
  wait_until 30 is_running "$job"
  [[ $(hosts_of "$job") == "n01 n03 n04 n05 n06 n07 n08" ]]
  expect_record "$job" .steered

  # The sibling starts one of its own, of which this cluster had a copy.
  end_jobs
  on_sibling scancel --user=member
  start -N8 --exclusive
  job=$(on_sibling submit -N1)
  wait_until 30 on_sibling is_running "$job"
  sleep 2 # for the daemon to read the jobs again
  sadvise jobs --json | holds 'all(.jobs[]; .id != "4294967294")'
  [[ $(finding requests) == "ok: "*"; 0 of the last "* ]]
}

make_operator() { accounts add user sadvise account=root adminlevel=operator; }
slurm_finding_is() { [[ $(finding slurm) == "$1"* ]]; }

@test "PrivateData: the daemon follows its account's level with no restart, and as an operator does all its work" {
  set_slurm PrivateData=accounts,events,jobs,nodes,partitions,reservations,usage,users
  start_slurm
  configure_sadvise "deadline_ms: 3000" "select_deadline_ms: 100" "network: {uplink_mb_s: 25}"
  launch_daemon
  wait_until 10 slurm_finding_is "failed: "
  make_operator
  wait_until 30 daemon_ready
  slurm_finding_is "ok: "
  refusals=$(grep -c "Security violation" "$LAB/log/slurmctld.log" || true)
  start_with_selector
  is_steered
  is_reordered
  batch -N8 --wrap 'srun -N2 -n2 -w n03,n06 true'
  expect_record "$(newest_job)" '.state == "COMPLETED" and .steps[1].nodes == "n[03,06]"'
  (($(grep -c "Security violation" "$LAB/log/slurmctld.log") == refusals))
}

@test "PrivateData=jobs with stepmgr: no node is asked what it would refuse an operator, and doctor says so" {
  needs_slurm 24.05
  set_slurm PrivateData=jobs SlurmctldParameters=enable_stepmgr PrologFlags=contain ProctrackType=proctrack/pgid
  make_operator
  start_slurm
  start_with_selector
  batch -N3 --wrap 'srun -N2 -n2 true'
  expect_record "$(newest_job)" '.state == "COMPLETED" and .steps[1].nodes == ""'
  run -1 grep "Security violation" "$LAB"/log/slurm{ctld,d-*}.log
  slurm_finding_is "warning: under stepmgr"
}

@test "PrivateData=jobs: leases open only while the account is an operator, and not for a coordinator" {
  without_selector
  set_slurm PrivateData=jobs
  make_operator
  start_slurm
  start_with_slow_node
  slurm_finding_is "ok: "
  is_steered
  accounts modify user sadvise set adminlevel=none
  accounts add coordinator account=physics names=sadvise
  job=$(start --exclusive -w n01)
  wait_until 30 slurm_finding_is "warning: PrivateData"
  expect_record "$job" '.state == "RUNNING"'
  sleep 3.1
  [[ $(allocate -N2 "${even_nodes[@]}") == "n02 n04" ]]
}
