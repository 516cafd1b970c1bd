#!/usr/bin/env bats
# Hints on their way to real MPI programs. These are the library's own, which a step gets at `fast` without
# the preload.
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load suite

setup_file() {
  start_with_slow_node "placement: false" "mpi: [openmpi-4.1, mpich-4.0]" "advise: fast" "preload: asked"
  tell_rates
  mpicc.mpich -O1 "$BATS_TEST_DIRNAME/programs/collective.c" -o "$LAB/bin/collective-mpich"
}
teardown_file() { stop_daemon; }
setup() {
  rm -rf "${LAB:?}/work/$BATS_TEST_NUMBER"
  mkdir "$LAB/work/$BATS_TEST_NUMBER" && cd "$LAB/work/$BATS_TEST_NUMBER" || return
  export HOME=$PWD
}
teardown() { clear_cluster; }

monitor() {
  export OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_pml_monitoring_enable_output=3
  export OMPI_MCA_pml_monitoring_filename=$PWD/monitor
}

# By Open MPI's own counters: the ranks to which rank $1 sent over 100 kB inside collectives.
peers_of() { awk '$1 == "I" && $4 > 100000 { print $3 }' "monitor.$1.prof" | xargs; }
messages_from() { awk '$1 == "I" && $4 > 100000 { sum += $6 } END { print sum }' "monitor.$1.prof"; }

hints_were() { expect_record "$(newest_job)" ".steps[-1].hints.reason.code == \"$1\""; }

@test "monitoring shows the hinted allgather, in place of recursive doubling" {
  monitor
  srun -N8 --advise=off collective allgather 1048576 1
  [[ $(peers_of 0) == "1 2 4" ]]
  clear_cluster
  srun -N8 collective allgather 1048576 1
  case $(sadvise collectives -N 'n[01-08]' --collective allgather --bytes 1M --json | jq -r '.choices[0].algorithm') in
    ring) [[ $(peers_of 0) == 1 ]] ;;
    neighbor) [[ $(peers_of 0) == "1 7" ]] ;;
    *) false ;;
  esac
  expect_record "$(newest_job)" '.steps[0].libraries == ["openmpi-4.1"] and (.hints | any(startswith("allgather")))'
}

@test "and a segmented bcast at fast, under an unchanged mpirun whose own srun is left alone" {
  monitor
  batch -N8 --advise=fast --wrap 'mpirun collective bcast 1048576 1'
  (($(peers_of 0 | wc -w) < 7 && $(messages_from 0) > 14))
  expect_record "$(newest_job)" '.state == "COMPLETED" and [.steps[].id] == ["batch"]'
}

@test "at exact a program with every known hazard gets no variable, and gives the same bits" {
  plain=$(srun -N4 -n8 --advise=off hazards)
  [[ $(srun -N4 -n8 --advise=exact hazards) == "$plain" ]]
  hints_were level_exact
  batch -N8 --advise=exact --wrap 'env; srun env'
  [[ $(<out) == *SLURM_JOB_ID* ]]
  run -1 grep -E 'coll_tuned|MPIR_CVAR|LD_PRELOAD' out
}

@test "MPICH is told apart, and its ranks follow the hint" {
  awk 'BEGIN {
    print "collective,algorithm,nodes,tasks_per_node,bytes,seconds"
    for (bytes = 4; bytes <= 2^24; bytes *= 16) printf "allgather,default,4,1,%d,%g\nallgather,ring,4,1,%d,%g\n",
      bytes, 1e-3 + bytes * 1e-7, bytes, 1e-4 + bytes * 1e-8
  }' | sadvise import timings --mpi mpich-4.0 -
  # On four ranks, recursive doubling sends two thirds of the data across a gap of two, and a ring none. So ten
  # calls send 4,000 kB or 3,000 kB between the switches. Headers and what TCP sends again come on top.
  kb_between_switches() {
    local before
    before=$(ip -json -statistics link show leaf1-up | jq '.[0].stats64.tx.bytes')
    mpich_srun -w 'n[03-06]' "$@" collective-mpich allgather 400000 10 >/dev/null
    ip -json -statistics link show leaf1-up | jq "(.[0].stats64.tx.bytes - $before) / 1e3 | floor"
  }
  plain=$(kb_between_switches --advise=off)
  hinted=$(kb_between_switches)
  echo "$plain kB plain, and $hinted kB hinted"
  ((plain >= 4000 && hinted >= 3000 && hinted < 4000))
  expect_record "$(newest_job)" '.steps[0] | .libraries == ["mpich-4.0"]
    and (.variables | index("MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM=ring"))'
  [[ $(srun -N4 env) != *MPIR_CVAR* ]] # behind a wrapper it may be a release that aborts on the name
}

@test "a script that turns to another MPI after it has started still finishes" {
  batch -N3 --advise=fast --wrap 'mpirun.mpich -n 3 collective-mpich allgather 65536 1'
  [[ $(<out) == "allgather of 65536 bytes on 3 ranks"* ]]
  expect_record "$(newest_job)" '.state == "COMPLETED" and [.steps[] | [.id, .hints.action]] == [["batch", "offered"]]'
}

@test "the user's own tuning wins: in a variable, the script, or a parameter file" {
  run -0 env OMPI_MCA_coll_tuned_bcast_algorithm=1 srun -N8 env
  [[ $output != *OMPI_MCA_coll_tuned_dynamic_rules_filename* ]]
  hints_were own_tuning
  batch -N8 --wrap 'env; true mpirun --mca coll_tuned_bcast_algorithm 1 ./a.out'
  [[ $(<out) != *rules* ]]
  hints_were own_tuning
  echo 'export OMPI_MCA_coll_tuned_allgather_algorithm=3' >tuning.sh
  batch -N8 --wrap 'env; . ~/tuning.sh'
  [[ $(<out) == *SLURM_JOB_ID* && $(<out) != *rules* ]]
  mkdir .openmpi && echo "coll_tuned_allgather_algorithm = 2" >.openmpi/mca-params.conf
  [[ $(srun -N8 env) != *rules* ]]
  hints_were own_tuning
}

@test "and so does the site's, wherever its installation keeps it" {
  mkdir -p site upper/openmpi-x86_64 work
  echo "coll_tuned_bcast_algorithm = 2" | tee site/openmpi-mca-params.conf >upper/openmpi-x86_64/openmpi-mca-params.conf
  [[ $(srun -N8 env) == *rules* && $(OPAL_SYSCONFDIR=$PWD/site srun -N8 env) != *rules* ]]
  run -0 unshare --mount sh -c 'mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work etc /etc &&
    for file in hosts passwd group nsswitch.conf; do mount --bind "$LAB/$file" "/etc/$file"; done &&
    mount --bind "$LAB/etc" /etc/slurm && srun -N8 --advise=verbose true'
  [[ $output == *"/etc/openmpi-x86_64/openmpi-mca-params.conf sets coll_tuned_bcast_algorithm"* ]]
}

@test "hcoll is seen behind a wrapper" {
  mkdir -p lib/openmpi
  cc -shared -x c -o lib/libmpi.so.40 - <<<'int stand_in;'
  touch lib/openmpi/mca_coll_hcoll.so
  [[ $(LD_LIBRARY_PATH=$PWD/lib srun -N8 env) != *rules* ]]
  hints_were vendor_component
}

@test "a script that starts no mpirun does not count as hinted" {
  batch -N8 --wrap env
  [[ $(<out) == *rules* ]]
  expect_record "$(newest_job)" '.state == "COMPLETED" and .hints == [] and .steps[0].hints.reason.code == "no_mpirun"'
  [[ $(sadvise job "$(newest_job)") != *"script's mpirun"* ]]
}

@test "tuning that a script sets after it has started is kept whole for its steps" {
  printf 'export OMPI_MCA_coll_tuned_%s\n' use_dynamic_rules=1 bcast_algorithm=1 >settings
  batch -N8 --wrap 'eval "$(cat settings)"; srun env | grep ^OMPI_MCA_coll | sort -u'
  [[ $(<out) == $'OMPI_MCA_coll_tuned_bcast_algorithm=1\nOMPI_MCA_coll_tuned_use_dynamic_rules=1' ]]
}

@test "an inner srun with advice off, and a nested sbatch, carry none of the outer job's hints" {
  batch -N8 --wrap 'env >outer; srun --advise=off env >inner; sbatch --quiet --output=nested --wrap env'
  grep -q ^OMPI_MCA_coll_tuned_dynamic_rules_filename outer
  [[ -s inner && -s nested ]]
  run -1 grep -E 'coll_tuned|MPIR_CVAR|SADVISE_SET' inner nested
}

@test "the job's words reach its steps, a step's own win, and a nested job starts afresh" {
  printf '%s\n' '#!/bin/sh' '#SBATCH --advise=exact' 'srun /bin/true' 'SADVISE=off srun /bin/true' \
    'srun --advise=fast /bin/true' 'sbatch --quiet -N2 --output=/dev/null --wrap true' >job.sh
  batch -N8 --advise=tag=outer --export=NONE job.sh
  expect_record "$(newest_job)" '.decision.words == "fast"'
  outer_words() { query_database "SELECT words FROM steps WHERE words LIKE '%outer' ORDER BY id"; }
  has_all_steps() { (($(outer_words | wc -l) == 4)); }
  wait_until 10 has_all_steps
  [[ $(outer_words | xargs) == "exact,tag=outer off,tag=outer fast,tag=outer exact,tag=outer" ]]
  SADVISE=off batch -N8 --export=NONE --wrap 'srun /usr/bin/env && env'
  [[ $(<out) == *SLURM_JOB_ID* && $(<out) != *rules* ]]
}

@test "all ranks go without under --export=NONE and in a heterogeneous step" {
  [[ $(srun -N8 --export=NONE /usr/bin/env) != *rules* ]]
  hints_were not_exported
  # Slurm 22.05's PMIx plugin can deadlock at the end of such a step.
  run -0 srun --mpi=none -N4 --advise=fast env : -N4 env
  [[ $output != *rules* ]]
}

@test "a container that cannot see the rules file runs the default on every rank" {
  monitor
  srun -N8 unshare --mount sh -c 'mount -t tmpfs hidden "$LAB/hints" && exec collective allgather 1048576 1'
  [[ $(peers_of 0) == "1 2 4" ]]
}

@test "env prints a past job's hints, and the same for an allocation" {
  srun -N8 collective bcast 8 1
  hints_were hinted
  used=$(sadvise job "$(newest_job)" --json | jq -r '.steps[0].variables[]' | sed -n 's/.*rules_filename=//p')
  [[ -s $used ]]
  eval "$(sadvise env --job "$(newest_job)")"
  [[ ${OMPI_MCA_coll_tuned_dynamic_rules_filename:-} == "$used" ]]
  clear_cluster
  [[ $(salloc --quiet -N8 sadvise env) == *"='$used'"* ]]
}

@test "a library that the site does not list, or that is unknown behind a wrapper, gets no hints" {
  configure_sadvise "deadline_ms: 3000" "advise: fast" "preload: asked" "mpi: [openmpi-4.1, intel-2021]" "mpi_modules: {openmpi: openmpi-4.1}"
  srun -N2 --mpi=pmi2 collective-mpich bcast 8 1
  hints_were unknown_library
  [[ $(srun -N8 env) != *rules* ]]
  hints_were unknown_library
  [[ $(LOADEDMODULES=gcc/12:openmpi/4.1.6 srun -N8 env) == *rules* ]]
  configure_sadvise "deadline_ms: 3000" "advise: fast" "preload: asked"
}

# restart_n03_after COMMAND
restart_n03_after() {
  local pid
  pid=$(<"$LAB/spool/n03.pid")
  kill "$pid"
  wait_until 10 is_gone "$pid"
  start_node n03 "$1" 3>&-
  wait_until 10 srun -w n03 true
  clear_cluster
}

@test "a node that cannot read the hints directory runs the same algorithm as the rest" {
  restart_n03_after "mount -t tmpfs empty $LAB/hints"
  monitor
  timeout 30 srun -w 'n[01-08]' collective allgather 1048576 1
  [[ $(peers_of 2) == 3 || $(peers_of 2) == "1 3" ]]
  batch -w 'n[01-08]' --advise=exact --wrap 'mpirun collective allgather 1048576 1'
  [[ $(<out) == *" ms" ]]
}

@test "a node without the plugin changes nothing for its rank" {
  restart_n03_after "mount --bind /dev/null /etc/slurm/plugstack.conf"
  monitor
  batch -N8 --advise=fast --wrap 'srun collective bcast 1048576 1 && mpirun collective allgather 65536 1'
  [[ $(grep -c ' ms$' out) == 2 ]]
  expect_record "$(newest_job)" '(.nodes | index("n03")) and all(.steps[]; .hints.action == "offered")'
}

@test "probe --collectives stores timings that the choice then cites" {
  run -0 sadvise probe --collectives --nodelist 'n[05-08]' --budget 4
  [[ $output =~ Timed\ [1-9][0-9]*\ cases?\ of\ openmpi-4.1 ]]
  sadvise collectives -N 'n[05-08]' --level fast --bytes 64K --json | holds 'any(.choices[].runners_up[]; .timings > 0)'
}
