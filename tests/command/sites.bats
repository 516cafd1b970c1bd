#!/usr/bin/env bats
# Host names, other benchmarks' results and the node's ports, as an admin meets them. CTest sets BUILD.

bats_require_minimum_version 1.5.0
load ../support/json

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  unset SADVISE_CONF
  advise generate fat-tree 3x2 nodes=4 | sed -E 's/"(n[0-9]+) HCA/"\1.hpc.example.org HCA/' >dump.txt
}

advise() { "$BUILD/sadvise" --db test.db "$@"; }
suspects() { advise faults --json | jq -r '[.faults[].name] | join(" ")'; }

# import_job NODES
import_job() { printf '%s\n' "JobID|JobName|Start|Elapsed|State|NodeList" "1|md|9|00:01|COMPLETED|$1" | advise import jobs -; }

@test "full host names are Slurm's short ones, in any file and either order" {
  printf 'SwitchName=leaf Nodes=n[01-12].hpc.example.org\n' >topology.conf
  for topology in dump.txt topology.conf; do
    for order in first last; do
      rm -f test.db
      [[ $order == last ]] || import_job 'n[01-02]'
      advise import topology $topology
      printf 'source,destination,latency_us,bandwidth_mb_s\nn01.hpc.example.org,n02,2,9000\n' | advise import links -
      [[ $order == first ]] || import_job 'n[01-02]'
      advise nodes --json | holds '.nodes | length == 12 and .[0].name == "n01" and .[0].runs == .[1].runs'
      [[ $(advise doctor) != *names* ]]
    done
  done
  advise node n01.hpc.example.org | grep '^Node: *n01 '
  advise node reset n02.hpc.example.org | grep 'against n02\.'
  advise jobs -N n01.hpc.example.org --json | holds '.jobs | length == 1'
  advise place --nodes 2 --among 'n[03-04].hpc.example.org' --json | holds '.nodes == ["n03", "n04"]'
}

@test "a site whose Slurm has the full names keeps them, and jobs that have them find short ones" {
  advise import topology dump.txt
  import_job 'n[01-02].hpc.example.org'
  advise nodes -N n01 --json | holds '[.nodes[].name] == ["n01.hpc.example.org"]'
  echo 'SwitchName=leaf Nodes=n[01-12]' | advise import topology -
  advise nodes --json | holds '.nodes | length == 12'
}

@test "the import and doctor warn of names that do not match" {
  import_job 'node[01-02]'
  [[ $(advise import topology dump.txt) == *"Warning: the imported topology lacks 2 of"*"(node[01-02])"* ]]
  advise doctor --json | holds '.checks[] | select(.subject == "names") | .result == "warning"'
}

@test "a job of the hour that occurs twice is stored once, with or without its zone" {
  for time in 02:30:00+01:00 02:30:00; do
    printf '%s\n' "JobID|JobName|Start|Elapsed|State|NodeList" "1|md|2026-10-25T$time|00:01|COMPLETED|n1" |
      TZ=CET-1CEST,M3.5.0,M10.5.0/3 advise import jobs -
  done
  advise jobs --json | holds '[.jobs[].started_at] == [1792891800]'
}

# mpigraph SLOW_NODE: as on the dump's fabric, where four nodes share two uplinks.
mpigraph() {
  awk -v slow="$1" 'BEGIN {
    printf "START mpiGraph v1.5\nMsgSize\t1048576\nRecv\t"
    for (to = 0; to < 12; ++to) printf "n%02d:%d\t", to + 1, to
    for (to = 0; to < 12; ++to) {
      printf "\nn%02d:%d from\t", to + 1, to
      for (from = 0; from < 12; ++from) {
        apart = (to - from + 12) % 12
        rate = int(from / 4) == int(to / 4) || apart < 3 || apart > 9 ? 11000 : 3000 + 500 * ((from * 5 + to) % 7)
        printf "%.3f\t", from == to ? 0 : (from + 1 == slow || to + 1 == slow ? 2700 : rate + (from * 7 + to * 3) % 90)
      }
    }
    print "\nEND mpiGraph" }'
}

@test "mpiGraph names a slow node, and congestion accuses nothing" {
  advise import topology dump.txt
  mpigraph 0 | advise import links -
  [[ -z $(suspects) ]]
  mpigraph 6 | advise import links -
  [[ $(suspects) == n06 ]]
}

@test "OSU's results name a slow node" {
  advise import topology dump.txt
  for pair in 01,02 02,03 03,04 04,01 01,03 02,04; do
    printf '# OSU MPI Bandwidth Test v7.5\n1048576 %s\n' "$([[ $pair == *03* ]] && echo 3010.00 || echo 12040.00)"
  done >osu.txt
  run -1 advise import links osu.txt
  [[ $output == *"osu.txt:1: "*"give --nodelist"* ]]
  advise import links osu.txt --nodelist 'n[01,02,02,03,03,04,04,01,01,03,02,04]'
  [[ $(suspects) == n03 ]]
}

# import_nccl NODE NODE GB_S
import_nccl() {
  printf '%s\n' "# nThread 1 nGpus 1" "#  Rank 0 Pid 7 on $1 device 0 [0x18] A100" "#  Rank 1 Pid 7 on $2 device 0 [0x18] A100" \
    "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong" \
    "1073741824 268435456 float sum -1 9000 $3 $3 0 9000 $3 $3 0" | advise import links -
}

@test "nccl-tests name a slow group, and a node only once further groups single it out" {
  advise import topology dump.txt
  [[ $(import_nccl n01 n02 4.00) == *"nothing yet to compare"* ]]
  import_nccl n03 n04 12.00
  [[ $(import_nccl n05 n06 12.10) == *"Slow group: n[01-02] took 3.0"*"singles out no node"* && -z $(suspects) ]]
  import_nccl n02 n03 4.10
  [[ $(suspects) == n02 ]]
  advise place --nodes 3 --among 'n[01-04]' --json | holds '.nodes | index("n02") == null'
  advise node reset n02
  [[ -z $(suspects) ]]
}

@test "the node check reads real devices, and fails only for one that stays down or keeps going down" {
  unshare --map-root-user --net --mount mount -t sysfs none /sys || skip "this host allows no namespaces"
  cat >script <<'END'
mount -t sysfs none /sys
ip link add name near up type veth peer name far
check() { "$BUILD/sadvise" node check --strict --cache "${cache:-verdict}" "$@" 2>&1 && echo passed || echo failed; }
await() { until [ "$(cat /sys/class/net/near/operstate)" = "$1" ]; do sleep 0.05; done; }
ip link set far up && await up
check --ports near,ghost
ip link set far down && await lowerlayerdown
check --ports near && check --ports near && check --ports none && cache=other check && cache=other check
for _ in 1 2 3 4 5 6 7 8 9; do ip link set far up && ip link set far down; done
ip link set far up && await up
check --ports near && check --ports near --reset-ports
END
  run -0 timeout 60 unshare --map-root-user --net --mount bash -e script
  [[ $(grep -xE 'passed|failed' <<<"$output" | paste -s -d ' ') == "passed passed failed passed passed passed failed passed" ]]
  [[ $output == *"port ghost is absent"*"is suspect: port near is down; otherwise unknown"*"port near had 10 link-downs"* ]]
}

@test "a driver that hangs does not hold the node check up" {
  mkdir -p sys/class/net/eth0
  mkfifo sys/class/net/eth0/type
  run -0 timeout 5 "$BUILD/sadvise" node check --strict --cache verdict --sysfs sys
  [[ $output == *"the ports were not judged: a driver does not answer" ]]
}
