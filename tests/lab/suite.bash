# shellcheck shell=bash
# What the suites share, beyond lab.bash.

# shellcheck source=tests/lab/lab.bash
source "$(dirname "${BASH_SOURCE[0]}")/lab.bash"

# tell_rates [NODE=MB_S...]: gives the daemon the lab's rates as a file, which is quicker than a probe.
tell_rates() {
  printf '%s\n' "$@" | awk -F= -v usual="$((LAB_NODE_MBIT / 8))" -v nodes="$(sinfo --noheader --Node --format=%N | sort -u | xargs)" '
    { rate[$1] = $2 }
    END {
      print "source,destination,latency_us,bandwidth_mb_s"
      count = split(nodes, name, " ")
      for (i = 1; i <= count; ++i) for (j = i + 1; j <= count; ++j) {
        a = name[i] in rate ? rate[name[i]] : usual
        b = name[j] in rate ? rate[name[j]] : usual
        print name[i] "," name[j] ",50," (a < b ? a : b)
      }
    }' | sadvise import links - >/dev/null
}

# The prelude of most suites: a daemon that knows n02 to be slow, which Slurm's best fit gives to the first job.
# A loaded test machine must not pass for a daemon that is late, so the deadline is long unless a test sets it.
start_with_slow_node() {
  restart_daemon "$@" "deadline_ms: 3000" "network: {uplink_mb_s: $((LAB_UPLINK_MBIT / 8))}"
  tell_rates n02=6
}

# Ends the test's jobs, so that the next starts on an idle cluster.
clear_cluster() {
  squeue --noheader --format=%A | xargs -r scancel
  wait_until 30 all_nodes_idle
}

weights() { sinfo --noheader --Node --format=%w | sort -u | xargs; }
weights_are() { [[ $(weights) == "$1" ]]; }

# nodes_of SRUN_OPTION...: the nodes that such a job gets.
nodes_of() { srun "$@" printenv SLURMD_NODENAME | sort -u | xargs; }

# How often a ring through these nodes changes switch. With --leaves 2 --alternate, odd names are on one.
crossings() { tr -d n <<<"$1" | awk '{ for (i = 1; i <= NF; ++i) count += ($i + $(i % NF + 1)) % 2; print count }'; }

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

# batch SBATCH_OPTION...: runs a job to its end, with its output in the file `out`. sbatch --wait is slow to notice.
batch() {
  sbatch --quiet --output=out "$@"
  wait_until 60 queue_is_empty
}

# mpich_srun SRUN_ARGUMENT...: runs an MPICH program over the shaped links, until its first line of output.
# Over TCP, MPICH 4.0 often hangs in MPI_Finalize, with or without advice.
mpich_srun() {
  rm -f first_line
  UCX_TLS=tcp,self UCX_NET_DEVICES=eth0 srun --mpi=pmi2 "$@" >first_line 2>/dev/null &
  wait_until 60 test -s first_line
  clear_cluster
  wait $! || true
  head -n 1 first_line
}

newest_job() { squeue --noheader --states=all --format=%A | sort -n | tail -n 1; }

# job_has ID JQ_CONDITION
job_has() { sadvise job "$1" --json | holds "$2"; }

# expect_record ID JQ_CONDITION: within the 10 s that an outcome may take.
expect_record() {
  wait_until 10 job_has "$@" || {
    sadvise job "$1" --json
    return 1
  }
}

# query_database SQL: of a daemon that runs, and may hold the file's lock for a moment.
query_database() { sqlite3 -cmd '.timeout 10000' "$LAB/sadvise/sadvise.db" "$1"; }

# is_listening --tcp|--udp PORT
is_listening() { [[ -n $(ss --no-header --listening "$1" "sport = $2") ]]; }

requests() { sadvise status --json | jq .requests_from_jobs; }

# Opens a lease that stays open, by a job that is answered and that Slurm then rejects for its long comment.
# Such a job keeps the next lease from opening for three seconds.
open_lease() {
  local before=0 now
  # A lease may open once the daemon has had no request from a job for that long.
  while now=$(requests) && ((now != before)); do
    before=$now
    sleep 3.1
  done
  srun -N4 --comment="$(printf '%2000s' x)" true 2>/dev/null || true
  weights_are "0 1" || {
    echo "no lease opened; the weights are $(weights)" >&2
    return 1
  }
}

# credential_for PATH BODY: signs a request with MUNGE's own command, as the daemon expects it.
credential_for() {
  ${signer:-} munge --restrict-uid=sadvise \
    --string="sadvise/1 request POST $1 nonce $(printf %s "$2" | sha256sum | cut -c -64)"
}

# post PATH BODY [CREDENTIAL]: prints the HTTP status, and leaves the reply in the file `reply`.
# With signer=as_member it comes from the plain user.
post() {
  printf %s "$2" | curl --silent --noproxy '*' --max-time 5 --output reply --write-out '%{http_code}' \
    --header "Sadvise-Credential: ${3:-$(credential_for "$1" "$2")}" --header "Sadvise-Nonce: nonce" \
    --data-binary @- "head:6830$1" || true
}

metrics() { curl --silent --fail --noproxy '*' head:6830/metrics; }
metric_is() { metrics | grep -qxF "$1"; }

# selector_has JQ_CONDITION
selector_has() { sadvise status --json | holds ".selector | $1"; }

# As start_with_slow_node, in a lab with --selector.
start_with_selector() {
  start_with_slow_node "$@" "select_deadline_ms: 100"
  # A daemon that has just started has its model ready for the first question, with no delay.
  stop_daemon
  start_daemon
  wait_until 10 selector_has .connected
}

# tell_slow_processor NODE: imports a made-up history in which one-node jobs take twice as long there.
tell_slow_processor() {
  awk -v slow="$1" -v now="$EPOCHSECONDS" 'BEGIN {
    print "JobID|User|Partition|Submit|Start|ElapsedRaw|State|NCPUS|NodeList|JobName"
    for (job = 1; job <= 240; ++job) {
      node = sprintf("n%02d", job % 12 + 1); start = now - 210 * (241 - job)
      print 900000 + job "|user" job % 5 "|main|" start "|" start "|" (node == slow ? 200 : 100) + job % 5 "|COMPLETED|4|" node "|past"
    }
  }' | sadvise import jobs - &>/dev/null
}

# allocate SALLOC_OPTION...: prints the nodes of a job that starts at once and keeps them.
allocate() {
  salloc --quiet --no-shell --immediate=5 "$@" && hosts_of "$(newest_job)"
}

hosts_of() { scontrol show hostnames "$(squeue --noheader --states=all --jobs="$1" --format=%N)" | xargs; }
is_running() { [[ $(squeue --noheader --jobs="$1" --format=%T | sort -u) == RUNNING ]]; }

stop_slurmctld() {
  local pid
  pid=$(<"$LAB/state/slurmctld.pid")
  kill "$pid"
  wait_until 20 is_gone "$pid"
}

# start_slurmctld [OPTION...]
start_slurmctld() {
  slurmctld "$@" 3>&-
  wait_until 60 all_nodes_idle
}
